// What is asked of the name and the schedule of a job that an application adds. The reasons are fit to show its user.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sched/evaluator/timeline.hpp"

namespace sched {

inline constexpr std::string_view never_runs_message = "this schedule would never run: none of its times is to come";

/// Why it cannot name a job in parts. Such a name is never parsed, so it may be more than a plan's.
[[nodiscard]] std::optional<std::string> unfit_name(std::string_view name);

/// Says so if two runs are closer than `shortest`, other than through a change of the clocks. It looks at each rule's
/// period, the first 1,500 runs, and those around each rule's first.
[[nodiscard]] std::optional<std::string> too_frequent(const std::shared_ptr<const Schedule>& schedule, Instant start,
                                                      Duration shortest);

}  // namespace sched
