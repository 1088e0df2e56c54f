// What the searches for a schedule's cron, RRULE and OnCalendar forms share. Each watches its runs, guesses fields from
// them, and has the evaluator confirm the guess.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

#include "probe.hpp"
#include "words.hpp"

namespace sched::explaining {

/// Any forty years hold every kind of year, so what is true of them is true of all regular rules.
inline constexpr int watched_years = 40;
inline constexpr std::chrono::days watched_length{watched_years * 366};

/// Whether its days come back each time the calendar does.
bool is_regular(const ResolvedSet& set);
/// The same, of its sets and its business days.
bool has_regular_days(const ResolvedRule& rule);
/// The same, of its head.
bool keeps_step_with_calendar(const ResolvedRule& rule);
/// The same, of all of it, as of any cron expression.
bool recurs_with_calendar(const Timeline& timeline, const ResolvedRule& rule);

/// The same wall times from fewer rules.
std::vector<ResolvedRule> merged(std::vector<ResolvedRule> rules);

/// Calls `visit` with each day in `zone` that has a run from `begin` to just before `end`, while it returns true.
bool visit_days(const Timeline& timeline, const Zone& zone, Instant begin, Instant end,
                const std::function<bool(std::chrono::local_days)>& visit);

struct WatchedDays {
  std::vector<std::chrono::local_days> all;
  ast::Cron fields;  ///< Its day fields and `days_before_last` have the values of those days.
};
WatchedDays watch_days(const Timeline& timeline, const Zone& zone, Instant begin, Instant end);

struct WatchedTimes {
  std::vector<Duration> all;
  ast::Cron fields{.second = {}};  ///< Its time fields have the values of those times.
};
/// Those of the first day from `day` on that has runs and no change of clocks. Nothing if one has a fraction.
std::optional<WatchedTimes> watch_times(const Timeline& timeline, std::chrono::local_days day);

/// Two sets are equal if each is as large as their union.
bool are_equal(const Timeline& one, const Timeline& other, const Timeline& both, Instant after, Instant until);

/// An RRULE that may go on from `first` as `rules` do. The rules have no end, and share a zone.
std::optional<ast::RRule> guess_rrule(const std::vector<ResolvedRule>& rules, Instant start, Instant first);
/// The plainest rule that selects just the days of `timeline` in the watched years from `first`, of that frequency if
/// one is given. It has no times, and its BYSETPOS counts days.
std::optional<ast::RRule> fit_rrule_days(const Timeline& timeline, std::chrono::year_month first,
                                         std::optional<ast::Frequency> frequency);

}  // namespace sched::explaining
