// Finds the parts of an RRULE that select some days.
#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "sched/ast/series.hpp"

namespace sched::explaining {

/// For each day of some whole months, whether it has a run.
struct WatchedDays {
  std::chrono::local_days first;
  std::vector<bool> runs;
};

/// The plainest rule that selects just those days, of that frequency if one is given. It has no times, and its BYSETPOS
/// counts days.
std::optional<ast::RRule> fit_rrule_days(const WatchedDays& watched, std::optional<ast::Frequency> frequency);

}  // namespace sched::explaining
