#include "sched/runtime/policy.hpp"

#include <algorithm>

#include "sched/job/edit.hpp"

namespace sched::runtime::policy {
namespace {

/// Counting costs a step a day.
constexpr Duration longest_counted = std::chrono::days{800};

/// The instants in (after, until] that run.
std::vector<Occurrence> chosen(const Timeline& timeline, const Usage& used, Instant after, Instant until,
                               const Lateness& lateness) {
  if (lateness.missed == ast::Missed::all) return timeline.latest(after, until, longest_queue, used);
  // The latest that still runs. Among several rules, a fixed time may lie behind the ticks of another.
  const Schedule& schedule = *timeline.schedule();
  const auto last = timeline.latest(after, until, schedule.size() == 1 ? 1 : longest_queue, used);
  const auto run =
      std::find_if(last.rbegin(), last.rend(), [&](const auto& one) { return lateness.runs(schedule, one); });
  std::vector<Occurrence> runs;
  if (run != last.rend()) runs.push_back(*run);
  if (lateness.missed) return runs;
  const auto one_off = timeline.latest_one_off(after, until, used);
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

bool may_take_place(std::size_t size, std::size_t free, std::size_t held, std::size_t other_jobs) {
  return free > std::min({held, (size + 3) / 4, other_jobs});
}

void Stretch::extend(const Stretch& next) {
  const auto quarter_of = [](Instant at) { return std::chrono::floor<QuarterHours>(at); };
  if (by_quarter.series.empty()) by_quarter.add(quarter_of(first), count);
  if (next.by_quarter.series.empty()) by_quarter.add(quarter_of(next.first), next.count);
  next.by_quarter.for_each([this](Quarter quarter, std::uint64_t more) { by_quarter.add(quarter, more); });
  last = next.last;
  count = count == 0 || next.count == 0 ? 0 : count + next.count;
}

std::optional<Stretch> stretch(const Timeline& timeline, const Usage& used, Instant after, Instant until, Cause cause) {
  const auto first = timeline.next_after(after, used);
  if (!first || first->at > until) return std::nullopt;
  const Instant last = timeline.latest(after, until, 1, used).front().at;
  const bool countable = last - first->at <= longest_counted;
  return Stretch{first->at, last, countable ? timeline.count(first->at - Duration{1}, last, used) : 0, cause,
                 count_by_quarter(timeline, used, first->at, last)};
}

bool Lateness::runs(const Schedule& schedule, const Occurrence& occurrence) const {
  const auto [due, rule] = occurrence;
  if (now - due <= tolerated_lateness) return true;
  if (missed) return missed != ast::Missed::skip;
  return schedule.is_single_day(rule) || schedule.rule(rule).delay() != Duration{} ||
         (due > live_since && now - due < tolerated_delay && schedule.is_fixed_time(rule));
}

bool Lateness::still_runs(const Schedule& schedule, const Occurrence& occurrence, Instant next) const {
  const bool overtaken = next <= now && missed != ast::Missed::all && !schedule.is_single_day(occurrence.rule);
  return !overtaken && runs(schedule, occurrence);
}

std::vector<Stretch> catch_up(const Timeline& timeline, const Usage& used, Instant after, Instant until,
                              const Lateness& lateness) {
  std::vector<Stretch> fates;
  const auto miss_until = [&](Instant end) {
    if (auto gap = stretch(timeline, used, after, end, Cause::late)) {
      if (gap->first <= lateness.live_since) gap->cause = Cause::down;
      fates.push_back(*gap);
    }
  };
  const auto runs = chosen(timeline, used, after, until, lateness);
  for (const Occurrence& run : runs) {
    miss_until(run.at - Duration{1});
    const bool on_time =
        run.at > lateness.live_since && lateness.now - run.at <= tolerated_lateness && &run == &runs.back();
    fates.push_back({run.at, run.at, 1, on_time ? Cause::schedule : Cause::catch_up});
    after = run.at;
  }
  miss_until(until);
  return fates;
}

bool resumes_from(Instant now, const JobSpec& job, Instant last_due) {
  // An edit may have put the last due time ahead by as much as the jitter.
  return last_due - now > clock_correction + job.jitter() && !runs_once(*job.schedule);
}

}  // namespace sched::runtime::policy
