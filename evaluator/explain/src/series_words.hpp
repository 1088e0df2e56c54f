// An iCalendar series in English.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "sched/evaluator/timeline.hpp"

namespace sched::explaining {

/// The words for the days of a rule of the dialect.
using DayWords = std::function<std::string(const ResolvedRule&)>;

/// All that the series of `rule` says, without the rule's clauses.
std::string series_words(const ResolvedRule& rule, const DayWords& day_words_of);

/// `Monday 4 January 2027 at 09:00`, or the day alone for a DATE.
std::string series_time_words(const ast::SeriesTime& time);

/// Its DTSTART, or else the anchor that stands in for that. Nothing if `from` names no real date.
std::optional<ast::SeriesTime> series_start(const ResolvedRule& rule, Instant job_start);

/// Whether its runs depend on the day on which the job starts.
bool follows_job_start(const ResolvedRule& rule);

}  // namespace sched::explaining
