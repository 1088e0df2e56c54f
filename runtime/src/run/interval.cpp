// The due times around a run's own. They come from the schedule alone, so a rerun or a backfill gets the same.
#include "sched/runtime/runner.hpp"

namespace sched::runtime {
namespace {

/// `N times` counts runs. The first and the last of them have an interval like any other.
std::shared_ptr<const Schedule> without_counts(const std::shared_ptr<const Schedule>& schedule) {
  std::vector<ResolvedRule> rules;
  bool counted = false;
  for (std::size_t index = 0; index < schedule->size(); ++index) {
    counted |= std::exchange(rules.emplace_back(schedule->rule(index)).times, {}).has_value();
  }
  return counted ? std::make_shared<const Schedule>(std::move(rules), schedule->zone()) : schedule;
}

/// As `next_after`, for an instant that may lie before the start. Only `previous_before` reaches there.
std::optional<Occurrence> occurrence_after(const Timeline& timeline, Instant due) {
  std::optional<Occurrence> next = timeline.next_after(due);
  // All that lies up to `low` is ruled out, and `next` is the first from `high` on.
  for (Instant low = due, high = timeline.start() + Duration{1}; high - low > Duration{1};) {
    const Instant middle = low + ((high - low) / 2);
    const auto found = timeline.previous_before(middle + Duration{1});
    if (found && found->at > due) {
      next = found;
      high = found->at;
    } else {
      low = middle;
    }
  }
  return next;
}

}  // namespace

std::pair<std::string, std::string> RunRequest::interval_texts() const {
  Recurrence recurrence = spec->recurrence();
  recurrence.schedule = without_counts(recurrence.schedule);
  const Anchors none;
  const Timeline timeline = recurrence.timeline(job, start, &none);
  const auto text = [this](const std::optional<Occurrence>& run) {
    return run ? spec->schedule->zone(run->rule).iso(run->at) : "";
  };
  return {text(timeline.previous_before(due)), text(occurrence_after(timeline, due))};
}

}  // namespace sched::runtime
