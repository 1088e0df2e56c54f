// Guesses an RRULE by watching a schedule's runs.
#include <algorithm>
#include <bit>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "fitting.hpp"
#include "tick_words.hpp"

namespace sched::explaining {
namespace {

using ast::Frequency;

struct RRulePace {
  Frequency frequency;
  int interval;
};

/// Among all the times that the fields give, from 0.
int place_among(const ast::Cron& fields, Duration of_day) {
  const auto rank = [](ast::CronField field, auto value) {
    return std::popcount(field.values & (bit(value.count()) - 1));
  };
  const std::chrono::hh_mm_ss time{of_day};
  const int minute =
      rank(fields.hour, time.hours()) * std::popcount(fields.minute.values) + rank(fields.minute, time.minutes());
  return minute * std::popcount(fields.second.values) + rank(fields.second, time.seconds());
}

/// Makes BYSETPOS, which counted days, count times. False if it cannot count so far.
bool pick_times(ast::RRule& rule, const WatchedTimes& times) {
  constexpr int most = 366;
  const auto each_day = static_cast<int>(cron_time_count(times.fields));
  std::vector<int> ranks = std::exchange(rule.positions, {});
  if (ranks.empty()) {
    if (rule.frequency == Frequency::weekly && rule.interval == 1) rule.frequency = Frequency::daily;
    const std::size_t named = std::max({rule.days.size(), rule.month_days.size(), rule.year_days.size()});
    ranks.resize(rule.frequency == Frequency::daily ? 1 : named);
    std::iota(ranks.begin(), ranks.end(), 1);
  }
  for (const int rank : ranks) {
    for (const Duration time : times.all) {
      const int place = place_among(times.fields, time) + rank * each_day;
      rule.positions.push_back(rank > 0 ? place - each_day + 1 : place);
      if (std::abs(rule.positions.back()) > most) return false;
    }
  }
  return rule.frequency >= Frequency::daily;
}

/// Times that go evenly round the clock are a shorter frequency.
void shorten_frequency(ast::RRule& rule) {
  if (rule.frequency > Frequency::weekly || rule.hours.size() != 24 || !rule.positions.empty()) return;
  rule.frequency = Frequency::hourly;
  rule.hours.clear();
  for (const auto& [values, frequency] :
       {std::pair{&rule.minutes, Frequency::minutely}, std::pair{&rule.seconds, Frequency::secondly}}) {
    const int stride = stride_of(ast::bits_of(*values));
    if (rule.interval != 1 || stride * std::ssize(*values) != 60) return;
    rule.frequency = frequency;
    rule.interval = stride;
    values->clear();
  }
}

/// `timeline` runs in every period of `pace`, if that is given.
std::optional<ast::RRule> guess_at_pace(const Timeline& timeline, Instant first, std::optional<RRulePace> pace) {
  const std::chrono::year_month_day date{day_of(timeline.rule(0).zone.wall_time(first))};
  const std::chrono::year_month next_month = date.year() / date.month() + std::chrono::months{1};
  const auto times = watch_times(timeline, std::chrono::local_days{next_month / 1});
  if (!times) return {};
  auto rule = fit_rrule_days(timeline, next_month, pace ? std::optional{pace->frequency} : std::nullopt);
  if (!rule) return {};
  if (pace) rule->interval = pace->interval;

  // DTSTART gives a lone value of a unit shorter than the frequency, and a longer one needs no part to have all.
  const auto part = [&](std::uint64_t values, Frequency unit, int size) {
    return std::popcount(values) == (rule->frequency > unit ? 1 : size) ? std::vector<int>{} : values_of(values);
  };
  rule->hours = part(times->fields.hour.values, Frequency::hourly, 24);
  rule->minutes = part(times->fields.minute.values, Frequency::minutely, 60);
  rule->seconds = part(times->fields.second.values, Frequency::secondly, 60);
  const bool needs_picks = times->all.size() != cron_time_count(times->fields) || !rule->positions.empty();
  if (needs_picks && !pick_times(*rule, *times)) return {};
  if (!pace) shorten_frequency(*rule);
  return rule;
}

/// The pace of `every N`, if an RRULE has it. `rule` is left to run in each of its periods.
std::optional<RRulePace> take_pace(ResolvedRule& rule) {
  auto* every = std::get_if<ast::Every>(&rule.head);
  if (every == nullptr || rule.cadence() == Cadence::windows) return {};
  if (auto* step = std::get_if<ast::CalendarStep>(&every->period)) {
    if (step->count == 1) return {};
    return RRulePace{static_cast<Frequency>(static_cast<int>(Frequency::daily) + static_cast<int>(step->unit)),
                     std::exchange(step->count, 1)};
  }
  for (const Frequency frequency : {Frequency::hourly, Frequency::minutely, Frequency::secondly}) {
    const Duration unit = ast::RRule{.frequency = frequency}.unit();
    const std::int64_t count = rule.period() / unit;
    if (rule.period() % unit != Duration{} || count > ast::most_rrule_periods) continue;
    every->period = unit;
    return RRulePace{frequency, static_cast<int>(count)};
  }
  return {};
}

}  // namespace

std::optional<ast::RRule> guess_rrule(const std::vector<ResolvedRule>& rules, Instant start, Instant first) {
  ResolvedRule unpaced = rules.front();
  if (const std::optional<RRulePace> pace = rules.size() == 1 ? take_pace(unpaced) : std::nullopt) {
    if (auto rule = guess_at_pace(timeline_of({unpaced}, start), first, pace)) return rule;
  }
  if (!std::ranges::all_of(rules, keeps_step_with_calendar)) return {};
  return guess_at_pace(timeline_of(rules, start), first, {});
}

}  // namespace sched::explaining
