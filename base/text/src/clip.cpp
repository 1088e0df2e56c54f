#include "sched/text/clip.hpp"

#include <algorithm>

#include "sched/text/utf8.hpp"

namespace sched {

std::size_t character_start(std::string_view text, std::size_t at) {
  const std::size_t earliest = at - std::min<std::size_t>(at, 3);
  const auto is_continuation = [](unsigned char byte) { return (byte & 0xC0U) == 0x80U; };
  while (at > earliest && at < text.size() && is_continuation(text[at])) --at;
  return at;
}

std::size_t valid_size(std::string_view text) {
  std::size_t size = 0;
  for (utf8::Character next; size < text.size() && (next = utf8::first(text.substr(size))).valid();) size += next.size;
  return size;
}

std::string clipped(std::string_view text, std::size_t most) {
  return std::string{text.substr(0, character_start(text, most))}.append(text.size() > most ? "…" : "");
}

}  // namespace sched
