// Parts that most trees lack.
#pragma once

#include <memory>
#include <optional>
#include <utility>

namespace sched::ast {

/// Used as a std::optional is, and copied and compared by value, but it costs only a pointer while it is empty.
template <class T>
class Box {
 public:
  using value_type = T;

  // NOLINTBEGIN(google-explicit-constructor): converts as std::optional does.
  Box() = default;
  Box(std::nullopt_t /*none*/) {}
  Box(T value) : value_(std::make_unique<T>(std::move(value))) {}
  Box(std::optional<T> value) : value_(value ? std::make_unique<T>(*std::move(value)) : nullptr) {}
  // NOLINTEND(google-explicit-constructor)

  Box(const Box& other) : value_(other ? std::make_unique<T>(*other) : nullptr) {}
  Box(Box&&) noexcept = default;
  Box& operator=(const Box& other) { return this == &other ? *this : *this = Box(other); }
  Box& operator=(Box&&) noexcept = default;
  ~Box() = default;

  [[nodiscard]] bool has_value() const { return value_ != nullptr; }
  explicit operator bool() const { return has_value(); }
  const T& operator*() const { return *value_; }
  T& operator*() { return *value_; }
  const T* operator->() const { return value_.get(); }
  T* operator->() { return value_.get(); }
  [[nodiscard]] T value_or(const T& fallback) const { return value_ ? *value_ : fallback; }

  T& emplace() { return *(value_ = std::make_unique<T>()); }
  void reset() { value_.reset(); }

  bool operator==(const Box& other) const { return value_ && other ? *value_ == *other : value_ == other.value_; }

 private:
  std::unique_ptr<T> value_;
};

}  // namespace sched::ast
