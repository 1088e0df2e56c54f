#include "fitting.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <utility>

#include "sched/ast/print.hpp"

namespace sched::explaining {
namespace {

/// Makes one rule of those that differ only in their presets, their `at` times or one of cron's time fields.
std::vector<ResolvedRule> merged_on(std::vector<ResolvedRule> rules, ast::CronField ast::Cron::* field) {
  std::vector<ResolvedRule> fewer;
  std::map<std::pair<std::string, bool>, std::size_t> places;
  for (ResolvedRule& rule : rules) {
    ResolvedRule rest = rule;
    rest.preset.clear();
    rest.at.clear();
    if (auto* cron = std::get_if<ast::Cron>(&rest.head)) cron->*field = {.values = 1};
    const auto [place, fresh] = places.try_emplace({ast::print(rest.spelled()), rule.at.empty()}, fewer.size());
    if (fresh) {
      fewer.push_back(std::move(rule));
    } else if (auto* cron = std::get_if<ast::Cron>(&fewer[place->second].head)) {
      cron->*field = {(cron->*field).values | (std::get<ast::Cron>(rule.head).*field).values};
    } else {
      std::ranges::copy(rule.at, std::back_inserter(fewer[place->second].at));
    }
  }
  return fewer;
}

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

bool recurs_with_calendar(const Timeline& timeline, const ResolvedRule& rule) {
  if (rule.has_end() || rule.starts_now() || rule.zone.name() != timeline.rule(0).zone.name()) return false;
  if (rule.from) {
    const auto from = resolve(*rule.from, rule.zone, timeline.start());
    if (rule.from->offset || !from || *from > timeline.start() + 366 * one_day) return false;
  }
  return has_regular_days(rule) && keeps_step_with_calendar(rule);
}

std::vector<ResolvedRule> merged(std::vector<ResolvedRule> rules) {
  for (const auto field : {&ast::Cron::second, &ast::Cron::minute, &ast::Cron::hour}) {
    rules = merged_on(std::move(rules), field);
  }
  return rules;
}

bool visit_days(const Timeline& timeline, const Zone& zone, Instant begin, Instant end,
                const std::function<bool(std::chrono::local_days)>& visit) {
  for (auto run = timeline.next_after(just_before(begin)); run && run->at < end;) {
    const std::chrono::local_days day = day_of(zone.wall_time(run->at));
    if (!visit(day)) return false;
    // The clocks may go back over midnight.
    run = timeline.next_after(std::max(run->at, just_before(begin_of(day + std::chrono::days{1}, zone))));
  }
  return true;
}

WatchedDays watch_days(const Timeline& timeline, const Zone& zone, Instant begin, Instant end) {
  using namespace std::chrono;
  WatchedDays days;
  visit_days(timeline, zone, begin, end, [&days](local_days day) {
    const year_month_day date{day};
    days.all.push_back(day);
    days.fields.month.values |= bit(unsigned{date.month()});
    days.fields.day.values |= bit(unsigned{date.day()});
    days.fields.days_before_last |= 1U << ((date.year() / date.month() / last).day() - date.day()).count();
    days.fields.weekday.values |= bit(weekday{day}.c_encoding());
    return true;
  });
  return days;
}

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
      times.fields.hour.values |= bit(time.hours().count());
      times.fields.minute.values |= bit(time.minutes().count());
      times.fields.second.values |= bit(time.seconds().count());
    }
    return times;
  }
  return {};
}

bool are_equal(const Timeline& one, const Timeline& other, const Timeline& both, Instant after, Instant until) {
  const std::uint64_t runs = one.count(after, until);
  return other.count(after, until) == runs && both.count(after, until) == runs;
}

}  // namespace sched::explaining
