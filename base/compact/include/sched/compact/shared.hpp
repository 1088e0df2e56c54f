// An immutable value with many owners.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

namespace sched {

/// Used as a std::shared_ptr<const T> is, at half the size. It has no weak or aliasing form.
template <class T>
class Shared {
 public:
  Shared() = default;
  Shared(std::nullptr_t) {}

  template <class... Arguments>
  [[nodiscard]] static Shared make(Arguments&&... arguments) {
    Shared made;
    made.block_ = new Block{T{std::forward<Arguments>(arguments)...}};
    return made;
  }

  Shared(const Shared& other) noexcept : block_(other.block_) {
    if (block_ != nullptr) block_->owners.fetch_add(1, std::memory_order_relaxed);
  }
  Shared(Shared&& other) noexcept : block_(std::exchange(other.block_, nullptr)) {}
  Shared& operator=(Shared other) noexcept {
    std::swap(block_, other.block_);
    return *this;
  }
  ~Shared() {
    if (block_ != nullptr && block_->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) delete block_;
  }

  explicit operator bool() const { return block_ != nullptr; }
  const T& operator*() const { return block_->value; }
  const T* operator->() const { return &block_->value; }
  [[nodiscard]] const T* get() const { return block_ != nullptr ? &block_->value : nullptr; }
  bool operator==(const Shared&) const = default;

  /// Whether this is the only owner. It must not be null.
  [[nodiscard]] bool alone() const { return block_->owners.load(std::memory_order_relaxed) == 1; }

  /// A standard pointer to a part of the value, which keeps the whole alive.
  template <class Part>
  [[nodiscard]] std::shared_ptr<const Part> share(const Part& part) const {
    return {std::make_shared<Shared>(*this), &part};
  }

 private:
  struct Block {
    T value;
    std::atomic<std::uint32_t> owners = 1;
  };

  Block* block_ = nullptr;
};

}  // namespace sched
