#include "sched/text/clip.hpp"

#include <algorithm>

#include "sched/text/utf8.hpp"

namespace sched {

std::size_t character_start(std::string_view text, std::size_t at) {
  const std::size_t earliest = at - std::min<std::size_t>(at, 3);
  while (at > earliest && at < text.size() && utf8::is_continuation(text[at])) --at;
  return at;
}

std::string clipped(std::string_view text, std::size_t most) {
  return std::string{text.substr(0, character_start(text, most))}.append(text.size() > most ? "…" : "");
}

}  // namespace sched
