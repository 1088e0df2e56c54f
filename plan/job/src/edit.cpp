#include "sched/job/edit.hpp"

#include <algorithm>
#include <utility>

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

bool occurs(const Timeline& timeline, Instant at) {
  const auto next = timeline.next_after(at - tick);
  return next && next->at == at;
}

std::optional<Occurrence> last_up_to(const Timeline& timeline, Instant at, const Usage& used) {
  const auto found = timeline.latest(timeline.start(), at, 1, used);
  return found.empty() ? std::nullopt : std::optional{found.front()};
}

std::optional<Occurrence> nearest(const Timeline& timeline, Instant at) {
  const auto earlier = timeline.previous_before(at + tick);
  const auto later = timeline.next_after(at);
  return !earlier || (later && later->at - at < at - earlier->at) ? later : earlier;
}

}  // namespace

bool is_made_early(const Timeline& timeline, Instant now, Instant last_due) {
  if (last_due <= now || !timeline.schedule()->moves_runs()) return false;
  const auto next = timeline.next_after(now);
  return next && next->at == last_due;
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

std::optional<Occurrence> Edit::apply(JobProgress& progress, Instant at) const {
  if (kind_ == Kind::respelled) return std::nullopt;
  const bool once = runs_once(*after_.schedule);
  if (kind_ == Kind::context && once) return move_single_day(progress, at);

  // An earlier edit may have put the last due time ahead.
  const bool made_early = before_.schedule && progress.last_due > at &&
                          is_made_early(before_.timeline(job_, progress.start), at, progress.last_due);
  if (made_early || (before_.schedule && runs_once(*before_.schedule))) progress.last_due = at;
  at = progress.last_due = std::max(progress.last_due, at);
  if (once) {
    progress.start = at;
    progress.used.clear();
    return std::nullopt;
  }
  if (kind_ == Kind::reworded) progress.used = usage_after_edit(std::move(progress.used), *after_.schedule);
  if (new_words(progress.start, at).alone) move_start(progress, at);
  if (!before_.schedule || !before_.schedule->has_fixed_due_times() || !after_.schedule->has_fixed_due_times())
    return std::nullopt;
  const auto owed = follow_jitter(progress, at);
  return owed ? owed : follow_move(progress, at, made_early);
}

Edit::NewWords Edit::new_words(Instant start, Instant at) const {
  if (!before_.schedule) return {};
  std::set<std::string> words = relative_words(*after_.schedule, start, at);
  std::size_t kept = 0;
  if (!words.empty()) {
    for (const std::string& old : relative_words(*before_.schedule, start, at)) kept += words.erase(old);
  }
  if (words.empty()) return {};
  const bool keeps_phase = takes_phase_from_start(*before_.schedule) && takes_phase_from_start(*after_.schedule);
  return {*words.begin(), kept == 0 && !keeps_phase};
}

std::string Edit::stale_words(Instant start, Instant at) const {
  NewWords words = kind_ == Kind::respelled || runs_once(*after_.schedule) ? NewWords{} : new_words(start, at);
  return words.alone ? "" : std::move(words.first);
}

void Edit::move_start(JobProgress& progress, Instant at) const {
  // An occurrence that its jitter still holds back stays after the start.
  progress.start = undelayed_before(before_, job_, progress, at).value_or(at + tick) - tick;
  // A rule with a dated `from` counts what came before the start as spent.
  for (std::size_t slot = 0; const ResolvedRule& rule : after_.schedule->rules()) {
    if (!rule.times) continue;
    if (rule.from && rule.from->date && slot < progress.used.size()) progress.used[slot] = 0;
    ++slot;
  }
}

/// An occurrence that a change of the forbidden days moves across the time of the edit is made once.
std::optional<Occurrence> Edit::follow_move(JobProgress& progress, Instant at, bool made_early) const {
  if (!after_.schedule->moves_runs()) return std::nullopt;
  const Timeline old_runs = before_.timeline(job_, progress.start);
  const Timeline new_runs = after_.timeline(job_, progress.start);
  const auto are_one = [&](std::optional<Occurrence> old_run, std::optional<Occurrence> new_run) {
    if (!old_run || !new_run) return false;
    if (old_run->at == new_run->at) return true;
    if (occurs(new_runs, old_run->at) || occurs(old_runs, new_run->at)) return false;
    const Timeline unmoved{after_.schedule->without_exceptions(), progress.start};
    return unmoved.schedule()->fingerprint() == before_.schedule->without_exceptions()->fingerprint() &&
           nearest(unmoved, old_run->at) == nearest(unmoved, new_run->at);
  };
  const auto was_next = old_runs.next_after(at);
  const auto next = new_runs.next_after(at, progress.used);
  if (are_one(made_early ? was_next : last_up_to(old_runs, at, {}), next)) progress.last_due = next->at;
  const auto passed = last_up_to(new_runs, at, progress.used);
  return !made_early && are_one(was_next, passed) ? passed : std::nullopt;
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
  const Timeline old_runs = before_.timeline(job_, progress.start);
  const Timeline new_runs = after_.timeline(job_, progress.start);
  for (const Recurrence* side : {&before_, &after_}) {
    const auto time = undelayed_before(*side, job_, progress, at);
    if (!time || !occurs(old_runs.without_jitter(), *time) || !occurs(new_runs.without_jitter(), *time)) continue;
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
