// The words of a schedule that count from its job's start, such as `tomorrow` and `until friday`.
#pragma once

#include <set>
#include <string>

#include "sched/evaluator/schedule.hpp"

namespace sched {

/// Those that would mean another time if the job started at `later`, in their canonical spelling. A `for` is given
/// without its length, since a change of that moves only its end.
[[nodiscard]] std::set<std::string> relative_words(const Schedule& schedule, Instant start, Instant later);

/// Whether the start decides on which days it runs, as for `every 2 weeks`.
[[nodiscard]] bool takes_phase_from_start(const Schedule& schedule);

}  // namespace sched
