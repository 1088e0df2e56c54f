#include "zone/zone_table.hpp"

#include <utility>

#include "sets/dates.hpp"

namespace sched::evaluation {

ZoneTable::ZoneTable(std::string name, const ZoneHistory& history)
    : name_(std::move(name)), transitions_(2, {long_ago, history.first.offset, history.first.name}) {
  for (const Transition& transition : history.transitions) add(transition);
  if (history.rule) {
    const Instant from = history.transitions.empty() ? long_ago : history.transitions.back().at;
    if (history.rule->daylight) {
      add_cycle(*history.rule, from);
    } else {
      add({from, history.rule->offset, history.rule->name});
    }
  }

  const Instant last = transitions_.back().at;
  transitions_.push_back({far_off, {}});
  std::uint32_t current = 1;
  Instant bucket = min_instant;
  do {
    while (bucket >= transitions_[current + 1].at) ++current;
    buckets_.push_back(current);
    bucket += Duration{std::int64_t{1} << bucket_bits};
  } while (bucket <= last);
  last_bucket_ = std::ssize(buckets_) - 1;
  if (cycle_end_ == Instant::max()) last_era_ = era_at(last);
}

/// One that is no later than the last replaces it, and one that changes nothing is dropped.
void ZoneTable::add(Transition transition) {
  if (transition.at <= min_instant) {
    transitions_[0] = transitions_[1] = {long_ago, transition.offset, transition.name};
    return;
  }
  while (transition.at <= transitions_.back().at) transitions_.pop_back();
  if (transition.offset != transitions_.back().offset || transition.name != transitions_.back().name)
    transitions_.push_back(transition);
}

void ZoneTable::add_cycle(const PosixRule& rule, Instant from) {
  const PosixRule::Daylight& daylight = *rule.daylight;
  const int first_year = Month::of(day_of(to_wall(std::max(from, min_instant), {}))).year;
  // The margins keep the years that repeat clear of the file's own transitions and of the table's end.
  const int end_year = first_year + 3 + cycle_years;
  const Instant end = to_instant(midnight_of(first_day_of(end_year)), {});
  transitions_.reserve(transitions_.size() + std::size_t{2} * (cycle_years + 8));
  for (int year = first_year - 1; year <= end_year + 2; ++year) {
    const auto wall = [year](const YearlyChange& change) {
      return midnight_of(day_in(year, change.date)) + change.time;
    };
    Transition first{to_instant(wall(daylight.begins), rule.offset), daylight.offset, daylight.name};
    Transition second{to_instant(wall(daylight.ends), daylight.offset), rule.offset, rule.name};
    if (second.at < first.at) std::swap(first, second);
    for (const Transition& transition : {first, second}) {
      const bool governed = transition.at > from;
      if (governed && transition.at < end + std::chrono::days{500}) add(transition);
    }
  }
  // Daylight saving all year round leaves nothing to repeat.
  if (transitions_.back().at > end) cycle_end_ = end;
}

}  // namespace sched::evaluation
