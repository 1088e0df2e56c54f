// Finding a name by what a person types.
#pragma once

#include <string>
#include <string_view>

namespace sched {

/// In small letters and with no accents, so that `ete` is found in `Été`. It takes any bytes.
[[nodiscard]] std::string search_text(std::string_view text);

}  // namespace sched
