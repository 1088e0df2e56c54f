#include "sched/job/edit.hpp"

#include <algorithm>
#include <utility>

#include "moved_runs.hpp"
#include "relative_words.hpp"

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

std::vector<Occurrence> listed(std::optional<Occurrence> run) {
  return run ? std::vector{*run} : std::vector<Occurrence>{};
}

}  // namespace

bool is_made_early(const Timeline& timeline, Instant now, Instant last_due) {
  return last_due > now && last_due - now <= limits::longest_move && timeline.schedule()->moves_runs() &&
         timeline.occurs(last_due);
}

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

Edit::Effect Edit::apply(JobProgress& progress, Instant at) const {
  if (kind_ == Kind::respelled) return {};
  const bool once = runs_once(*after_.schedule);
  if (kind_ == Kind::context && once) return {listed(move_single_day(progress, at))};

  // An earlier edit may have put the last due time ahead, for a run that this one does away with.
  if (kind_ == Kind::reworded && before_.schedule && progress.last_due > at) {
    const bool early =
        before_.jitter == Duration{} && is_made_early(before_.timeline(job_, progress.start), at, progress.last_due);
    if (runs_once(*before_.schedule) || (early && !only_moves_runs())) progress.last_due = at;
  }
  progress.last_due = std::max(progress.last_due, at);
  if (once) {
    progress.start = progress.last_due;
    progress.used.clear();
    return {};
  }
  if (kind_ == Kind::reworded) progress.used = usage_after_edit(std::move(progress.used), *after_.schedule);
  if (!before_.schedule) return {};
  const auto words = new_relative_words(*before_.schedule, *after_.schedule, progress.start, at);
  if (words && words->may_move_start && !has_delayed_run(progress)) {
    progress.start = at;
    return {};
  }
  Effect effect{.stale_words = words ? words->first : ""};
  if (!before_.schedule->has_fixed_due_times() || !after_.schedule->has_fixed_due_times()) return effect;
  effect.owed = only_moves_runs() ? follow_moves(before_.timeline(job_, progress.start),
                                                 after_.timeline(job_, progress.start), progress, at)
                                  : listed(follow_jitter(progress));
  return effect;
}

/// Whether the time of an occurrence has come but for its jitter.
bool Edit::has_delayed_run(const JobProgress& progress) const {
  const auto time = undelayed_before(before_, job_, progress, progress.last_due);
  const auto run = time ? before_.timeline(job_, progress.start).next_after(*time - tick) : std::nullopt;
  return run && run->at > progress.last_due;
}

/// Whether it changes nothing but forbidden days, which move the schedule's runs.
bool Edit::only_moves_runs() const {
  return after_.schedule->moves_runs() && before_.jitter == after_.jitter &&
         after_.schedule->without_exceptions()->fingerprint() == before_.schedule->without_exceptions()->fingerprint();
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
std::optional<Occurrence> Edit::follow_jitter(JobProgress& progress) const {
  const Instant at = progress.last_due;
  const Timeline old_runs = before_.timeline(job_, progress.start);
  const Timeline new_runs = after_.timeline(job_, progress.start);
  for (const Recurrence* side : {&before_, &after_}) {
    const auto time = undelayed_before(*side, job_, progress, at);
    if (!time || !old_runs.without_jitter().occurs(*time) || !new_runs.without_jitter().occurs(*time)) continue;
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
