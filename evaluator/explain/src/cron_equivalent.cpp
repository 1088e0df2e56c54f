// Finds a cron expression by watching a schedule's runs, and has the evaluator confirm it.
#include <algorithm>
#include <bit>
#include <bitset>
#include <utility>

#include "fitting.hpp"
#include "sched/ast/limits.hpp"
#include "sched/ast/print.hpp"
#include "sched/explain/explain.hpp"
#include "tick_words.hpp"

namespace sched {
namespace explaining {
namespace {

using DaySet = std::bitset<watched_length.count()>;
/// One term of a day field, and the days that it selects.
using DayTerm = std::pair<ast::Cron, DaySet>;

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
  const int step = even_step(values, size);
  return has_bit(values, 0) && step != 0 && step != size ? star(0, size - 1, step) : ast::CronField{values};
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
  CronFitter(std::vector<ResolvedRule> rules, Instant start) : walls_{on_wall_clock(merged(std::move(rules)), start)} {}

  std::optional<ast::Cron> fit() {
    if (end_ > std::chrono::sys_days{std::chrono::year{limits::last_year} / 1 / 1}) return {};
    const std::optional<WatchedTimes> times = watch_times(walls_, first_day_);
    // Cron runs at every combination of its fields.
    if (!times || times->all.size() != cron_time_count(times->fields)) return {};
    const WatchedDays days = watch_days(walls_, Zone{}, as_utc(first_day_), end_);
    for (const std::chrono::local_days day : days.all) days_.set(place_of(day));
    const std::uint64_t months = days.fields.month.values;
    const bool only_sundays = days.fields.weekday.values <= 1;
    // Cron has one way to ask for both a day and a weekday: `*/7`, which is Sunday and starts with a star.
    for (const ast::CronField& weekday : {ast::CronField{}, star(0, 6, 7)}) {
      for (const ast::CronField& month : {star(1, 12), ast::CronField{months}}) {
        if ((weekday.starred && !only_sundays) || (!month.starred && months == all_months)) continue;
        const ast::Cron base{.second = time_field(times->fields.second.values, 60),
                             .minute = time_field(times->fields.minute.values, 60),
                             .hour = time_field(times->fields.hour.values, 24),
                             .month = month,
                             .weekday = weekday};
        if (const auto cron = fit_days(base)) return agrees(*cron) ? cron : std::nullopt;
      }
    }
    return {};
  }

 private:
  [[nodiscard]] std::size_t place_of(std::chrono::local_days day) const {
    return static_cast<std::size_t>((day - first_day_).count());
  }

  /// The days of `cron`, unless one of them has no run.
  [[nodiscard]] std::optional<DaySet> days_within(const ast::Cron& cron) const {
    DaySet days;
    const auto mark = [&](std::chrono::local_days day) { return days.set(place_of(day)), days_.test(place_of(day)); };
    if (!visit_days(timeline_of({{with_stars(cron)}}, start_), Zone{}, as_utc(first_day_), end_, mark)) return {};
    return days;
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
  [[nodiscard]] bool agrees(const ast::Cron& cron) const {
    std::vector<ResolvedRule> both = walls_.schedule()->rules();
    std::erase_if(both, [&](const ResolvedRule& rule) { return keeps_to_times_of(cron, rule); });
    both.push_back({cron});
    return are_equal(walls_, timeline_of({{cron}}, start_), timeline_of(std::move(both), start_), start_, end_);
  }

  Timeline walls_;
  Instant start_ = walls_.start();
  std::chrono::local_days first_day_ = start_day(walls_, 0) + std::chrono::days{1};
  Instant end_ = as_utc(first_day_ + watched_length);
  DaySet days_;
};

}  // namespace
}  // namespace explaining

std::optional<std::string> cron_equivalent(const Timeline& timeline) {
  using namespace explaining;
  std::vector<ResolvedRule> rules = timeline.schedule()->rules();
  if (rules.size() == 1 && timeline.schedule()->runs_at_startup(0)) return "@reboot";
  std::vector<ast::CronYears> years;
  if (auto* only = std::get_if<ast::Cron>(&rules[0].head); only != nullptr && rules.size() == 1 && rules[0].is_bare()) {
    if (!rules[0].foreign) return ast::print(*only);
    years = std::exchange(only->years, {});
  }
  if (!std::ranges::all_of(rules, std::bind_front(recurs_with_calendar, timeline))) return {};
  std::optional<ast::Cron> cron = CronFitter{std::move(rules), timeline.start()}.fit();
  if (!cron) return {};
  cron->years = years;
  return ast::print(*cron);
}

}  // namespace sched
