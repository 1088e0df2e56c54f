// LISTEN and NOTIFY. A notification only says "look": what it is about is in the tables.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "postgres/connection.hpp"

namespace sched::store::postgres {

/// Tells the schema's nodes, but for `sender`, to renew. It goes out with the transaction.
void tell_nodes(Connection& connection, std::int64_t sender = 0);

/// Tells those who wait for replies to look. They listen with `listen_for_replies`.
void tell_posters(Connection& connection);
void listen_for_replies(Connection& connection);

/// Passes a node its news, from a connection and a thread of its own.
class Listener {
 public:
  Listener(const Address& address, const std::atomic<std::int64_t>& lease) : address_(address), lease_(lease) {}

  /// Starts listening. Once it returns, an earlier `news` is no longer called.
  void watch(const std::function<void()>& news);
  void pass_on();

 private:
  void listen(const std::stop_token& stop);

  const Address& address_;
  const std::atomic<std::int64_t>& lease_;
  std::mutex mutex_;
  std::function<void()> news_;
  std::jthread thread_;
};

}  // namespace sched::store::postgres
