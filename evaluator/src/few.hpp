// A list that nearly always has one element.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

namespace sched::evaluation {

/// Used as a std::vector is, but it allocates only for a second element. Moving it may move its elements.
template <class T>
class Few {
 public:
  Few() = default;
  explicit Few(std::size_t size) : size_(static_cast<std::uint32_t>(size)) {
    if (size_ > capacity_) several_ = std::make_unique<T[]>(capacity_ = size_);
  }
  Few(Few&& other) noexcept { *this = std::move(other); }
  Few& operator=(Few&& other) noexcept {
    several_ = std::move(other.several_);
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, 1);
    only_ = std::move(other.only_);
    return *this;
  }
  ~Few() = default;

  [[nodiscard]] T* begin() { return several_ ? several_.get() : &only_; }
  [[nodiscard]] const T* begin() const { return several_ ? several_.get() : &only_; }
  [[nodiscard]] T* end() { return begin() + size_; }
  [[nodiscard]] const T* end() const { return begin() + size_; }
  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  T& operator[](std::size_t index) { return begin()[index]; }
  const T& operator[](std::size_t index) const { return begin()[index]; }
  [[nodiscard]] const T& back() const { return end()[-1]; }

  void push_back(T value) {
    if (size_ == capacity_) grow();
    begin()[size_++] = std::move(value);
  }

  /// Drops all but the first `size` elements.
  void truncate(std::size_t size) { size_ = static_cast<std::uint32_t>(size); }

 private:
  void grow() {
    auto larger = std::make_unique<T[]>(capacity_ *= 2);
    std::ranges::move(*this, larger.get());
    several_ = std::move(larger);
  }

  std::unique_ptr<T[]> several_;
  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = 1;
  T only_;
};

}  // namespace sched::evaluation
