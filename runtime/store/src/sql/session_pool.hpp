// The readers' connections, so that a long read is in no other's way.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "sql/query.hpp"

namespace sched::store {

/// Connects only when all that it has are lent out.
class SessionPool {
 public:
  struct GiveBack {
    void operator()(Session* session) const;
    SessionPool* pool;
  };
  using Loan = std::unique_ptr<Session, GiveBack>;

  explicit SessionPool(std::function<std::unique_ptr<Session>()> connect);

  /// From any thread. Waits while the most are lent. Null if `connect` gives null.
  [[nodiscard]] Loan borrow();

 private:
  /// Each takes descriptors, or one of a server's connections.
  static constexpr std::size_t most_sessions = 4;

  void take_back(std::unique_ptr<Session> session);

  std::function<std::unique_ptr<Session>()> connect_;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<std::unique_ptr<Session>> idle_;
  std::size_t lent_ = 0;
};

}  // namespace sched::store
