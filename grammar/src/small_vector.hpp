// The parser's working lists are nearly always short, and allocating them would take longer than the parse.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

namespace sched::grammar {

/// A vector that holds its first `Room` elements within itself.
template <class T, std::size_t Room>
class SmallVector {
 public:
  SmallVector() : begin_(room_), end_(room_), limit_(room_ + Room) {}
  SmallVector(const SmallVector&) = delete;
  SmallVector& operator=(const SmallVector&) = delete;
  ~SmallVector() { release(); }

  [[nodiscard]] T* begin() { return begin_; }
  [[nodiscard]] T* end() { return end_; }
  [[nodiscard]] const T* begin() const { return begin_; }
  [[nodiscard]] const T* end() const { return end_; }
  [[nodiscard]] bool empty() const { return begin_ == end_; }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(end_ - begin_); }
  T& operator[](std::size_t at) { return begin_[at]; }
  const T& operator[](std::size_t at) const { return begin_[at]; }
  [[nodiscard]] T& back() { return end_[-1]; }
  [[nodiscard]] const T& back() const { return end_[-1]; }

  /// Adds `T{parts...}`, or with no parts a T that is not zeroed first. No part may lie in this vector.
  template <class... Parts>
  T& add(Parts&&... parts) {
    if (end_ == limit_) [[unlikely]] {
      grow();
    }
    if constexpr (sizeof...(Parts) == 0) {
      new (end_) T;
    } else {
      new (end_) T{std::forward<Parts>(parts)...};
    }
    return *end_++;
  }

  T take_last() {
    T last = std::move(back());
    std::destroy_at(--end_);
    return last;
  }
  /// All that it holds, in a vector of just that capacity.
  std::vector<T> take_all() {
    std::vector<T> all(std::make_move_iterator(begin_), std::make_move_iterator(end_));
    clear();
    return all;
  }

  /// Drops the elements from `first` on.
  void cut(T* first) { std::destroy(first, std::exchange(end_, first)); }
  void clear() { cut(begin_); }
  void erase(T* first, T* last) {
    if (first != last) cut(std::move(last, end_, first));
  }

 private:
  [[gnu::noinline]] void grow() {
    const std::size_t count = size();
    T* const wider = std::allocator<T>{}.allocate(2 * count);
    std::uninitialized_move(begin_, end_, wider);
    release();
    begin_ = wider;
    end_ = wider + count;
    limit_ = end_ + count;
  }

  void release() {
    std::destroy(begin_, end_);
    if (begin_ != room_) std::allocator<T>{}.deallocate(begin_, static_cast<std::size_t>(limit_ - begin_));
  }

  T* begin_;
  T* end_;
  T* limit_;
  union {
    T room_[Room];
  };
};

}  // namespace sched::grammar
