// Puts a guessed RRULE between a schedule's first and last runs, and has the evaluator confirm it.
#include <algorithm>
#include <utility>

#include "fitting.hpp"
#include "sched/ast/limits.hpp"
#include "sched/explain/explain.hpp"

namespace sched {
namespace explaining {
namespace {

/// Past these, a list of dates is no help.
constexpr std::size_t most_listed_dates = 32;
constexpr std::size_t most_written_rules = 32;
/// The last that has a year of four digits.
constexpr Instant last_second = std::chrono::sys_days{std::chrono::year{limits::last_year + 1} / 1 / 1} - one_second;

ast::SeriesTime floating(Instant at, const Zone& zone) {
  return {std::chrono::floor<std::chrono::seconds>(zone.wall_time(at))};
}
ast::SeriesTime in_utc(Instant at) { return {floating(at, {}).wall, false, "UTC"}; }

/// The text of a series whose times with no zone are in `zone`. They stay floating if it has no IANA name.
std::string series_text(ast::Series series, const Zone& zone) {
  const std::string& name = zone.name();
  const bool has_tzid =
      name != "localtime" && !name.starts_with('/') &&
      name.find_first_of(name.find('/') == std::string::npos ? "0123456789" : ",") == std::string::npos;
  const auto place = [&](ast::SeriesTime& time) {
    if (has_tzid && time.zone.empty() && !time.is_date) time.zone = name;
  };
  if (series.start) place(*series.start);
  std::ranges::for_each(series.added, place);
  std::ranges::for_each(series.excluded, place);
  for (ast::RRule& rule : series.rules) {
    if (!rule.until || !series.start || series.start->is_date) continue;
    // RFC 5545 wants a time in UNTIL if DTSTART has one: in UTC if that has a zone, and else with none.
    const Instant end = std::min(last_instant(*rule.until, zone), last_second);
    rule.until = has_tzid ? in_utc(end) : floating(end, zone);
  }
  return ast::print(series);
}

bool comes_to_end(const ResolvedRule& rule) {
  if (rule.has_end() || rule.cadence() == Cadence::once) return true;
  if (const ast::Series* series = rule.series()) return series->has_end();
  return rule.cron() != nullptr && !rule.cron()->years.empty();
}

/// The last year in which a block names a day, unless it names anything but dates of the calendar.
std::optional<std::chrono::year> last_named_year(const ResolvedSet& set) {
  std::chrono::year last{limits::first_year};
  const auto year_of = [](const ast::Date& date) {
    const auto* fixed = std::get_if<ast::CalendarDate>(&date);
    return fixed != nullptr ? fixed->year : std::nullopt;
  };
  for (const Term& term : set.terms) {
    std::optional<std::chrono::year> year;
    if (const auto* single = std::get_if<ast::SingleDate>(&term.value)) year = year_of(single->date);
    if (const auto* range = std::get_if<ast::DateRange>(&term.value)) year = year_of(range->last);
    if (const auto* name = std::get_if<SetReference>(&term.value); name != nullptr && name->target->set.size < 1000)
      year = last_named_year(name->target->set);
    if (!year) return {};
    last = std::max(last, *year);
  }
  return last;
}

class RRuleWriter {
 public:
  RRuleWriter(Timeline timeline, Instant first) : real_{std::move(timeline)}, first_{first} {
    if (const auto last =
            std::ranges::all_of(rules_, comes_to_end) ? real_.previous_before(Instant::max()) : std::nullopt)
      last_ = last->at;
    end_ = std::min(first_ + std::chrono::years{watched_years}, last_.value_or(Instant::max()));
  }

  [[nodiscard]] std::optional<std::string> text() const {
    if (first_.time_since_epoch() % one_second != Duration{}) return {};
    if (const auto series = last_ == first_ ? std::nullopt : repeated()) {
      if (auto found = confirmed(*series, zone_)) return found;
      // Runs that keep their spacing as the clocks change do so in UTC.
      const bool ticks = !series->rules.empty() && series->rules.front().frequency < ast::Frequency::daily;
      if (auto found = ticks ? confirmed(*series, Zone{}) : std::nullopt) return found;
    }
    return last_ ? listed_runs() : std::nullopt;
  }

 private:
  /// Without its DTSTART and its end.
  [[nodiscard]] std::optional<ast::Series> repeated() const {
    std::vector<ResolvedRule> endless = rules_;
    if (!std::ranges::all_of(endless, [this](ResolvedRule& rule) { return strip(rule); })) return {};
    if (const ResolvedRule& only = endless.front();
        endless.size() == 1 && only.series() != nullptr && only.forbidden.empty()) {
      ast::Series series = *only.series();
      const auto anchor = resolve(only.anchor(), zone_, real_.start());
      if (!series.start && !anchor) return {};
      const ast::SeriesTime start = series.start ? *series.start : floating(*anchor, zone_);
      // Its first run keeps the times that DTSTART gave, unless that is an RDATE or DTSTART is a date.
      for (ast::RRule& rule : series.rules) {
        const ast::RRule written = std::exchange(rule, with_defaults(rule, start));
        if (!series.added.empty() || start.is_date) continue;
        for (const auto part : {&ast::RRule::hours, &ast::RRule::minutes, &ast::RRule::seconds})
          rule.*part = written.*part;
      }
      return series;
    }
    auto rule = guess_rrule(endless, real_.start(), first_);
    if (!rule) return {};
    return ast::Series{.rules = {*std::move(rule)}};
  }

  /// Takes away its end, and the dates that EXDATE can stand for. False if it could stray after the watched years.
  [[nodiscard]] bool strip(ResolvedRule& rule) const {
    const bool all_watched = last_ == end_;
    if (rule.cadence() == Cadence::once || rule.zone.name() != zone_.name()) return false;
    if (rules_.size() > 1) {
      const auto run = timeline_of({rule}, real_.start()).next_after(real_.start());
      if (rule.times || (comes_to_end(rule) && !all_watched) || (run && run->at > end_)) return false;
    }
    rule.until.reset();
    rule.lasting.reset();
    rule.times.reset();
    if (auto* cron = std::get_if<ast::Cron>(&rule.head); cron != nullptr && !cron->years.empty()) {
      if (!all_watched && (cron->years.size() > 1 || cron->years.begin()->step > 1)) return false;
      cron->years.clear();
    }
    if (auto* series = std::get_if<ast::Series>(&rule.head); series != nullptr && !series->rules.empty()) {
      series->rules.front().count.reset();
      series->rules.front().until.reset();
    }
    const std::chrono::year end_year = std::chrono::year_month_day{day_of(as_wall(end_))}.year();
    std::erase_if(rule.forbidden, [&](const ResolvedSet& set) {
      if (all_watched) return rule.series() != nullptr || !is_regular(set);
      const auto year = last_named_year(set);
      return year && *year < end_year;
    });
    return has_regular_days(rule);
  }

  [[nodiscard]] std::optional<std::string> confirmed(ast::Series series, const Zone& zone) const {
    series.start = floating(first_, zone);
    if (last_ && !series.rules.empty()) series.rules.front().until = in_utc(*last_);
    if (!add_exclusions(series, zone)) return {};
    const ResolvedRule written{.head = series, .zone = zone};
    if (!agrees(written)) return {};
    if (const ResolvedRule& only = rules_.front(); rules_.size() == 1 && !series.rules.empty() && last_ == end_ &&
                                                   (only.times || only.series() != nullptr) &&
                                                   series.excluded.empty() && series.added.empty()) {
      // COUNT counts wall times, two of which can be one run.
      ast::Series counted_series = series;
      const std::uint64_t count = std::min<std::uint64_t>(real_.count(real_.start(), end_), ast::most_rrule_periods);
      counted_series.rules.front().until.reset();
      counted_series.rules.front().count = {static_cast<std::uint32_t>(count)};
      const auto last =
          timeline_of({{.head = counted_series, .zone = zone}}, real_.start()).previous_before(Instant::max());
      if (last && last->at == last_) series = std::move(counted_series);
    }
    return series_text(std::move(series), zone);
  }

  /// Adds the runs of `series` that the schedule forbids. False if they are too many.
  [[nodiscard]] bool add_exclusions(ast::Series& series, const Zone& zone) const {
    if (std::ranges::all_of(rules_, [](const ResolvedRule& rule) { return rule.forbidden.empty(); })) return true;
    const Timeline written = timeline_of({{.head = series, .zone = zone}}, real_.start());
    const auto surplus = [&](Instant after, Instant until) {
      return written.count(after, until) > real_.count(after, until);
    };
    for (Instant after = real_.start(); after < end_;) {
      const Instant until = std::min(end_, after + 32 * one_day);
      if (!surplus(after, until)) {
        after = until;
        continue;
      }
      // Halves the stretch down to the first of them.
      for (Instant high = until; high - after > Duration{1};) {
        const Instant middle = after + (high - after) / 2;
        (surplus(after, middle) ? high : after) = middle;
      }
      after += Duration{1};
      if (series.excluded.size() >= most_listed_dates) return false;
      series.excluded.push_back(floating(after, zone));
    }
    return true;
  }

  [[nodiscard]] bool agrees(const ResolvedRule& rule) const {
    const Timeline written = timeline_of({rule}, real_.start());
    // Days that were fitted as they are need no second look.
    const auto is_plain = [](const ResolvedRule& one) { return one.forbidden.empty() && one.step().count == 1; };
    const Instant walked_to = std::ranges::all_of(rules_, is_plain) ? std::min(end_, first_ + 400 * one_day) : end_;
    for (Instant after = real_.start(); after < walked_to;) {
      const auto ours = real_.next_after(after);
      const auto theirs = written.next_after(after);
      if (!ours || !theirs || ours->at != theirs->at) return false;
      after =
          std::max(ours->at, just_before(begin_of(day_of(zone_.wall_time(ours->at)) + std::chrono::days{1}, zone_)));
    }
    if (real_.count(real_.start(), end_) != written.count(real_.start(), end_)) return false;

    // A union is slow to count, so where all days are alike it is asked only of the first two with runs, and of the
    // changes of clocks.
    std::vector<ResolvedRule> rules = rules_;
    rules.push_back(rule);
    const Timeline both = timeline_of(std::move(rules), real_.start());
    const auto is_same = [&](Instant after, Instant until) {
      return are_equal(real_, written, both, after, std::min(until, end_));
    };
    const SetTraits traits = rules_.front().allows() | rules_.front().forbids();
    if (rules_.size() > 1 || traits.has(trait::timed_groups | trait::overnight)) return is_same(real_.start(), end_);
    for (Instant change = zone_.interval_at(first_).end; change < end_; change = zone_.interval_at(change).end) {
      if (!is_same(change - 2 * one_hour, change + 2 * one_hour)) return false;
    }
    const auto second = real_.next_after(first_ + one_day);
    return is_same(real_.start(), (second ? second->at : first_) + one_day);
  }

  [[nodiscard]] std::optional<std::string> listed_runs() const {
    const bool is_second_pass = zone_.resolve(zone_.wall_time(first_)).first != first_;
    const Zone zone = is_second_pass ? Zone{} : zone_;
    ast::Series series{floating(first_, zone), {{.count = ast::Clause<std::uint32_t>{1}}}};
    for (const Occurrence& run : real_.after(real_.start())) {
      if (series.added.size() == most_listed_dates || run.at.time_since_epoch() % one_second != Duration{}) return {};
      if (run.at != first_) series.added.push_back(in_utc(run.at));
    }
    return series_text(std::move(series), zone);
  }

  Timeline real_;
  Zone zone_ = real_.rule(0).zone;
  std::vector<ResolvedRule> rules_ = real_.schedule()->rules();
  Instant first_;
  std::optional<Instant> last_;
  Instant end_;  ///< Of what is compared.
};

}  // namespace
}  // namespace explaining

std::optional<std::string> rrule_equivalent(const Timeline& timeline) {
  const std::size_t size = timeline.schedule()->size();
  const ResolvedRule& rule = timeline.rule(0);
  if (size == 1 && rule.series() != nullptr && rule.series()->start && rule.is_bare())
    return explaining::series_text(*rule.series(), rule.zone);
  if (size > explaining::most_written_rules || !timeline.schedule()->has_fixed_due_times()) return {};
  Timeline unjittered = timeline.without_jitter();
  const auto first = unjittered.next_after(timeline.start());
  return first ? explaining::RRuleWriter{std::move(unjittered), first->at}.text() : std::nullopt;
}

}  // namespace sched
