// Guesses an RRULE by watching a schedule's runs.
#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "sched/evaluator/timeline.hpp"

namespace sched::explaining {

/// As `watched_days`.
inline constexpr std::chrono::years watched_years{40};

/// An RRULE that may go on from `first` as `rules` do. The rules have no end, and share a zone.
std::optional<ast::RRule> guess_rrule(const std::vector<ResolvedRule>& rules, Instant start, Instant first);

}  // namespace sched::explaining
