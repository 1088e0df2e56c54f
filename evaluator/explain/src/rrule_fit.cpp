#include "rrule_fit.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "probe.hpp"
#include "regularity.hpp"
#include "rrule_day_fit.hpp"
#include "sched/explain/words.hpp"

namespace sched::explaining {
namespace {

using ast::Frequency;

struct RRulePace {
  Frequency frequency;
  int interval;
};

/// Those of one day. BYHOUR, BYMINUTE and BYSECOND give every combination of their values.
struct WatchedTimes {
  std::vector<Duration> all;
  std::uint64_t hours = 0;
  std::uint64_t minutes = 0;
  std::uint64_t seconds = 0;

  [[nodiscard]] int combinations() const {
    return std::popcount(hours) * std::popcount(minutes) * std::popcount(seconds);
  }
  [[nodiscard]] int place_of(Duration of_day) const {
    const auto rank = [](std::uint64_t values, auto value) {
      return std::popcount(values & ((std::uint64_t{1} << value.count()) - 1));
    };
    const std::chrono::hh_mm_ss time{of_day};
    return (rank(hours, time.hours()) * std::popcount(minutes) + rank(minutes, time.minutes())) *
               std::popcount(seconds) +
           rank(seconds, time.seconds());
  }
};

/// On the first day from `day` on that has runs and no change of clocks.
std::optional<WatchedTimes> watch_times(const Timeline& timeline, std::chrono::local_days day) {
  const Zone& zone = timeline.rule(0).zone;
  for (int tries = 0; tries < 4; ++tries, ++day) {
    const auto first = timeline.next_after(just_before(begin_of(day, zone)));
    if (!first) break;
    day = day_of(zone.wall_time(first->at));
    const Instant midnight = begin_of(day, zone);
    if (begin_of(day + std::chrono::days{1}, zone) != midnight + one_day) continue;
    WatchedTimes times;
    for (const Occurrence& run : timeline.after(just_before(midnight))) {
      if (run.at >= midnight + one_day) break;
      const std::chrono::hh_mm_ss time{run.at - midnight};
      if (time.subseconds() != Duration{}) return {};
      if (times.all.empty() || times.all.back() != run.at - midnight) times.all.push_back(run.at - midnight);
      times.hours |= std::uint64_t{1} << time.hours().count();
      times.minutes |= std::uint64_t{1} << time.minutes().count();
      times.seconds |= std::uint64_t{1} << time.seconds().count();
    }
    return times;
  }
  return {};
}

WatchedDays watch_days(const Timeline& timeline, std::chrono::year_month first_month) {
  using std::chrono::local_days;
  const Zone& zone = timeline.rule(0).zone;
  const local_days end{(first_month + watched_years) / 1};
  WatchedDays watched{local_days{first_month / 1}};
  watched.runs.resize(static_cast<std::size_t>((end - watched.first).count()));
  for (local_days day = watched.first;; ++day) {
    const auto run = timeline.next_after(just_before(begin_of(day, zone)));
    day = run ? std::max(day, day_of(zone.wall_time(run->at))) : end;
    if (day >= end) return watched;
    watched.runs[static_cast<std::size_t>((day - watched.first).count())] = true;
  }
}

/// Makes BYSETPOS, which counted days, count times. False if it cannot count so far.
bool pick_times(ast::RRule& rule, const WatchedTimes& times) {
  constexpr int most = 366;
  std::vector<int> ranks = std::exchange(rule.positions, {});
  if (ranks.empty()) {
    if (rule.frequency == Frequency::weekly && rule.interval == 1) rule.frequency = Frequency::daily;
    const std::size_t named = std::max({rule.days.size(), rule.month_days.size(), rule.year_days.size()});
    ranks.resize(rule.frequency == Frequency::daily ? 1 : named);
    std::iota(ranks.begin(), ranks.end(), 1);
  }
  for (const int rank : ranks) {
    for (const Duration time : times.all) {
      const int place = times.place_of(time) + rank * times.combinations();
      rule.positions.push_back(rank > 0 ? place - times.combinations() + 1 : place);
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
  auto rule = fit_rrule_days(watch_days(timeline, next_month), pace ? std::optional{pace->frequency} : std::nullopt);
  if (!rule) return {};
  if (pace) rule->interval = pace->interval;

  // DTSTART gives a lone value of a unit shorter than the frequency, and a longer one needs no part to have all.
  const auto part = [&](std::uint64_t values, Frequency unit, int size) {
    return std::popcount(values) == (rule->frequency > unit ? 1 : size) ? std::vector<int>{} : values_of(values);
  };
  rule->hours = part(times->hours, Frequency::hourly, 24);
  rule->minutes = part(times->minutes, Frequency::minutely, 60);
  rule->seconds = part(times->seconds, Frequency::secondly, 60);
  const bool needs_picks = std::ssize(times->all) != times->combinations() || !rule->positions.empty();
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
  const Zone& zone = rules.front().zone;
  ResolvedRule unpaced = rules.front();
  if (const std::optional<RRulePace> pace = rules.size() == 1 ? take_pace(unpaced) : std::nullopt) {
    if (auto rule = guess_at_pace(timeline_of({unpaced}, zone, start), first, pace)) return rule;
  }
  if (!std::ranges::all_of(rules, keeps_step_with_calendar)) return {};
  return guess_at_pace(timeline_of(rules, zone, start), first, {});
}

}  // namespace sched::explaining
