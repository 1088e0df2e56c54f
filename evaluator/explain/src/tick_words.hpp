// Times of day that follow a pattern, in English.
#pragma once

#include <string>
#include <vector>

#include "sched/ast/cron.hpp"
#include "sched/ast/foreign.hpp"
#include "sched/ast/time.hpp"

namespace sched::explaining {

/// The times `phase + k * period` of a whole day, for a period that divides it: `every hour on the hour`.
std::string tick_words(Duration period, Duration phase);

/// The times that cron's second, minute and hour fields select. Starts with `at` or `every`.
std::string cron_time_words(const ast::Cron& cron);
/// The same, with `milliseconds` of each minute in place of its seconds.
std::string fraction_words(ast::Cron cron, const ast::Progressions& milliseconds);

/// All of those times, in order.
std::vector<Duration> cron_times(const ast::Cron& cron);
std::size_t cron_time_count(const ast::Cron& cron);

}  // namespace sched::explaining
