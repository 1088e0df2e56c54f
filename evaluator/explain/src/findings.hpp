// The parts of `lint` and `explain` that have a file of their own. `lint` makes each diagnostic a warning.
#pragma once

#include <functional>

#include "sched/explain/explain.hpp"

namespace sched::explaining {

/// For a rule that has no occurrence: what it conflicts on.
Diagnostic never_runs(const Timeline& timeline, std::size_t index);

/// Uneven steps and the either-day rule.
void lint_cron(const Timeline& timeline, std::size_t index, Diagnostics& diagnostics);

/// What the coming clock changes do to one rule, if it lasts until then. `goes_on` says whether the job has a run
/// after an instant.
std::optional<std::string> daylight_saving_words(const Timeline& timeline, std::size_t index, Instant now,
                                                 const std::function<bool(Instant)>& goes_on);

}  // namespace sched::explaining
