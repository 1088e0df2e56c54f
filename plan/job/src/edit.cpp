#include "sched/job/edit.hpp"

#include <algorithm>
#include <utility>

namespace sched {
namespace {

constexpr Duration tick{1};

/// The last occurrence that is not yet delayed and is no later than `at`, if its jitter can carry it past `at`.
std::optional<Instant> undelayed_before(const Recurrence& recurrence, std::string_view job, const JobProgress& progress,
                                        Instant at) {
  if (recurrence.jitter == Duration{}) return std::nullopt;
  const auto found = Timeline(recurrence.schedule_of(job), progress.start).latest(at - recurrence.jitter, at, 1);
  return found.empty() ? std::nullopt : std::optional{found.front().at};
}

}  // namespace

bool runs_once(const Schedule& schedule) {
  for (std::size_t rule = 0; rule < schedule.size(); ++rule) {
    if (!schedule.is_single_day(rule)) return false;
  }
  return true;
}

Edit::Edit(std::string_view job, Recurrence before, Recurrence after)
    : job_(job), before_(std::move(before)), after_(std::move(after)) {
  if (!before_.schedule) return;
  if (before_.jitter == after_.jitter && before_.seed == after_.seed &&
      before_.schedule->fingerprint() == after_.schedule->fingerprint()) {
    kind_ = Kind::respelled;
  } else if (before_.schedule->own_fingerprint() == after_.schedule->own_fingerprint()) {
    kind_ = Kind::context;
  }
}

std::optional<Occurrence> Edit::apply(JobProgress& progress, Instant at) const {
  if (kind_ == Kind::respelled) return std::nullopt;
  const bool once = runs_once(*after_.schedule);
  if (kind_ == Kind::context) return once ? move_single_day(progress, at) : follow_jitter(progress, at);

  // `move_single_day` may have put the last due time ahead.
  if (before_.schedule && runs_once(*before_.schedule)) progress.last_due = at;
  progress.used = usage_after_edit(std::move(progress.used), *after_.schedule);
  if (!once) return follow_jitter(progress, at);
  progress.start = progress.last_due = std::max(progress.last_due, at);
  progress.used.clear();
  return std::nullopt;
}

/// What has finished stays finished, and what has not is not lost.
std::optional<Occurrence> Edit::move_single_day(JobProgress& progress, Instant at) const {
  const Timeline moved = after_.timeline(job_, progress.start);
  progress.last_due = std::max(progress.last_due, at);
  const bool finished = !before_.timeline(job_, progress.start).next_after(progress.last_due, progress.used);
  if (!finished && moved.next_after(progress.last_due, progress.used)) return std::nullopt;
  std::optional<Occurrence> last;
  for (const Occurrence& run : moved.after(progress.start, progress.used)) last = run;
  if (last) progress.last_due = std::max(progress.last_due, last->at);
  return finished ? std::nullopt : last;
}

/// An occurrence whose time has come but for its jitter is made once, whether the edit delays it more or less.
std::optional<Occurrence> Edit::follow_jitter(JobProgress& progress, Instant at) const {
  at = progress.last_due = std::max(progress.last_due, at);
  if (!before_.schedule || !before_.schedule->has_fixed_due_times() || !after_.schedule->has_fixed_due_times())
    return std::nullopt;
  const Timeline old_runs = before_.timeline(job_, progress.start);
  const Timeline new_runs = after_.timeline(job_, progress.start);
  const auto occurs = [&](const Recurrence& recurrence, Instant time) {
    const auto next = Timeline(recurrence.schedule_of(job_), progress.start).next_after(time - tick);
    return next && next->at == time;
  };
  for (const Recurrence* side : {&before_, &after_}) {
    const auto time = undelayed_before(*side, job_, progress, at);
    if (!time || !occurs(before_, *time) || !occurs(after_, *time)) continue;
    // Jitter stops short of the next occurrence, so the first run from that time on is its own.
    const auto old_run = old_runs.next_after(*time - tick);
    const auto new_run = new_runs.next_after(*time - tick, progress.used);
    if (!new_run) continue;
    const bool made = !old_run || old_run->at <= at;
    if (made) progress.last_due = std::max(at, new_run->at);
    if (!made && new_run->at <= at) return new_run;
  }
  return std::nullopt;
}

std::optional<std::uint32_t> Edit::successor(std::uint32_t rule) const {
  if (kind_ != Kind::reworded) return rule;
  if (!before_.schedule || runs_once(*before_.schedule) || runs_once(*after_.schedule)) return std::nullopt;
  for (std::uint32_t other = 0; other < after_.schedule->size(); ++other) {
    if (same_preset(after_.schedule->preset(other), before_.schedule->preset(rule))) return other;
  }
  return after_.schedule->size() == before_.schedule->size() ? std::optional{rule} : std::nullopt;
}

}  // namespace sched
