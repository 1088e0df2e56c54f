#include "sched/text/search.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <utility>

#include "sched/text/names.hpp"
#include "sched/text/utf8.hpp"

namespace sched {

std::string search_text(std::string_view text) {
  // Unicode does not decompose these.
  constexpr auto respelled = std::to_array<std::pair<char32_t, std::string_view>>(
      {{U'ß', "ss"}, {U'æ', "ae"}, {U'œ', "oe"}, {U'ø', "o"}, {U'ł', "l"}, {U'đ', "d"}, {U'ı', "i"}});
  const std::string folded = lower_case(text);
  std::string plain;
  for (std::string_view rest = folded; !rest.empty();) {
    const auto [code, size] = utf8::first(rest);
    const auto* letter = std::ranges::find(respelled, code, &decltype(respelled)::value_type::first);
    if (letter != respelled.end()) {
      plain += letter->second;
    } else if (utf8proc_category(static_cast<utf8proc_int32_t>(code)) != UTF8PROC_CATEGORY_MN) {
      plain += rest.substr(0, size);
    }
    rest.remove_prefix(size);
  }
  return plain;
}

}  // namespace sched
