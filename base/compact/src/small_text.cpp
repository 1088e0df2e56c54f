#include "sched/compact/small_text.hpp"

#include <algorithm>
#include <cstring>

namespace sched {

SmallText::SmallText(std::string_view text) {
  char* letters = bytes_.data();
  if (text.size() <= bytes_.size()) {
    size_ = static_cast<std::uint8_t>(text.size());
  } else {
    letters = new char[text.size()];
    const auto size = static_cast<std::uint32_t>(text.size());
    std::memcpy(bytes_.data(), static_cast<const void*>(&letters), sizeof letters);
    std::memcpy(&bytes_[sizeof letters], &size, sizeof size);
    size_ = on_heap;
  }
  std::ranges::copy(text, letters);
}

std::string_view SmallText::heap_text() const {
  const char* letters = nullptr;
  std::uint32_t size = 0;
  std::memcpy(static_cast<void*>(&letters), bytes_.data(), sizeof letters);
  std::memcpy(&size, &bytes_[sizeof letters], sizeof size);
  return {letters, size};
}

}  // namespace sched
