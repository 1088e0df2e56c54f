// A string for the many short ones, such as the names of a million jobs.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace sched {

/// Takes 15 bytes where a std::string takes 32, and needs no alignment, so a flag fits beside it. Text of more than
/// 14 bytes is on the heap. It may be as long as 4 GiB.
class SmallText {
 public:
  SmallText() = default;
  explicit SmallText(std::string_view text);

  SmallText(const SmallText& other) : SmallText(other.view()) {}
  SmallText(SmallText&& other) noexcept : bytes_(other.bytes_), size_(std::exchange(other.size_, 0)) {}
  SmallText& operator=(SmallText other) noexcept {
    std::swap(bytes_, other.bytes_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~SmallText() {
    if (size_ == on_heap) delete[] heap_text().data();
  }

  [[nodiscard]] std::string_view view() const {
    return size_ == on_heap ? heap_text() : std::string_view{bytes_.data(), size_};
  }
  operator std::string_view() const { return view(); }
  [[nodiscard]] std::string string() const { return std::string{view()}; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  bool operator==(const SmallText& other) const { return view() == other.view(); }
  bool operator==(std::string_view other) const { return view() == other; }

 private:
  static constexpr std::uint8_t on_heap = 0xFF;
  [[nodiscard]] std::string_view heap_text() const;

  std::array<char, 14> bytes_{};  ///< The text, or its address and then its size.
  std::uint8_t size_ = 0;
};

}  // namespace sched
