// Parts that most trees lack.
#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace sched::ast {

/// Used as a std::optional is, and copied and compared by value, but it costs only a pointer while it is empty.
template <class T>
class Rare {
 public:
  using value_type = T;

  // NOLINTBEGIN(google-explicit-constructor): converts as std::optional does.
  Rare() = default;
  Rare(std::nullopt_t /*none*/) {}
  Rare(T value) : value_(std::make_unique<T>(std::move(value))) {}
  Rare(std::optional<T> value) : value_(value ? std::make_unique<T>(*std::move(value)) : nullptr) {}
  // NOLINTEND(google-explicit-constructor)

  Rare(const Rare& other) : value_(other ? std::make_unique<T>(*other) : nullptr) {}
  Rare(Rare&&) noexcept = default;
  Rare& operator=(const Rare& other) {
    if (this != &other) *this = Rare(other);
    return *this;
  }
  Rare& operator=(Rare&&) noexcept = default;
  ~Rare() = default;

  [[nodiscard]] bool has_value() const { return value_ != nullptr; }
  explicit operator bool() const { return has_value(); }
  const T& operator*() const { return *value_; }
  T& operator*() { return *value_; }
  const T* operator->() const { return value_.get(); }
  T* operator->() { return value_.get(); }
  [[nodiscard]] T value_or(const T& fallback) const { return value_ ? *value_ : fallback; }

  T& emplace() { return *(value_ = std::make_unique<T>()); }
  void reset() { value_.reset(); }

  bool operator==(const Rare& other) const { return value_ && other ? *value_ == *other : value_ == other.value_; }

 private:
  std::unique_ptr<T> value_;
};

/// Used as a std::vector is, and likewise only a pointer while it is empty.
template <class T>
class RareList {
 public:
  // NOLINTBEGIN(google-explicit-constructor): stands in for the vector.
  RareList() = default;
  RareList(std::vector<T> items) {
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

  bool operator==(const RareList&) const = default;

 private:
  static inline const std::vector<T> none;
  Rare<std::vector<T>> items_;
};

}  // namespace sched::ast
