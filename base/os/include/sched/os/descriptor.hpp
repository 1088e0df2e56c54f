// Owning a file descriptor, and reporting a system call that failed.
#pragma once

#include <cerrno>
#include <string>
#include <utility>

namespace sched {

/// Closes it when destroyed. A negative number, as a failed call returns, is none.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  /// For a new owner.
  void release() { number_ = -1; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

/// Throws std::system_error. Its message is `what`, if there is one, and the cause.
[[noreturn]] void throw_errno(const std::string& what = {}, int number = errno);

}  // namespace sched
