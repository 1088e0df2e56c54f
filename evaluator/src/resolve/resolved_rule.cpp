#include "sched/evaluator/resolved_rule.hpp"

#include <algorithm>

namespace sched {
namespace {

template <class Period>
const Period* period_of(const ResolvedRule& rule) {
  const auto* every = std::get_if<ast::Every>(&rule.head);
  return every != nullptr ? std::get_if<Period>(&every->period) : nullptr;
}

SetTraits traits_of(const std::vector<ResolvedSet>& sets) {
  SetTraits traits;
  for (const ResolvedSet& set : sets) traits |= set.all;
  return traits;
}

bool is_elapsed(const ast::Length& length) { return length == ast::Length{.elapsed = length.elapsed}; }
bool is_pinned(const ast::Moment& moment) { return moment.offset || moment.is_now(); }

}  // namespace

Cadence ResolvedRule::cadence() const {
  if (cron() != nullptr) return Cadence::cron;
  if (series() != nullptr) return Cadence::series;
  if (std::holds_alternative<ast::AtStartup>(head)) return Cadence::startup;
  if (std::holds_alternative<ast::Manual>(head)) return Cadence::manual;
  if (std::holds_alternative<ast::AfterEachRun>(head)) return Cadence::after_run;
  if (!std::holds_alternative<ast::Every>(head)) return Cadence::once;
  if (period() == Duration{}) return Cadence::calendar;
  if (starts_now() || foreign) return Cadence::elapsed;
  if (!anchor_time() && allows().has(trait::windows)) return Cadence::windows;
  return std::chrono::days{1} % period() == Duration{} ? Cadence::wall_clock : Cadence::elapsed;
}

Duration ResolvedRule::delay() const {
  if (const auto* startup = std::get_if<ast::AtStartup>(&head)) return startup->delay;
  const auto* rest = std::get_if<ast::AfterEachRun>(&head);
  return rest != nullptr ? rest->delay : Duration{};
}

std::optional<Instant> ResolvedRule::delay_end(const Anchors& anchors) const {
  const auto* rest = std::get_if<ast::AfterEachRun>(&head);
  const std::optional<Instant>& anchor = rest != nullptr ? anchors.run_end : anchors.startup;
  if (!anchor || delay() == Duration{}) return std::nullopt;
  return rest != nullptr && rest->from_start ? std::max(anchors.run_start + delay(), *anchor) : *anchor + delay();
}

bool ResolvedRule::has_fixed_due_times() const {
  return !std::holds_alternative<ast::Manual>(head) && !std::holds_alternative<ast::AtStartup>(head) &&
         !std::holds_alternative<ast::AfterEachRun>(head);
}

Duration ResolvedRule::period() const {
  if (std::holds_alternative<ast::AfterEachRun>(head)) return delay();
  const auto* found = period_of<Duration>(*this);
  return found != nullptr ? *found : Duration{};
}

ast::CalendarStep ResolvedRule::step() const {
  const auto* found = period_of<ast::CalendarStep>(*this);
  return found != nullptr ? *found : ast::CalendarStep{};
}

bool ResolvedRule::counts_business_days() const {
  const auto* every = std::get_if<ast::Every>(&head);
  const auto* in = std::get_if<ast::In>(&head);
  return (every != nullptr && every->business) || (in != nullptr && in->business);
}

bool ResolvedRule::depends_on_workdays() const {
  return counts_business_days() || moves_to_business_day() || (allows() | forbids()).has(trait::workdays);
}

bool ResolvedRule::is_fixed_time() const {
  if (const ast::Cron* fields = cron()) return !fields->minute.starred && !fields->hour.starred;
  if (const ast::Series* set = series())
    return set->rules.empty() || set->rules.front().interval * set->rules.front().unit() > std::chrono::hours{1};
  return period() == Duration{} || period() > std::chrono::hours{1};
}

ast::Passes ResolvedRule::passes() const {
  if (!foreign || cron() == nullptr) return ast::Passes::as_cron;
  return foreign->passes == ast::Passes::both && !is_fixed_time() ? ast::Passes::as_cron : foreign->passes;
}

bool ResolvedRule::depends_on_zone() const {
  if (const auto* in = std::get_if<ast::In>(&head)) return !is_elapsed(in->length);
  if (const auto* once = std::get_if<ast::At>(&head)) return !is_pinned(once->moment);
  if (!has_fixed_due_times()) return !allowed.empty() || !forbidden.empty() || until || lasting;
  if (cadence() != Cadence::elapsed) return true;
  return !allowed.empty() || !forbidden.empty() || offsets || !from || !is_pinned(*from) ||
         (until && !is_pinned(*until)) || (lasting && !is_elapsed(*lasting));
}

std::optional<ComingDay> ResolvedRule::coming_day() const {
  if (!lasting || from != ast::Moment{ast::RelativeDate{}} || until || otherwise || counts_business_days() ||
      step() != ast::CalendarStep{})
    return {};
  std::optional<std::chrono::weekday> weekday;
  std::optional<ast::Date> date;
  for (const ResolvedSet& set : allowed) {
    if (set.own.has(trait::weekdays) && set.own.has(trait::dates)) return {};
    for (const Term& term : set.terms) {
      const auto* days = std::get_if<ast::Weekdays>(&term.value);
      const auto* single = std::get_if<ast::SingleDate>(&term.value);
      if (days != nullptr && days->first == days->last && !weekday) {
        weekday = days->first;
      } else if (single != nullptr && single->weekend == ast::WeekendRule::none && recurs(single->date) && !date) {
        date = single->date;
      } else if (!std::holds_alternative<ast::Time>(term.value) && !std::holds_alternative<ast::Window>(term.value)) {
        return {};
      }
    }
  }
  const ast::Length cycle =
      date ? ast::Length{.months = std::chrono::years{1}} : ast::Length{.days = std::chrono::weeks{1}};
  return weekday && *lasting == cycle ? std::optional{ComingDay{*weekday, date}} : std::nullopt;
}

SetTraits ResolvedRule::allows() const { return traits_of(allowed); }
SetTraits ResolvedRule::forbids() const { return traits_of(forbidden); }

ImpliedDay ResolvedRule::implied_day() const {
  if (step().unit == ast::CalendarUnit::day || allows().has(trait::days)) return ImpliedDay::none;
  if (step().unit == ast::CalendarUnit::week)
    return has_dated_from() ? ImpliedDay::weekday_of_from : ImpliedDay::sunday;
  if (has_dated_from()) return ImpliedDay::day_of_from;
  if (moves_to_business_day()) return ImpliedDay::first;
  if ((allows() | forbids()).has(trait::iso_weeks | trait::differences)) return ImpliedDay::first_free;
  // A forbidden month has no free day, so it leaves `else` nothing to move.
  return forbids().has(otherwise ? trait::whole_days | trait::months : trait::whole_days) ? ImpliedDay::first_free
                                                                                          : ImpliedDay::first;
}

bool ResolvedRule::implies_month() const {
  return step().unit == ast::CalendarUnit::year && !allows().has(trait::days | trait::months);
}

ast::Rule ResolvedRule::spelled() const {
  ast::Rule rule{head, {}, {}, at, offsets, from, until, lasting, times, otherwise, own_zone, preset, span, foreign};
  if (series() != nullptr && series()->start && !series()->start->zone.empty()) rule.zone.reset();
  for (const ResolvedSet& set : allowed) rule.allowed.push_back(set.spelled());
  for (const ResolvedSet& set : forbidden) rule.forbidden.push_back(set.spelled());
  return rule;
}

ResolvedSet plain_days(const ast::RRule& rule) {
  std::vector<Term> terms;
  for (const int number : rule.months) {
    const std::chrono::month month{static_cast<unsigned>(number)};
    terms.push_back({ast::Months{month, month}});
  }
  for (const int day : rule.month_days) terms.push_back({ast::MonthDays{day, day}});
  if (rule.ranks_in_year()) return {std::move(terms), {}};
  for (const auto [rank, number] : rule.days) {
    const std::chrono::weekday weekday{number};
    terms.push_back(rank == 0 ? Term{ast::Weekdays{weekday, weekday}} : Term{ast::RankedWeekday{rank, weekday}});
  }
  return {std::move(terms), {}};
}

}  // namespace sched
