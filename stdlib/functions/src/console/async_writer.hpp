// One descriptor, and the thread that writes to it.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "sched/ast/time.hpp"

namespace sched::functions {

/// The descriptor is shared with other programs, so it is left blocking. A thread that is stuck in a write keeps the
/// AsyncWriter alive, and is not waited for.
class AsyncWriter : public std::enable_shared_from_this<AsyncWriter> {
 public:
  using TimePoint = std::chrono::steady_clock::time_point;

  explicit AsyncWriter(int descriptor) : descriptor_(descriptor) {}

  /// `report` is told how many lines were dropped, once the reader has caught up.
  void start(std::function<void(std::uint64_t)> report);
  /// The thread ends when it has nothing to write. What it has not begun on is dropped.
  void close();

  /// Only the same `author` may continue an open line. `named` puts the author in front of each line.
  void write(std::string_view author, bool named, std::string_view text);
  void end_line();
  bool hold_back(const std::function<void()>& resume);

  /// False if the reader took nothing for `timeout`, counted from `since` at the earliest.
  bool flush(TimePoint since, Duration timeout);
  /// The lines dropped or still waiting.
  std::uint64_t lost_lines();

 private:
  void serve();
  void write_waiting(std::unique_lock<std::mutex>& lock);
  void resume_all(std::unique_lock<std::mutex>& lock);
  [[nodiscard]] std::size_t backlog() const { return waiting_.size() + unwritten_.size(); }

  const int descriptor_;
  std::function<void(std::uint64_t)> report_;
  std::mutex mutex_;
  std::condition_variable filled_;
  std::condition_variable drained_;
  std::string waiting_;
  std::string writing_;
  std::string_view unwritten_;  ///< The end of `writing_`.
  std::optional<std::string> open_author_;
  std::vector<std::function<void()>> held_;
  TimePoint progress_;
  std::uint64_t dropped_ = 0;
  bool busy_ = false;
  bool closed_ = false;
};

}  // namespace sched::functions
