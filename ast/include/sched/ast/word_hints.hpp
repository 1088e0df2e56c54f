// Advice on words that people put in schedules, and that the language lacks.
#pragma once

#include <string>
#include <string_view>

namespace sched {

/// `name the zone, as in 'zone America/Los_Angeles'` for letters such as `PST` or `ET`, or else nothing.
[[nodiscard]] std::string zone_hint(std::string_view letters);

/// For a name that no set has, if it was hardly meant as one: `morning`, `ET`, `please`, `lsat`. Otherwise nothing.
[[nodiscard]] std::string word_hint(std::string_view name);

}  // namespace sched
