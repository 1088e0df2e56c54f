#include "regularity.hpp"

#include <algorithm>
#include <array>

#include "block.hpp"
#include "sched/explain/words.hpp"

namespace sched::explaining {
namespace {

bool divides_calendar(ast::CalendarStep step) {
  return step.count == 1 || (step.unit == ast::CalendarUnit::month && 12 % step.count == 0) ||
         (step.unit == ast::CalendarUnit::day && step.count == 7);
}

}  // namespace

bool is_regular(const ResolvedSet& set) {
  const auto irregular = [](const Block& block) {
    const auto moves = [](const ast::Date& date) { return !recurs(date) || std::holds_alternative<ast::Easter>(date); };
    const auto from_dates = [](const ShiftedSet& one) { return one.base->all.has(trait::dates); };
    return !block.date_sets.empty() || std::ranges::any_of(block.shifted, from_dates) ||
           std::ranges::any_of(block.dates, moves, &ast::SingleDate::date) ||
           std::ranges::any_of(block.date_ranges, moves, &ast::DateRange::first) ||
           std::ranges::any_of(block.date_ranges, moves, &ast::DateRange::last);
  };
  return !set.all.has(trait::differences) && !any_block(std::array{gather(set)}, irregular);
}

bool has_regular_days(const ResolvedRule& rule) {
  if (rule.counts_business_days() || (rule.workdays && rule.workdays->set.all.has(trait::beyond_weekdays)))
    return false;
  return std::ranges::all_of(rule.allowed, is_regular) && std::ranges::all_of(rule.forbidden, is_regular);
}

bool keeps_step_with_calendar(const ResolvedRule& rule) {
  if (const auto* cron = rule.cron()) return cron->years.empty();
  if (const auto* series = rule.series()) {
    if (series->has_end() || !series->added.empty() || !series->excluded.empty()) return false;
    const ast::RRule& written = series->rules.front();
    return written.frequency < ast::Frequency::daily ? one_day % (written.interval * written.unit()) == Duration{}
                                                     : divides_calendar(step_of(written));
  }
  if (rule.cadence() == Cadence::calendar) return divides_calendar(rule.step());
  return rule.cadence() == Cadence::windows || rule.cadence() == Cadence::wall_clock;
}

}  // namespace sched::explaining
