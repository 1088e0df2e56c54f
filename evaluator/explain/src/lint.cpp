#include "sched/explain/lint.hpp"

#include <fmt/format.h>

#include <optional>
#include <utility>

#include "findings.hpp"
#include "probe.hpp"
#include "rule_words.hpp"
#include "sched/ast/print.hpp"
#include "sched/evaluator/calendar.hpp"
#include "words.hpp"

namespace sched {
namespace explaining {
namespace {

/// `lead` is the word before the amount.
Diagnostic months_not_minutes(Span span, std::string_view lead, std::int64_t count) {
  return {.span = span,
          .message = fmt::format("'{} m' is {}, not minutes", count, counted(count, "month")),
          .hint = fmt::format("write '{0} {1}' or '{0} {2}'", lead, counted(count, "minute"), counted(count, "month")),
          .severity = Severity::warning};
}

void lint_bare_m(const ResolvedRule& rule, Diagnostics& diagnostics) {
  const auto* every = std::get_if<ast::Every>(&rule.head);
  const auto* step = every != nullptr && every->bare_m ? std::get_if<ast::CalendarStep>(&every->period) : nullptr;
  if (step != nullptr) diagnostics.push_back(months_not_minutes(every->span, "every", step->count));
  const auto lint_length = [&](std::string_view lead, const ast::Length& length) {
    // Before days, nobody takes it for minutes.
    if (!length.bare_m || length.days.count() != 0) return;
    diagnostics.push_back(months_not_minutes(length.span, lead, length.months.count()));
  };
  if (const auto* in = std::get_if<ast::In>(&rule.head)) lint_length("in", in->length);
  if (rule.lasting) lint_length("for", *rule.lasting);
}

void lint_forbidden_block(const ResolvedSet& set, Diagnostics& diagnostics) {
  if (!set.own.has(trait::windows) || set.own.has(trait::groups)) return;
  std::vector<Term> days;
  std::vector<Term> times;
  for (const Term& term : set.terms) {
    // A block with a name in it is plainly a list of separate things.
    if (std::holds_alternative<SetReference>(term.value)) return;
    (ResolvedSet{{term}, {}}.own.has(trait::times) ? times : days).push_back(term);
  }
  if (days.empty()) return;
  const auto text = [](const std::vector<Term>& terms) { return ast::print(ResolvedSet{terms, {}}.spelled()); };
  diagnostics.push_back(
      {set.span, "each item forbids on its own: the days all day, and the times every day",
       fmt::format("to forbid the times on those days alone, write 'not [{}]'; to keep this meaning, 'not {} not {}'",
                   text(set.terms), text(days), text(times))});
}

/// The day for a `from` that leaves the coming runs as they are. A dated `from` also gives its day to a rule that
/// names none, so for such a rule it has to be the day that the rule implies.
std::chrono::local_days same_count_from(const ResolvedRule& rule, std::chrono::local_days start) {
  using namespace std::chrono;
  if (rule.implied_day() == ImpliedDay::none) return start;
  if (rule.implied_day() == ImpliedDay::sunday) return start + (Sunday - weekday{start});
  const year_month_day eve{start - days{1}};
  if (rule.implies_month()) return local_days{++eve.year() / 1 / 1};
  return local_days{(eve.year() / eve.month() + months{1}) / 1};
}

void lint_phase(const Timeline& timeline, std::size_t index, const ast::Every& every, Diagnostics& diagnostics) {
  const ResolvedRule& rule = timeline.rule(index);
  // A rule that says `from now`, `for` or `N times` is tied to its start on purpose.
  if (!rule.is_phased() || rule.has_dated_from() || rule.lasting || rule.times) return;

  ast::Moment from = moment_on(same_count_from(rule, start_day(timeline, index)));
  if (rule.from) from.time = rule.from->time;
  const std::string clause = "from " + ast::print(from);
  std::string hint = rule.from ? fmt::format("give its time a date: '{}'", clause)
                               : fmt::format("add '{}' to count from a fixed day", clause);
  if (rule.implied_day() == ImpliedDay::first_free)
    hint += "; that also fixes the day of the month, so add 'else next'";
  diagnostics.push_back(
      {every.span,
       fmt::format("'{}' counts from the day the job is first loaded, so its runs shift if its state is lost",
                   ast::print(ast::Rule{every})),
       std::move(hint)});
}

void lint_series(const Timeline& timeline, std::size_t index, Diagnostics& diagnostics) {
  const ResolvedRule& rule = timeline.rule(index);
  const ast::Series& series = *rule.series();
  if (follows_job_start(rule)) {
    ast::Moment from = moment_on(start_day(timeline, index));
    from.time = rule.anchor_time();
    diagnostics.push_back(
        {series.span, "this RRULE counts from the day the job is first loaded, so its runs shift if its state is lost",
         fmt::format("add a DTSTART, or 'from {}'", ast::print(from))});
  }
  if (!series.start || !series.start->is_date || series.rules.empty()) return;
  const ast::RRule& written = series.rules.front();
  if (written.frequency >= ast::Frequency::daily &&
      !(written.hours.empty() && written.minutes.empty() && written.seconds.empty())) {
    diagnostics.push_back({series.start->span, "DTSTART is a date, so BYHOUR, BYMINUTE and BYSECOND have no effect",
                           "give DTSTART a time, as in 'T000000'"});
  }
}

/// `every friday not us-holidays else next` runs on a Saturday.
void lint_move(const Timeline& timeline, std::size_t index, Diagnostics& diagnostics) {
  const ResolvedRule& rule = timeline.rule(index);
  const bool by_weekday = rule.allows().has(trait::weekdays | trait::month_days | trait::shifted) ||
                          rule.implied_day() == ImpliedDay::weekday_of_from;
  if (!rule.otherwise || rule.otherwise->business || !by_weekday) return;
  const std::uint64_t own_week = rule.workdays ? gather(rule.workdays->set).weekdays : 0;
  const auto weekend = static_cast<unsigned>(all_weekdays & ~(own_week != 0 ? own_week : monday_to_friday));
  ResolvedRule unmoved = rule;
  unmoved.otherwise.reset();
  unmoved.forbidden.clear();
  // A holiday may take years to fall on the rule's day.
  constexpr std::chrono::years horizon{12};
  if (first_run_on(timeline_of({std::move(unmoved)}, timeline.start()), 0, weekend, horizon)) return;
  const auto day = first_run_on(timeline, index, weekend, horizon);
  if (!day) return;
  const std::string_view direction = name_of(rule.otherwise->value);
  diagnostics.push_back({rule.otherwise->span,
                         fmt::format("'else {}' moves a run onto a weekend, first on {}", direction, day_words(*day)),
                         fmt::format("write 'else {} business day' to pass over weekends", direction)});
}

/// `every hour on [mon - fri] until 17:00` stops on its first day.
void lint_daily_end(const ResolvedRule& rule, Diagnostics& diagnostics) {
  const auto& length = rule.lasting;
  const bool at_a_time = rule.until && !rule.until->date;
  const bool in_hours = length && length->is_under_a_day();
  if ((!at_a_time && !in_hours) || rule.starts_now()) return;
  const SetTraits days = rule.cron() != nullptr ? cron_days(*rule.cron()).all : rule.allows();
  const bool names_days =
      (days | rule.forbids())
          .has(trait::weekdays | trait::month_days | trait::months | trait::date_ranges | trait::weekly_windows);
  if (!names_days && rule.cadence() != Cadence::calendar && !(at_a_time && rule.from && !rule.from->date)) return;
  diagnostics.push_back({at_a_time ? rule.until->span : length->span,
                         "this ends the rule for good, not each day's runs",
                         "for each day, name the hours, as in 'from 09:00 to 17:00' or in cron's hour field; for good, "
                         "write 'until' with a date"});
}

}  // namespace
}  // namespace explaining

void lint(const Timeline& timeline, Diagnostics& diagnostics) {
  using namespace explaining;
  const auto first = timeline.next_after(timeline.start());
  const std::size_t earlier = diagnostics.size();
  for (std::size_t i = 0; i < timeline.schedule()->size(); ++i) {
    const ResolvedRule& rule = timeline.rule(i);
    if (!rule.has_fixed_due_times()) continue;
    const bool runs = first && (first->rule == i || alone(timeline, i).next_after(timeline.start()));
    if (!runs) diagnostics.push_back(never_runs(timeline, i));
    lint_bare_m(rule, diagnostics);
    if (runs) lint_daily_end(rule, diagnostics);
    if (const auto* every = std::get_if<ast::Every>(&rule.head); every != nullptr && runs) {
      lint_phase(timeline, i, *every, diagnostics);
      lint_move(timeline, i, diagnostics);
    }
    if (rule.series() != nullptr && runs) lint_series(timeline, i, diagnostics);
    if (rule.cron() != nullptr) lint_cron(timeline, i, diagnostics);
    for (const ResolvedSet& set : rule.forbidden) lint_forbidden_block(set, diagnostics);
  }
  for (Diagnostic& warning : std::span{diagnostics}.subspan(earlier)) {
    warning.severity = Severity::warning;
    abridge(warning.message);
    abridge(warning.hint);
  }
}

void lint_quickly(const Schedule& schedule, Diagnostics& diagnostics) {
  for (std::size_t i = 0; i < schedule.size(); ++i) explaining::lint_bare_m(schedule.rule(i), diagnostics);
}

}  // namespace sched
