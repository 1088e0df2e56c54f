// Cron's two traps: steps that restart, and day fields that add up.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "findings.hpp"
#include "probe.hpp"
#include "sched/ast/print.hpp"
#include "tick_words.hpp"
#include "words.hpp"

namespace sched::explaining {
namespace {

struct SteppedField {
  ast::CronField ast::Cron::* member;
  int first;
  int size;  ///< 0 for the days of a month, which no step divides.
  std::string_view unit;
  std::string_view cycle;
};

constexpr std::array<SteppedField, 6> stepped_fields{{{&ast::Cron::second, 0, 60, "second", "minute"},
                                                      {&ast::Cron::minute, 0, 60, "minute", "hour"},
                                                      {&ast::Cron::hour, 0, 24, "hour", "day"},
                                                      {&ast::Cron::day, 1, 0, "day", "month"},
                                                      {&ast::Cron::month, 1, 12, "month", "year"},
                                                      {&ast::Cron::weekday, 0, 7, "day", "week"}}};

/// Whether a day of the month and a weekday are each enough.
bool adds_day_fields(const ast::Cron& cron) {
  const SetTraits days = cron_days(cron).own;
  return cron.either_day() && days.has(trait::month_days) && days.has(trait::weekdays);
}

/// `rule` with its cron head put in the dialect: on the days that both day fields select, at `at` times if the period
/// is days or more. Nothing where the dialect has no short way to say it.
std::optional<ast::Rule> in_dialect(ast::Rule rule, const ast::Cron& cron, const ast::Every& every) {
  constexpr std::size_t most_times = 6;
  if (!cron.years.empty()) return {};
  if (rule.foreign && !(rule.foreign->picks.empty() && rule.foreign->milliseconds.empty())) return {};
  rule.head = every;
  rule.foreign.reset();
  if (ast::Set days = cron_days(cron).spelled(); !days.items.empty()) rule.allowed.push_back(std::move(days));
  if (std::holds_alternative<Duration>(every.period)) return rule;
  if (cron_time_count(cron) > most_times) return {};
  for (const Duration time : cron_times(cron)) rule.at.push_back({time});
  return rule;
}

/// The rule that keeps an even step of seconds, minutes or hours.
std::optional<ast::Rule> evenly_ticking(const ast::Rule& rule, const ast::Cron& cron, const SteppedField& field,
                                        ast::Moment from) {
  const bool hours = field.member == &ast::Cron::hour;
  const bool seconds = field.member == &ast::Cron::second;
  if (seconds ? std::popcount(cron.minute.values) != 60 : !std::has_single_bit(cron.second.values)) return {};
  if (hours && !std::has_single_bit(cron.minute.values)) return {};
  if (rule.from || adds_day_fields(cron)) return {};
  const Duration unit = hours ? one_hour : seconds ? one_second : one_minute;
  auto even = in_dialect(rule, cron, {(cron.*field.member).step * unit});
  if (!even) return {};
  const Duration first = lowest(cron.minute.values) * one_minute + lowest(cron.second.values) * one_second;
  if (hours || std::popcount(cron.hour.values) == 24) {
    if (first != Duration{}) from.time = first;
    even->from = from;
    return even;
  }
  ast::Set windows;
  const Duration short_of_end = first == Duration{} ? unit : one_second;
  each_range(cron.hour.values, [&](int opens, int closes) {
    windows.items.push_back({ast::Window{opens * one_hour + first, (closes + 1) * one_hour - short_of_end}});
  });
  even->allowed.push_back(std::move(windows));
  return even;
}

/// The rule that keeps an even step of days or months.
std::optional<ast::Rule> evenly_dated(const ast::Rule& rule, ast::Cron cron, const SteppedField& field,
                                      const ast::Moment& from) {
  const bool months = field.member == &ast::Cron::month;
  const ast::CalendarStep step{(cron.*field.member).step, months ? ast::CalendarUnit::month : ast::CalendarUnit::day};
  if (adds_day_fields(cron)) return {};
  cron.*field.member = star(field.first, field.size == 0 ? 31 : field.first + field.size - 1);
  auto even = in_dialect(rule, cron, {step});
  if (!even) return {};
  if (months && even->allowed.size() == rule.allowed.size()) even->allowed.push_back({{{ast::MonthDays{1, -1}}}});
  if (!even->from) even->from = from;
  return even;
}

std::string uneven_fix(const Timeline& timeline, std::size_t index, const SteppedField& field, int step) {
  ast::Rule rule = timeline.rule(index).spelled();
  auto& cron = std::get<ast::Cron>(rule.head);
  (cron.*field.member).step = static_cast<std::uint16_t>(step);
  const ast::Moment from = moment_on(start_day(timeline, index));
  const bool of_day = field.size >= 24;
  if (const auto even = of_day ? evenly_ticking(rule, cron, field, from) : evenly_dated(rule, cron, field, from)) {
    return fmt::format("for an even step, write '{}'", ast::print_redacted(*even));
  }
  if (field.size == 0 || field.size == 7) return "if that is meant, list the days in the place of the step";
  if (rule.foreign) return fmt::format("for an even step, take one that divides {}", field.size);
  step = std::min(step, field.size);
  while (field.size % step != 0) --step;
  cron.*field.member = star(field.first, field.first + field.size - 1, step);
  return fmt::format("for an even step, take one that divides {}: '{}'", field.size, ast::print_redacted(rule));
}

/// The n of `*/n`, or of an `a/n` or `a-b/n` that spans its field, which is told from a list by being shorter.
int written_step(const ast::CronField& written, const SteppedField& field) {
  const int count = std::popcount(written.values);
  if (written.step != 0 || field.size < 12 || count < 3 || count == field.size) return written.step;
  const int stride = stride_of(written.values);
  const bool spans_field =
      lowest(written.values) - stride < field.first && highest(written.values) + stride >= field.first + field.size;
  return spans_field && static_cast<int>(written.span().end - written.span().begin) < 2 * count - 1 ? stride : 0;
}

std::string uneven_message(int step, const SteppedField& field) {
  const std::string claim = fmt::format("a step of {} is not every {}", step, counted(step, field.unit));
  if (step > (field.size == 0 ? 30 : field.size)) return fmt::format("{}: it matches once each {}", claim, field.cycle);
  if (field.size == 0) return claim + ": the count starts again on the 1st of each month";
  return fmt::format("{}: the count starts again each {}, after a gap of {}", claim, field.cycle,
                     counted(field.size % step, field.unit));
}

/// The rule on the days that either field selects, as two rules.
std::string either_spelled(const ast::Rule& rule, const ast::Cron& cron) {
  ast::Cron days = cron;
  days.weekday = star(0, 6);
  days.ranked_weekdays = 0;
  ast::Cron weekdays = cron;
  weekdays.day = star(1, 31);
  weekdays.days_before_last = weekdays.nearest_weekdays = 0;
  ast::RuleList both{{rule, rule}};
  both.rules[0].head = days;
  both.rules[1].head = weekdays;
  return ast::print_redacted(both);
}

/// The rule on the days that both fields select.
std::optional<ast::Rule> both_spelled(ast::Rule rule, ast::Cron cron) {
  cron.day.starred = true;
  if (auto plain = in_dialect(rule, cron, {ast::CalendarStep{}})) return plain;
  if (cron.ranked_weekdays != 0) return {};
  ast::Set others;
  each_range(all_weekdays & ~cron.weekday.values, [&](unsigned first, unsigned last) {
    others.items.push_back({ast::Weekdays{std::chrono::weekday{first}, std::chrono::weekday{last}}});
  });
  auto& head = std::get<ast::Cron>(rule.head);
  head.weekday = star(0, 6);
  if (!others.items.empty()) rule.forbidden.push_back(std::move(others));
  return rule;
}

void lint_day_fields(const ResolvedRule& rule, const ast::Cron& cron, Diagnostics& diagnostics) {
  const bool either = cron.either_day();
  if (!either && (std::popcount(cron.day.values) == 31 || cron.weekday.values == all_weekdays)) return;
  // In another scheduler's spelling no star decides, and a hint with cron's fields would be in the wrong one.
  const bool is_foreign = rule.foreign && !rule.is_from(ast::Notation::cron);
  if (is_foreign && !either) return;
  const auto both = both_spelled(rule.spelled(), cron);
  const std::string two_rules = either_spelled(rule.spelled(), cron);
  Diagnostic warning{.span = {cron.day.span().begin, cron.weekday.span().end}};
  if (either) {
    warning.message = "this runs when either the day of the month or the weekday matches, not only when both do";
    warning.hint = both ? fmt::format("for both, write '{}'; for either, '{}'", ast::print_redacted(*both), two_rules)
                        : fmt::format("to say so plainly, write '{}'", two_rules);
  } else {
    warning.message = "this runs only when both the day of the month and the weekday match, as one starts with '*'";
    warning.hint = fmt::format("for either, write '{}'", two_rules);
    if (both) warning.hint += fmt::format("; for both, '{}'", ast::print_redacted(*both));
  }
  if (rule.foreign)
    warning.hint = both && !both->foreign ? fmt::format("for both, write '{}'", ast::print_redacted(*both)) : "";
  diagnostics.push_back(std::move(warning));
}

void lint_github(const ast::Cron& cron, Diagnostics& diagnostics) {
  const std::vector<Duration> times = cron_times(cron);
  const auto too_close = [](Duration one, Duration next) { return next - one < 5 * one_minute; };
  if (std::ranges::adjacent_find(times, too_close) == times.end()) return;
  diagnostics.push_back({cron.minute.span(),
                         "GitHub runs a workflow at most every 5 minutes; sched runs it at each of these",
                         "to run as it did there, write '*/5'"});
}

}  // namespace

void lint_cron(const Timeline& timeline, std::size_t index, Diagnostics& diagnostics) {
  const ast::Cron& cron = *timeline.rule(index).cron();
  for (const SteppedField& field : stepped_fields) {
    const ast::CronField& written = cron.*field.member;
    const bool fractions = field.member == &ast::Cron::second && timeline.rule(index).milliseconds() != nullptr;
    const int step = fractions ? 0 : written_step(written, field);
    if (step <= 1 || (field.size != 0 && field.size % step == 0)) continue;
    diagnostics.push_back({written.span(), uneven_message(step, field), uneven_fix(timeline, index, field, step)});
  }
  lint_day_fields(timeline.rule(index), cron, diagnostics);
  if (timeline.rule(index).is_from(ast::Notation::github)) lint_github(cron, diagnostics);
}

}  // namespace sched::explaining
