// A calendar event is the product of its fields, so the only one that can fit a schedule has the values of its runs.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "fitting.hpp"
#include "sched/explain/explain.hpp"

namespace sched {
namespace explaining {
namespace {

/// Each rule makes the comparison slower.
constexpr std::size_t most_compared_rules = 32;
constexpr Instant systemd_end = std::chrono::sys_days{std::chrono::year{ast::last_foreign_year + 1} / 1 / 1};

/// systemd counts back 28 days at most, and 3 fewer for each further member of a list.
bool can_count_back(std::uint32_t days_before_last) {
  return highest(days_before_last) + 1 + 3 * (std::popcount(days_before_last) - 1) <= 28 ||
         (count_ranges(days_before_last) == 1 && highest(days_before_last) < 25);
}

/// The first run of each `unit` from `begin` to just before `end`.
std::vector<Instant> firsts_of(const Timeline& timeline, Instant begin, Instant end, Duration unit) {
  std::vector<Instant> firsts;
  for (auto run = timeline.next_after(just_before(begin)); run && run->at < end;
       run = timeline.next_after(just_before(run->at + unit - (run->at - begin) % unit))) {
    firsts.push_back(run->at);
  }
  return firsts;
}

/// Guesses the event for a timeline whose instants, read in UTC, are the wall times wanted.
class EventGuesser {
 public:
  /// With `by_year`, the event may name years.
  EventGuesser(const Timeline& walls, Instant end, bool by_year) : walls_{walls}, end_{end}, by_year_{by_year} {}

  /// One that has as many runs before the end.
  std::optional<ResolvedRule> guess() {
    const WatchedDays days = watch_days(walls_, Zone{}, walls_.start(), end_);
    if (days.all.empty()) return {};
    fields_ = days.fields;
    fields_.weekday.starred = true;
    // The start may cut the first day short.
    take_times(std::span{days.all}.first(std::min<std::size_t>(days.all.size(), 2)));
    if (by_year_) take_years(days.all);
    runs_ = walls_.count(walls_.start(), just_before(end_));
    ast::Cron from_end = fields_;
    from_end.day.values = 0;
    fields_.days_before_last = 0;
    if (!fits(fields_) && !(can_count_back(from_end.days_before_last) && take(from_end))) return {};
    widen();
    return rule_of(fields_);
  }

 private:
  void take_years(std::span<const std::chrono::local_days> days) {
    std::vector<int> years;
    for (const std::chrono::local_days day : days) {
      const int year{std::chrono::year_month_day{day}.year()};
      if (years.empty() || years.back() != year) years.push_back(year);
    }
    fields_.years = ast::year_ranges(years);
  }

  /// A day may have millions of runs, so it looks within one minute alone.
  void take_times(std::span<const std::chrono::local_days> days) {
    Instant minute;
    for (const std::chrono::local_days day : days) {
      for (const Instant at : firsts_of(walls_, as_utc(day), as_utc(day) + one_day, one_minute)) {
        minute = std::chrono::floor<std::chrono::minutes>(at);
        fields_.hour.values |= bit((at - as_utc(day)) / one_hour);
        fields_.minute.values |= bit((at - as_utc(day)) / one_minute % 60);
      }
    }
    std::vector<int> offsets;
    fields_.second = {};
    for (const Instant at : firsts_of(walls_, minute, minute + one_minute, Duration{1})) {
      offsets.push_back(static_cast<int>((at - minute).count()));
      fields_.second.values |= bit(offsets.back() / 1000);
    }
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
                .home = ast::Notation::systemd, .passes = ast::Passes::first, .milliseconds = milliseconds_}};
  }
  [[nodiscard]] bool fits(const ast::Cron& fields) const {
    return timeline_of({rule_of(fields)}, walls_.start()).count(walls_.start(), just_before(end_)) == runs_;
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
  ast::Cron fields_;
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

bool has_systemd_zone(const ResolvedRule& rule) { return !rule.own_zone || !systemd_name(rule.zone).empty(); }

std::string event_text(const ResolvedRule& event) {
  return spaced(ast::print_oncalendar(*event.cron(), event.foreign->milliseconds), systemd_name(event.zone));
}

class EventFitter {
 public:
  EventFitter(std::vector<ResolvedRule> rules, Instant start, bool recurs)
      : rules_{std::move(rules)}, real_{timeline_of(rules_, start)}, recurs_{recurs} {}

  /// In the rules' own zone if it can. What runs on both passes of a repeated hour may still have a form in UTC.
  [[nodiscard]] std::optional<std::string> fit() const {
    const Zone& zone = rules_.front().zone;
    if (zone.name() != "UTC" && has_systemd_zone(rules_.front())) {
      if (auto text = fit_in(zone, on_wall_clock(rules_, real_.start()))) return text;
    }
    return fit_in(Zone{}, real_);
  }

 private:
  [[nodiscard]] std::optional<std::string> fit_in(const Zone& zone, const Timeline& walls) const {
    const auto first = walls.next_after(walls.start());
    if (!first || first->at >= systemd_end) return {};
    const Instant end = recurs_ ? std::min(first->at + watched_length, systemd_end) : systemd_end;
    // Most schedules that have no such form show it soon.
    if (!EventGuesser{walls, std::min(first->at + 400 * one_day, end), true}.guess()) return {};
    std::optional<ResolvedRule> event = EventGuesser{walls, end, !recurs_}.guess();
    if (!event) return {};
    event->zone = zone;
    if (!has_same_runs(*event, first->at, just_before(zone.resolve(as_wall(end)).first))) return {};
    return event_text(*event);
  }

  [[nodiscard]] bool has_same_runs(const ResolvedRule& event, Instant first, Instant until) const {
    const Instant start = real_.start();
    const Timeline written = timeline_of({event}, start);
    if (event.milliseconds() != nullptr) {
      // A union with fractions is slow to count. Times that are the same each week need only one.
      const SetTraits traits = rules_[0].allows() | rules_[0].forbids();
      if (rules_.size() > 1 || traits.has(trait::timed_groups) || event.milliseconds()->runs.size() > 60) return false;
      if (written.count(start, until) != real_.count(start, until)) return false;
      until = std::min(until, first + 9 * one_day);
    }
    std::vector<ResolvedRule> both = rules_;
    both.push_back(event);
    return are_equal(real_, written, timeline_of(std::move(both), start), start, until);
  }

  std::vector<ResolvedRule> rules_;
  Timeline real_;
  bool recurs_;
};

}  // namespace
}  // namespace explaining

std::optional<std::string> oncalendar_equivalent(const Timeline& timeline) {
  using namespace explaining;
  if (!timeline.schedule()->has_fixed_due_times()) return {};
  std::vector<ResolvedRule> rules = timeline.schedule()->rules();
  bool recurs = true;
  for (const ResolvedRule& rule : rules) {
    if (rule.times || rule.starts_now() || std::holds_alternative<ast::In>(rule.head)) return {};
    recurs = recurs && !rule.from && recurs_with_calendar(timeline, rule);
  }
  if (const ResolvedRule& only = rules[0];
      rules.size() == 1 && only.is_from(ast::Notation::systemd) && only.is_bare()) {
    if (has_systemd_zone(only) && can_count_back(only.cron()->days_before_last)) return event_text(only);
  }
  // Cron's fields lose their stars as they merge, and with them what they do when the clocks change.
  if (!timeline.schedule()->has_cadence(Cadence::cron)) rules = merged(std::move(rules));
  if (rules.size() > most_compared_rules) return {};
  return EventFitter{std::move(rules), timeline.start(), recurs}.fit();
}

}  // namespace sched
