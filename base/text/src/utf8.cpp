#include "sched/text/utf8.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "sched/text/printable.hpp"

namespace sched {

utf8::Character utf8::first(std::string_view text) {
  utf8proc_int32_t code = 0;
  const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
  return size > 0 ? Character{static_cast<char32_t>(code), static_cast<std::size_t>(size)} : Character{};
}

void utf8::append(std::string& out, char32_t code) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  out.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data()));
}

std::size_t utf8::cells(char32_t code) {
  return static_cast<std::size_t>(utf8proc_charwidth(static_cast<utf8proc_int32_t>(code)));
}

std::string printable(std::string_view text) {
  constexpr char32_t control_pictures = 0x2400;
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const utf8::Character next = utf8::first(text);
    const char32_t code = next.code;
    const bool reorders_or_breaks = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    if (code == '\t') {
      out += ' ';
    } else if (code < ' ') {
      utf8::append(out, control_pictures + code);
    } else if (!next.valid() || (code >= 0x7F && code <= 0x9F) || reorders_or_breaks) {
      utf8::append(out, utf8::replacement);
    } else {
      out += text.substr(0, next.size);
    }
    text.remove_prefix(next.size);
  }
  return out;
}

std::string one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return text;
}

}  // namespace sched
