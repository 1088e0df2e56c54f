#include "console/async_writer.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "sched/os/signals.hpp"

namespace sched::functions {
namespace {

constexpr std::size_t hold_back_bytes = std::size_t{1} << 20;
/// Past the first, lines are dropped if the reader has stalled; past the second, whatever it does.
constexpr std::size_t stalled_drop_bytes = std::size_t{8} << 20;
constexpr std::size_t drop_bytes = std::size_t{64} << 20;
constexpr std::chrono::seconds stall_time{1};
/// More than can be running. Past it all are resumed: those that are still there ask again, and the rest are forgotten.
constexpr std::size_t most_held = 100'000;
/// Small enough that a slow reader is seen to make progress.
constexpr std::size_t piece_bytes = std::size_t{8} << 10;

std::uint64_t count_lines(std::string_view text) { return static_cast<std::uint64_t>(std::ranges::count(text, '\n')); }

/// How much was written, or minus the error's number.
ssize_t write_blocking(int descriptor, std::string_view text) {
  while (true) {
    const ssize_t written = ::write(descriptor, text.data(), text.size());
    if (written >= 0) return written;
    if (errno != EAGAIN && errno != EINTR) return -errno;
    pollfd room{.fd = descriptor, .events = POLLOUT};
    poll(&room, 1, -1);
  }
}

}  // namespace

void AsyncWriter::start(std::function<void(std::uint64_t)> report) {
  report_ = std::move(report);
  start_thread_without_signals([self = shared_from_this()] { self->serve(); }).detach();
}

void AsyncWriter::close() {
  const std::scoped_lock lock{mutex_};
  closed_ = true;
  held_.clear();
  filled_.notify_one();
}

void AsyncWriter::write(std::string_view author, bool named, std::string_view text) {
  std::unique_lock lock{mutex_};
  if (closed_ || text.empty()) return;
  if (backlog() > stalled_drop_bytes && (backlog() > drop_bytes || TimePoint::clock::now() - progress_ > stall_time)) {
    dropped_ += count_lines(text);
    return;
  }
  if (open_author_ && (named || *open_author_ != author)) waiting_ += '\n';
  if (named) {
    for (std::string_view rest = text; !rest.empty();) {
      const std::size_t size = std::min(rest.find('\n'), rest.size() - 1) + 1;
      waiting_.append(author).append(": ").append(rest.substr(0, size));
      rest.remove_prefix(size);
    }
  } else {
    waiting_.append(text);
  }
  open_author_.reset();
  if (!text.ends_with('\n')) open_author_ = author;
  if (std::exchange(busy_, true)) return;
  progress_ = TimePoint::clock::now();
  lock.unlock();
  filled_.notify_one();
}

void AsyncWriter::end_line() {
  std::unique_lock lock{mutex_};
  const auto author = open_author_;
  lock.unlock();
  if (author) write(*author, false, "\n");
}

bool AsyncWriter::hold_back(const std::function<void()>& resume) {
  std::unique_lock lock{mutex_};
  if (held_.size() >= most_held) resume_all(lock);
  if (closed_ || backlog() < hold_back_bytes) return false;
  held_.push_back(resume);
  return true;
}

void AsyncWriter::resume_all(std::unique_lock<std::mutex>& lock) {
  const auto held = std::exchange(held_, {});
  lock.unlock();
  for (const auto& resume : held) resume();
  lock.lock();
}

void AsyncWriter::serve() {
  std::unique_lock lock{mutex_};
  do {
    filled_.wait(lock, [this] { return busy_ || closed_; });
    while (!waiting_.empty() && !closed_) write_waiting(lock);
    busy_ = false;
    drained_.notify_all();
  } while (!closed_);
}

void AsyncWriter::write_waiting(std::unique_lock<std::mutex>& lock) {
  if (writing_.capacity() > stalled_drop_bytes) std::string{}.swap(writing_);
  writing_.clear();
  writing_.swap(waiting_);
  unwritten_ = writing_;
  bool failing = false;
  while (!unwritten_.empty() && !closed_) {
    const std::string_view piece = unwritten_.substr(0, piece_bytes);
    lock.unlock();
    const ssize_t written = write_blocking(descriptor_, piece);
    lock.lock();
    progress_ = TimePoint::clock::now();
    failing = written < 0;
    if (written == -EPIPE || written == -EBADF) closed_ = true;  // Nobody is listening, or ever will.
    if (failing && !closed_) dropped_ += count_lines(piece);
    unwritten_.remove_prefix(failing ? piece.size() : static_cast<std::size_t>(written));

    if (!held_.empty() && (closed_ || backlog() < hold_back_bytes / 2)) resume_all(lock);
  }
  if (dropped_ > 0 && !failing && !closed_ && backlog() < stalled_drop_bytes) {
    const std::uint64_t dropped = std::exchange(dropped_, 0);
    lock.unlock();
    report_(dropped);
    lock.lock();
  }
}

bool AsyncWriter::flush(TimePoint since, Duration timeout) {
  timeout = std::min<Duration>(timeout, std::chrono::years{100});
  std::unique_lock lock{mutex_};
  while (busy_ && !closed_) {
    const TimePoint deadline = std::max(since, progress_) + timeout;
    if (TimePoint::clock::now() >= deadline) return false;
    drained_.wait_until(lock, deadline);
  }
  return true;
}

std::uint64_t AsyncWriter::lost_lines() {
  const std::scoped_lock lock{mutex_};
  return closed_ ? 0 : dropped_ + count_lines(unwritten_) + count_lines(waiting_);
}

}  // namespace sched::functions
