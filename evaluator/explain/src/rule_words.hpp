// The parts of a rule's sentence that have a file of their own. Given `own`, the timeline of that rule alone, they name
// real dates for those that count from the job's start.
#pragma once

#include <string>

#include "sched/evaluator/timeline.hpp"

namespace sched::explaining {

/// `once, at 09:00 on Thursday 7 January 2027`
std::string one_off_words(const ResolvedRule& rule, const Timeline* own);
/// The same, for one run on one coming day. Empty for any other rule.
std::string coming_day_words(const ResolvedRule& rule, const Timeline* own);
/// `, starting on 1 May`. Empty if the rule neither names its beginning nor depends on it.
std::string beginning_words(const ResolvedRule& rule, const Timeline* own);
/// `, until the end of 31 May, twice in all`
std::string end_words(const ResolvedRule& rule, const Timeline* own);

/// The days alone of a rule of days or more.
std::string named_days(const ResolvedRule& rule);

/// All that the series of `rule` says, without the rule's clauses.
std::string series_words(const ResolvedRule& rule);
/// `Monday 4 January 2027 at 09:00`, or the day alone for a DATE.
std::string series_time_words(const ast::SeriesTime& time);
/// Whether the runs of a series depend on the day on which the job starts.
bool follows_job_start(const ResolvedRule& rule);

}  // namespace sched::explaining
