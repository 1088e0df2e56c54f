// Parts that most trees lack.
#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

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

/// Used as a std::vector is, and likewise only a pointer while it is empty.
template <class T>
class BoxedList {
 public:
  // NOLINTBEGIN(google-explicit-constructor): stands in for the vector.
  BoxedList() = default;
  BoxedList(std::vector<T> items) {
    if (!items.empty()) items_ = std::move(items);
  }
  operator const std::vector<T>&() const { return all(); }
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] const std::vector<T>& all() const { return items_ ? *items_ : none; }
  [[nodiscard]] bool empty() const { return !items_; }
  [[nodiscard]] auto begin() const { return all().begin(); }
  [[nodiscard]] auto end() const { return all().end(); }

  void push_back(T item) { (items_ ? *items_ : items_.emplace()).push_back(std::move(item)); }
  void clear() { items_.reset(); }

  bool operator==(const BoxedList&) const = default;

 private:
  static inline const std::vector<T> none;
  Box<std::vector<T>> items_;
};

}  // namespace sched::ast
