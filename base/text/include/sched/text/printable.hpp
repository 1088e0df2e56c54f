// Users' text, made safe to show.
#pragma once

#include <string>
#include <string_view>

namespace sched {

/// `text` as valid UTF-8 that cannot move a cursor or break a line: a tab is a space, other controls are pictured.
[[nodiscard]] std::string printable(std::string_view text);
/// `text` with a space for each of ASCII's control characters. Other bytes stay.
[[nodiscard]] std::string one_line(std::string text);

}  // namespace sched
