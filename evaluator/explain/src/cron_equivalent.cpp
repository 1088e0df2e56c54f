// Finds a cron expression by watching a schedule's runs, and has the evaluator confirm it.
#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <iterator>
#include <map>
#include <utility>

#include "fitting.hpp"
#include "regularity.hpp"
#include "sched/ast/limits.hpp"
#include "sched/ast/print.hpp"
#include "sched/explain/explain.hpp"
#include "sched/explain/words.hpp"

namespace sched {
namespace explaining {

bool recurs_with_calendar(const Timeline& timeline, std::size_t index) {
  const Schedule& schedule = *timeline.schedule();
  const ResolvedRule& rule = timeline.rule(index);
  if (rule.until || rule.lasting || rule.times || rule.starts_now()) return false;
  if (schedule.zone(index).name() != schedule.zone().name()) return false;
  if (rule.from) {
    const auto from = resolve(*rule.from, schedule.zone(), timeline.start());
    if (rule.from->offset || !from || *from > timeline.start() + 366 * one_day) return false;
  }
  return has_regular_days(rule) && keeps_step_with_calendar(rule);
}

namespace {

using DaySet = std::bitset<watched_days>;
/// One term of a day field, and the days that it selects.
using DayTerm = std::pair<ast::Cron, DaySet>;

constexpr std::uint64_t bit(int n) { return std::uint64_t{1} << n; }

/// The single terms of cron's two day fields, the plainest first.
std::vector<ast::Cron> day_terms() {
  std::vector<ast::Cron> terms;
  terms.reserve(7 + 31 + 6 * 7 + 31 + 32);
  for (int day = 0; day < 7; ++day) terms.push_back({.weekday = {bit(day)}});
  for (int day = 1; day <= 31; ++day) terms.push_back({.day = {bit(day)}});
  for (int rank : {1, 2, 3, 4, 5, 0}) {
    for (int day = 0; day < 7; ++day) terms.push_back({.ranked_weekdays = bit(8 * rank + day)});
  }
  for (int n = 0; n < 31; ++n) terms.push_back({.days_before_last = 1U << n});
  for (int n = 0; n <= 31; ++n) terms.push_back({.nearest_weekdays = 1U << n});
  return terms;
}

void add_term(ast::Cron& cron, const ast::Cron& term) {
  cron.day.values |= term.day.values;
  cron.weekday.values |= term.weekday.values;
  cron.days_before_last |= term.days_before_last;
  cron.nearest_weekdays |= term.nearest_weekdays;
  cron.ranked_weekdays |= term.ranked_weekdays;
}

/// Those with `L`, `W` or `#`.
int special_terms(const ast::Cron& cron) {
  return std::popcount(cron.days_before_last) + std::popcount(cron.nearest_weekdays) +
         std::popcount(cron.ranked_weekdays);
}

ast::Cron with_stars(ast::Cron cron) {
  if (cron.day.values == 0 && cron.days_before_last == 0 && cron.nearest_weekdays == 0) cron.day = star(1, 31);
  if (cron.weekday.values == 0 && cron.ranked_weekdays == 0) cron.weekday = star(0, 6);
  return cron;
}

/// As people write a time field: `*` and `*/n` where they fit.
ast::CronField time_field(std::uint64_t values, int size) {
  const int count = std::popcount(values);
  if (count == size) return star(0, size - 1);
  const int stride = stride_of(values);
  return (values & 1) != 0 && stride * count == size ? star(0, size - 1, stride) : ast::CronField{values};
}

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

/// Whether the rule runs only at times that it lists, all of which `cron` selects.
bool keeps_to_times_of(const ast::Cron& cron, const ResolvedRule& rule) {
  const auto selected = [&](const ast::Clause<Duration>& at) {
    const std::chrono::hh_mm_ss time{at.value};
    return (cron.hour.values >> time.hours().count() & cron.minute.values >> time.minutes().count() &
            cron.second.values >> time.seconds().count() & 1U) != 0 &&
           time.subseconds() == Duration{};
  };
  return !rule.at.empty() && std::ranges::all_of(rule.at, selected);
}

class CronFitter {
 public:
  CronFitter(std::vector<ResolvedRule> rules, const Timeline& timeline)
      : rules_{merged(std::move(rules))},
        start_{as_utc(timeline.rule(0).zone.wall_time(timeline.start()))},
        first_day_{std::chrono::floor<std::chrono::days>(start_) + one_day},
        end_{first_day_ + static_cast<int>(watched_days) * one_day} {}

  std::optional<ast::Cron> fit() {
    const Timeline rules = nominal(rules_);
    if (end_ > std::chrono::sys_days{std::chrono::year{limits::last_year} / 1 / 1}) return {};
    const auto first = rules.next_after(just_before(first_day_));
    if (!first || !fit_times(rules, std::chrono::floor<std::chrono::days>(first->at))) return {};
    std::uint64_t months = 0;
    bool only_sundays = true;
    visit_days(rules, [&](std::size_t day, Instant at) {
      days_.set(day);
      const auto date = std::chrono::floor<std::chrono::days>(at);
      months |= bit(static_cast<int>(unsigned{std::chrono::year_month_day{date}.month()}));
      only_sundays = only_sundays && std::chrono::weekday{date} == std::chrono::Sunday;
      return true;
    });
    // Cron has one way to ask for both a day and a weekday: `*/7`, which is Sunday and starts with a star.
    for (const ast::CronField& weekday : {ast::CronField{}, star(0, 6, 7)}) {
      for (const ast::CronField& month : {star(1, 12), ast::CronField{months}}) {
        if ((weekday.starred && !only_sundays) || (!month.starred && months == all_months)) continue;
        ast::Cron base = times_;
        base.weekday = weekday;
        base.month = month;
        if (const auto cron = fit_days(base)) return agrees(rules, *cron) ? cron : std::nullopt;
      }
    }
    return {};
  }

 private:
  [[nodiscard]] Timeline nominal(std::vector<ResolvedRule> rules) const {
    return timeline_of(std::move(rules), Zone{}, start_);
  }

  /// Calls `visit` for each watched day that has a run, while it returns true.
  template <class Visit>
  bool visit_days(const Timeline& timeline, Visit visit) const {
    return visit_firsts(timeline, first_day_, end_,
                        [&](Instant at) { return visit(static_cast<std::size_t>((at - first_day_) / one_day), at); });
  }

  bool fit_times(const Timeline& rules, Instant day) {
    std::uint64_t seconds = 0;
    std::uint64_t minutes = 0;
    std::uint64_t hours = 0;
    for (const Occurrence& run : rules.after(just_before(day))) {
      if (run.at >= day + one_day) break;
      const std::chrono::hh_mm_ss time{run.at - day};
      if (time.subseconds() != Duration{}) return false;
      seconds |= bit(static_cast<int>(time.seconds().count()));
      minutes |= bit(static_cast<int>(time.minutes().count()));
      hours |= bit(static_cast<int>(time.hours().count()));
    }
    times_ = {.second = time_field(seconds, 60), .minute = time_field(minutes, 60), .hour = time_field(hours, 24)};
    // Cron runs at every combination of its fields.
    const int combinations = std::popcount(seconds) * std::popcount(minutes) * std::popcount(hours);
    return rules.count(just_before(day), just_before(day + one_day)) == static_cast<std::uint64_t>(combinations);
  }

  /// The days of `cron`, unless one of them has no run.
  [[nodiscard]] std::optional<DaySet> days_within(const ast::Cron& cron) const {
    const auto timeline = nominal({{with_stars(cron)}});
    DaySet days;
    const auto mark = [&](std::size_t day, Instant /*at*/) { return days.set(day), days_.test(day); };
    return visit_days(timeline, mark) ? std::optional{days} : std::nullopt;
  }

  /// Covers the days that have runs with plain terms if it can, else with a few of the special ones too.
  [[nodiscard]] std::optional<ast::Cron> fit_days(const ast::Cron& cron) const {
    if (days_within(cron) == days_) return with_stars(cron);
    std::vector<DayTerm> usable;
    for (const ast::Cron& term : day_terms()) {
      if (cron.weekday.starred && (term.weekday.values != 0 || term.ranked_weekdays != 0)) continue;
      ast::Cron probe = cron;
      add_term(probe, term);
      if (const auto days = days_within(probe)) usable.emplace_back(term, *days);
    }
    const auto is_plain = [](const DayTerm& term) { return special_terms(term.first) == 0; };
    if (auto plain = cover(cron, {usable.begin(), std::ranges::partition_point(usable, is_plain)})) return plain;
    // Past a few, the expression is a puzzle and no help.
    constexpr int most_special_terms = 6;
    const auto special = cover(cron, usable);
    return special && special_terms(*special) <= most_special_terms ? special : std::nullopt;
  }

  /// Takes each time the term that covers the most.
  [[nodiscard]] std::optional<ast::Cron> cover(ast::Cron cron, std::span<const DayTerm> usable) const {
    for (DaySet left = days_; left.any();) {
      const auto gain = [&](const auto& term) { return (term.second & left).count(); };
      const auto best = std::ranges::max_element(usable, {}, gain);
      if (best == usable.end() || gain(*best) == 0) return {};
      add_term(cron, best->first);
      left &= ~best->second;
    }
    return with_stars(cron);
  }

  /// `cron` has all the rules' days, so a rule that also keeps to its times adds nothing to their union.
  [[nodiscard]] bool agrees(const Timeline& rules, const ast::Cron& cron) const {
    std::vector<ResolvedRule> both = rules_;
    std::erase_if(both, [&](const ResolvedRule& rule) { return keeps_to_times_of(cron, rule); });
    both.push_back({cron});
    return are_equal(rules, nominal({{cron}}), nominal(std::move(both)), start_, end_);
  }

  std::vector<ResolvedRule> rules_;
  Instant start_;
  Instant first_day_;
  Instant end_;
  ast::Cron times_;
  DaySet days_;
};

/// For one rule of another scheduler's that names years.
std::optional<std::string> with_years(const Timeline& timeline) {
  ResolvedRule rule = timeline.rule(0);
  const auto years = std::exchange(std::get<ast::Cron>(rule.head).years, {});
  std::optional<ast::Cron> cron = CronFitter{{std::move(rule)}, timeline}.fit();
  if (!cron) return {};
  cron->years = years;
  return ast::print(*cron);
}

}  // namespace

std::vector<ResolvedRule> merged(std::vector<ResolvedRule> rules) {
  for (const auto field : {&ast::Cron::second, &ast::Cron::minute, &ast::Cron::hour}) {
    rules = merged_on(std::move(rules), field);
  }
  return rules;
}

}  // namespace explaining

std::optional<std::string> cron_equivalent(const Timeline& timeline) {
  const std::size_t size = timeline.schedule()->size();
  if (ast::Rule first = timeline.rule(0).spelled(); size == 1) {
    first.zone.reset();
    first.preset.clear();
    if (timeline.schedule()->runs_at_startup(0)) return "@reboot";
    if (auto* cron = std::get_if<ast::Cron>(&first.head); cron != nullptr && !first.has_clauses()) {
      if (!first.foreign) return ast::print(*cron);
      if (!cron->years.empty()) return explaining::with_years(timeline);
    }
  }
  std::vector<ResolvedRule> rules;
  for (std::size_t i = 0; i < size; ++i) {
    if (!explaining::recurs_with_calendar(timeline, i)) return {};
    rules.push_back(timeline.rule(i));
  }
  const auto cron = explaining::CronFitter{std::move(rules), timeline}.fit();
  return cron ? std::optional{ast::print(*cron)} : std::nullopt;
}

}  // namespace sched
