#include "sched/runtime/policy.hpp"

#include <algorithm>

namespace sched::runtime::policy {
namespace {

/// Counting costs a step a day.
constexpr Duration longest_counted = std::chrono::days{800};

/// The instants in (after, now] that run, before `on_time` is told from late.
std::vector<Occurrence> chosen(const Timeline& timeline, const Usage& used, std::optional<ast::Missed> missed,
                               Instant after, Instant now, Instant on_time_after) {
  if (missed == ast::Missed::all) return timeline.latest(after, now, longest_queue, used);
  if (missed == ast::Missed::once) return timeline.latest(after, now, 1, used);
  auto runs = timeline.latest(std::max(after, on_time_after), now, 1, used);
  if (missed) return runs;
  const auto one_off = timeline.latest_one_off(after, now, used);
  if (one_off && (runs.empty() || one_off->at < runs.front().at)) runs.insert(runs.begin(), *one_off);
  return runs;
}

}  // namespace

Admission admit(ast::Overlap overlap, Busy busy) {
  if (overlap == ast::Overlap::allow || busy.catching_up) {
    return busy.waiting <= longest_queue ? Admission::run : Admission::skip;
  }
  if (busy.going + busy.waiting == 0) return Admission::run;
  if (overlap == ast::Overlap::replace) return Admission::replace;
  return overlap == ast::Overlap::queue && busy.waiting == 0 ? Admission::run : Admission::skip;
}

std::optional<Stretch> stretch(const Timeline& timeline, const Usage& used, Instant after, Instant until, Cause cause) {
  const auto first = timeline.next_after(after, used);
  if (!first || first->at > until) return std::nullopt;
  const Instant last = timeline.latest(after, until, 1, used).front().at;
  const bool countable = last - first->at <= longest_counted;
  return Stretch{first->at, last, countable ? timeline.count(first->at - Duration{1}, last, used) : 0, cause};
}

std::vector<Stretch> catch_up(const Timeline& timeline, const Usage& used, std::optional<ast::Missed> missed,
                              Instant after, Instant now, Instant live_since) {
  const Instant on_time_after = std::max(live_since, now - tolerated_lateness - Duration{1});
  std::vector<Stretch> fates;
  const auto miss_until = [&](Instant until) {
    if (auto gap = stretch(timeline, used, after, until, Cause::late)) {
      if (gap->first <= live_since) gap->cause = Cause::down;
      fates.push_back(*gap);
    }
  };
  const auto runs = chosen(timeline, used, missed, after, now, on_time_after);
  for (const Occurrence& run : runs) {
    miss_until(run.at - Duration{1});
    const bool on_time = run.at > on_time_after && &run == &runs.back();
    fates.push_back({run.at, run.at, 1, on_time ? Cause::schedule : Cause::catch_up});
    after = run.at;
  }
  miss_until(now);
  return fates;
}

bool makes_up(const Schedule& schedule, std::uint32_t rule, std::optional<ast::Missed> missed) {
  return missed ? missed != ast::Missed::skip : schedule.syntax().rules[rule].is_one_off();
}

Progress carry_over(Progress kept, const Job& job, std::uint64_t hash, Instant since, Instant now) {
  const bool edited = kept.hash != hash;
  // A time of definition well ahead of the clock was read from a wrong one.
  if (since > now + tolerated_lateness) since = edited ? now : kept.last_due;
  const Instant handled = kept.last_due;
  kept.last_due = std::max(handled, since);
  kept.hash = hash;
  if (!edited) return kept;

  const Schedule& schedule = *job.spec->schedule;
  if (!schedule.recurs()) {
    kept.start = kept.last_due = since;
    kept.used.clear();
    return kept;
  }
  kept.used = usage_after_edit(std::move(kept.used), schedule);

  // A new jitter must not bring back, a little later, an occurrence that has already run.
  const Duration jitter = job.spec->jitter();
  for (const auto& plain : Timeline(job.spec->schedule, kept.start).latest(handled - jitter, handled, 1)) {
    if (const auto delayed = job.timeline(kept.start).next_after(plain.at - Duration{1})) {
      kept.last_due = std::max(kept.last_due, delayed->at);
    }
  }
  return kept;
}

bool resumes_from(Instant now, const JobSpec& job, Instant last_due) {
  // After an edit, `carry_over` may have put the last due time ahead by as much as the jitter.
  return last_due - now > clock_correction + job.jitter() && job.schedule->recurs();
}

std::vector<std::uint32_t> startup_rules(const Schedule& schedule) {
  std::vector<std::uint32_t> found;
  const auto& rules = schedule.syntax().rules;
  for (std::uint32_t rule = 0; rule < rules.size(); ++rule) {
    if (rules[rule].is_at_startup()) found.push_back(rule);
  }
  return found;
}

}  // namespace sched::runtime::policy
