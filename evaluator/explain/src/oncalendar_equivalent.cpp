// A calendar event is the product of its fields, so the only one that can fit a schedule has the values of its runs.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "field_values.hpp"
#include "fitting.hpp"
#include "sched/explain/explain.hpp"

namespace sched {
namespace explaining {
namespace {

/// Each rule makes the comparison slower.
constexpr std::size_t most_compared_rules = 32;
constexpr Instant systemd_end = std::chrono::sys_days{std::chrono::year{ast::last_foreign_year + 1} / 1 / 1};

Timeline as_zoned(std::vector<ResolvedRule> rules, Instant start) {
  const Zone zone = rules.front().zone;
  return {std::make_shared<const Schedule>(std::move(rules), zone), start};
}

/// systemd counts back 28 days at most, and 3 fewer for each further member of a list.
bool can_count_back(std::uint32_t days_before_last) {
  return highest(days_before_last) + 1 + 3 * (std::popcount(days_before_last) - 1) <= 28 ||
         (ranges_of(days_before_last).size() == 1 && highest(days_before_last) < 25);
}

/// Guesses the event for a timeline whose instants, read in UTC, are the wall times wanted.
class EventGuesser {
 public:
  /// With `by_year`, the event may name years.
  EventGuesser(const Timeline& walls, Instant end, bool by_year) : walls_{walls}, end_{end}, by_year_{by_year} {}

  /// One that has as many runs before the end.
  std::optional<ResolvedRule> guess() {
    watch_days();
    if (years_.empty()) return {};
    watch_times();
    runs_ = walls_.count(walls_.start(), just_before(end_));
    if (by_year_) fields_.years = ast::year_ranges(years_);
    ast::Cron from_end = fields_;
    from_end.day.values = 0;
    fields_.days_before_last = 0;
    if (!fits(fields_) && !(can_count_back(from_end.days_before_last) && take(from_end))) return {};
    widen();
    return rule_of(fields_);
  }

 private:
  void watch_days() {
    using namespace std::chrono;
    visit_firsts(walls_, walls_.start(), end_, [this](Instant at) {
      const sys_days day = floor<days>(at);
      const year_month_day date{day};
      if (years_.empty() || years_.back() != int{date.year()}) years_.push_back(int{date.year()});
      if (first_days_.size() < 2) first_days_.emplace_back(day);
      fields_.month.values |= std::uint64_t{1} << unsigned{date.month()};
      fields_.day.values |= std::uint64_t{1} << unsigned{date.day()};
      fields_.days_before_last |= 1U << ((date.year() / date.month() / last).day() - date.day()).count();
      fields_.weekday.values |= std::uint64_t{1} << weekday{day}.c_encoding();
      return true;
    });
  }

  /// The start may cut the first day short.
  void watch_times() {
    using namespace std::chrono;
    Instant minute;
    for (const Instant day : first_days_) {
      visit_firsts<minutes>(walls_, day, day + one_day, [&](Instant at) {
        minute = floor<minutes>(at);
        fields_.hour.values |= std::uint64_t{1} << (at - day) / one_hour;
        fields_.minute.values |= std::uint64_t{1} << (at - day) / one_minute % 60;
        return true;
      });
    }
    std::vector<int> offsets;
    visit_firsts<Duration>(walls_, minute, minute + one_minute, [&](Instant at) {
      offsets.push_back(static_cast<int>((at - minute).count()));
      fields_.second.values |= std::uint64_t{1} << offsets.back() / 1000;
      return true;
    });
    if (std::ranges::any_of(offsets, [](int offset) { return offset % 1000 != 0; }))
      milliseconds_ = ast::Progressions{offsets};
  }

  /// Puts `*` for each field that the others imply. One month or day stays, as it is plainer.
  void widen() {
    ast::Cron wider = fields_;
    wider.weekday = star(0, 6);
    take(wider);
    (wider = fields_).years.clear();
    if (by_year_) take(wider);
    (wider = fields_).month = star(1, 12);
    if (!std::has_single_bit(fields_.month.values)) take(wider);
    (wider = fields_).day = star(1, 31);
    wider.days_before_last = 0;
    if (!std::has_single_bit(fields_.day.values | fields_.days_before_last)) take(wider);
  }

  [[nodiscard]] ResolvedRule rule_of(const ast::Cron& fields) const {
    return {.head = fields,
            .foreign = ast::Foreign{
                .home = ast::Scheduler::systemd, .passes = ast::Passes::first, .milliseconds = milliseconds_}};
  }
  [[nodiscard]] bool fits(const ast::Cron& fields) const {
    return timeline_of({rule_of(fields)}, Zone{}, walls_.start()).count(walls_.start(), just_before(end_)) == runs_;
  }
  bool take(const ast::Cron& fields) {
    const bool good = fits(fields);
    if (good) fields_ = fields;
    return good;
  }

  const Timeline& walls_;
  Instant end_;
  bool by_year_;
  std::uint64_t runs_ = 0;
  std::vector<int> years_;
  std::vector<Instant> first_days_;
  ast::Cron fields_{.second = {}, .weekday = {.starred = true}};
  ast::Progressions milliseconds_;
};

/// Empty for a zone that systemd can only have as its own.
std::string systemd_name(const Zone& zone) {
  const std::string& name = zone.name();
  if (!name.starts_with("UTC+") && !name.starts_with("UTC-")) {
    const bool is_iana =
        name.find('/') != std::string::npos && name.find_first_of(",:.") == std::string::npos && name[0] != '/';
    return is_iana || name == "UTC" ? name : "";
  }
  const std::chrono::seconds offset = zone.interval_at(Instant{}).offset;
  const auto hours = offset / one_hour;
  return offset % one_hour == Duration{} && hours >= -12 && hours <= 14 ? fmt::format("Etc/GMT{:+}", -hours) : "";
}

class EventFitter {
 public:
  EventFitter(std::vector<ResolvedRule> rules, Instant start, bool recurs)
      : rules_{std::move(rules)}, real_{as_zoned(rules_, start)}, recurs_{recurs} {}

  /// In the rules' own zone if it can. What runs on both passes of a repeated hour may still have a form in UTC.
  [[nodiscard]] std::optional<std::string> fit() const {
    const Zone& zone = rules_.front().zone;
    const bool can_be_named = !systemd_name(zone).empty() || !rules_.front().own_zone;
    if (zone.name() != "UTC" && can_be_named) {
      if (auto text = fit_in(zone, timeline_of(rules_, Zone{}, as_utc(zone.wall_time(real_.start()))))) return text;
    }
    return fit_in(Zone{}, real_);
  }

 private:
  [[nodiscard]] std::optional<std::string> fit_in(const Zone& zone, const Timeline& walls) const {
    const auto first = walls.next_after(walls.start());
    if (!first || first->at >= systemd_end) return {};
    const Instant end =
        recurs_ ? std::min(first->at + static_cast<int>(watched_days) * one_day, systemd_end) : systemd_end;
    // Most schedules that have no such form show it soon.
    if (!EventGuesser{walls, std::min(first->at + 400 * one_day, end), true}.guess()) return {};
    std::optional<ResolvedRule> event = EventGuesser{walls, end, !recurs_}.guess();
    if (!event) return {};
    event->zone = zone;
    if (!has_same_runs(*event, first->at, just_before(zone.resolve(as_wall(end)).first))) return {};
    return spaced(ast::print_oncalendar(*event->cron(), event->foreign->milliseconds), systemd_name(zone));
  }

  [[nodiscard]] bool has_same_runs(const ResolvedRule& event, Instant first, Instant until) const {
    const Instant start = real_.start();
    const Timeline written = as_zoned({event}, start);
    if (event.milliseconds() != nullptr) {
      // A union with fractions is slow to count. Times that are the same each week need only one.
      const SetTraits traits = rules_[0].allows() | rules_[0].forbids();
      if (rules_.size() > 1 || traits.has(trait::timed_groups) || event.milliseconds()->runs.size() > 60) return false;
      if (written.count(start, until) != real_.count(start, until)) return false;
      until = std::min(until, first + 9 * one_day);
    }
    std::vector<ResolvedRule> both = rules_;
    both.push_back(event);
    return are_equal(real_, written, as_zoned(std::move(both), start), start, until);
  }

  std::vector<ResolvedRule> rules_;
  Timeline real_;
  bool recurs_;
};

}  // namespace
}  // namespace explaining

std::optional<std::string> oncalendar_equivalent(const Timeline& timeline) {
  using namespace explaining;
  const std::size_t size = timeline.schedule()->size();
  if (!timeline.schedule()->has_fixed_due_times()) return {};
  std::vector<ResolvedRule> rules;
  bool recurs = true;
  for (std::size_t i = 0; i < size; ++i) {
    const ResolvedRule& rule = rules.emplace_back(timeline.rule(i));
    if (rule.times || rule.starts_now() || std::holds_alternative<ast::In>(rule.head)) return {};
    recurs = recurs && !rule.from && recurs_with_calendar(timeline, i);
  }
  if (ast::Rule only = rules[0].spelled(); size == 1 && rules[0].is_from(ast::Scheduler::systemd)) {
    const std::string zone = systemd_name(rules[0].zone);
    const bool can_be_named = !zone.empty() || !only.zone;
    only.zone.reset();
    only.preset.clear();
    if (!only.has_clauses() && can_be_named && can_count_back(rules[0].cron()->days_before_last))
      return spaced(ast::print_oncalendar(*rules[0].cron(), only.foreign->milliseconds), zone);
  }
  // Cron's fields lose their stars as they merge, and with them what they do when the clocks change.
  if (!timeline.schedule()->has_cadence(Cadence::cron)) rules = merged(std::move(rules));
  if (rules.size() > most_compared_rules) return {};
  return EventFitter{std::move(rules), timeline.start(), recurs}.fit();
}

}  // namespace sched
