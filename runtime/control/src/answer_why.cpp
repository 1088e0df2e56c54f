// What became of one occurrence: history decides if it can, then the schedule, then where the job stands.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "handlers.hpp"
#include "sched/evaluator/calendar.hpp"
#include "sched/explain/explain.hpp"
#include "sched/runtime/backfill_plan.hpp"
#include "sched/text/plural.hpp"

namespace sched::control {
namespace {

using runtime::Cause;
using runtime::RunRecord;

constexpr Duration tick{1};

struct Finding {
  std::string_view verdict;
  std::string text;
  std::optional<RunRecord> run;
  bool occurs = true;
};

std::string how_it_ran(const RunRecord& run) {
  const runtime::RunResult& result = run.result;
  std::string text = run.cause == Cause::catch_up ? "it ran late, to catch up," : "it ran";
  if (run.cause == Cause::trigger) text = "it ran on request";
  if (run.cause == Cause::backfill) text = "it ran in a backfill";
  text += fmt::format(" as {}", run.id());
  if (!run.node.empty()) text += fmt::format(" on {}", run.node);
  if (result.outcome == runtime::Outcome::running) return text + " and has not ended";
  text += fmt::format(" and ended as {}", to_string(result.outcome));
  if (result.attempt > 1) text += fmt::format(" on attempt {}", result.attempt);
  return result.detail.empty() ? text : fmt::format("{}: {}", text, result.detail);
}

Finding from_record(const RunRecord& run) {
  switch (run.cause) {
    case Cause::overlap:
      return {"overlapped", "it was skipped: it overlapped a run that was still going", run};
    case Cause::paused:
      return {"paused", "it was skipped: the job was paused", run};
    case Cause::down:
      return {"down", "it was missed: the scheduler was down", run};
    case Cause::late:
      return {"late", "it was missed: a suspend, a clock step or a failing store held the scheduler up", run};
    case Cause::removed:
      return {"removed", "it was skipped: the job was removed while this run waited", run};
    case Cause::upstream:
      return {"upstream", "it was skipped for its upstream: " + run.result.detail, run};
    default:
      if (run.result.outcome == runtime::Outcome::stopped && !run.started) {
        return {"stopped", "it did not run: it was stopped while it waited", run};
      }
      return {"ran", how_it_ran(run), run};
  }
}

class Inquiry {
 public:
  Inquiry(SchedulerView& view, const runtime::JobStatus& job, const Zone& zone)
      : view_{view}, job_{job}, timeline_{*job.timeline}, zone_{zone}, row_{view.reader().job(job.name)} {}

  [[nodiscard]] Instant meant_by(Instant at) const {
    const auto meant = runtime::occurrence_meant_by(timeline_, job_.jitter, at);
    if (meant && timeline_.schedule()->has_fixed_due_times()) return meant->at;
    runtime::DueSpan span = runtime::span_meant_by(at);
    if (at < timeline_.start()) span.last += job_.jitter;
    return first_recorded(span).value_or(meant ? meant->at : at);
  }

  [[nodiscard]] Instant meant_by_day(Instant begin, Instant end, const Zone& zone) const {
    const Instant at = instant_for_day(timeline_, begin, zone);
    return timeline_.occurs(at) ? at : first_recorded({begin, end}).value_or(at);
  }

  [[nodiscard]] Finding find(Instant at) const {
    const bool due = timeline_.occurs(at);
    const auto runs = view_.reader().history({.job = job_.name, .from = at, .until = at});
    const auto accounts = [&](const RunRecord& run) {
      return run.cause != Cause::trigger && (due || run.due == at || run.last_due == at);
    };
    if (const auto run = std::ranges::find_if(runs, accounts); run != runs.end()) {
      Finding finding = from_record(*run);
      const RunRecord& last = runs.back();
      const bool made_up_for = run->cause == Cause::upstream || run->result.outcome == runtime::Outcome::interrupted;
      if (&last != &*run && last.started && (made_up_for || last.cause == Cause::backfill))
        finding.text += "; later " + how_it_ran(last);
      return finding;
    }
    if (owes(job_.backfills, at) && timeline_.previous_before(at + tick).value_or(Occurrence{}).at == at) {
      return {"waiting", "it is waiting for its turn in a backfill"};
    }
    if (const auto held = std::ranges::find(job_.held, at, &runtime::HeldRun::due); held != job_.held.end()) {
      return {"waiting", fmt::format("it is due, and is waiting for '{}'", fmt::join(held->awaited, "', '"))};
    }
    if (const auto run = std::ranges::find(runs, Cause::trigger, &RunRecord::cause); !due && run != runs.end()) {
      return from_record(*run);
    }
    if (!due) return not_an_occurrence(at);
    if (row_ && row_->retired && at > job_.last_due) {
      return {"removed", job_.added ? "the job was removed before then" : "the job left the plan before then"};
    }
    return at > job_.last_due ? not_handled(at) : not_recorded(at);
  }

  /// The occurrences from `begin` up to `end`, less those after the last of `N times`.
  [[nodiscard]] std::uint64_t count(Instant begin, Instant end) const {
    const Instant handled = std::clamp(job_.last_due, begin - tick, end);
    const Instant passed = std::clamp(next_run_after(), handled, end);
    return timeline_.count(begin - tick, handled) + timeline_.count(handled, passed, job_.used) +
           count_runs(timeline_, passed, end, usage_before(passed + tick));
  }

 private:
  /// A span that the schedule passes over may still have had a run: on request, after a run, or by an earlier schedule.
  [[nodiscard]] std::optional<Instant> first_recorded(runtime::DueSpan span) const {
    const auto runs =
        view_.reader().history({.job = job_.name, .from = span.first, .until = span.last, .most = runtime::kept_runs});
    const auto first = std::ranges::find_if(runs, [span](const RunRecord& run) { return run.due >= span.first; });
    return first == runs.end() ? std::nullopt : std::optional{first->due};
  }

  /// No run is made for an occurrence between the last due time and this.
  [[nodiscard]] Instant next_run_after() const {
    // A follower's runs are counted by its leader.
    const auto leader = job_.links && job_.links->follows() ? view_.find(job_.links->leader) : std::nullopt;
    return std::max({job_.last_due, view_.now(), (leader ? *leader : job_).paused_until.value_or(Instant{}) - tick});
  }

  /// Only a run that starts uses up `N times`.
  [[nodiscard]] Usage usage_before(Instant at) const {
    const Instant after = next_run_after();
    return at > after ? usage_at(timeline_, after, at - tick, job_.used) : job_.used;
  }

  [[nodiscard]] bool predates_definition(Instant at) const {
    return row_ && at <= row_->definition.since && at > timeline_.start();
  }

  [[nodiscard]] Finding not_an_occurrence(Instant at) const {
    Finding finding{.verdict = "not-scheduled", .occurs = false};
    for (const Reason& reason : why(timeline_, at).reasons) {
      const Verdict::Kind kind = reason.verdict.kind;
      if (kind == Verdict::Kind::forbidden || kind == Verdict::Kind::moved_away) finding.verdict = "forbidden";
      finding.text += (finding.text.empty() ? "the schedule has no run then: " : "; ") + reason.text;
    }
    if (predates_definition(at)) {
      finding.text += fmt::format(" (by the schedule as it has been since {})", zone_.iso(row_->definition.since));
    }
    return finding;
  }

  [[nodiscard]] Finding not_handled(Instant at) const {
    if (timeline_.count(at - tick, at, usage_before(at)) == 0) return used_up();
    if (at > view_.now()) {
      const bool paused = job_.paused && at < job_.paused_until.value_or(Instant::max());
      return {"not-due", paused ? "it is not due yet, and the job is paused" : "it is not due yet"};
    }
    if (job_.paused) return {"paused", "it was skipped: the job was paused, and still is"};
    if (!view_.up()) return {"down", "it has not run: the scheduler was down, and still is"};
    return waiting();
  }

  [[nodiscard]] Finding not_recorded(Instant at) const {
    auto kept = view_.reader().history({.job = job_.name, .most = runtime::kept_runs + 1});
    // Before a gap there are only failures.
    const auto gap = std::adjacent_find(
        kept.rbegin(), kept.rend(),
        [](const RunRecord& later, const RunRecord& earlier) { return later.number != earlier.number + 1; });
    if (gap != kept.rend()) kept.erase(kept.begin(), std::prev(gap.base()));
    if (!kept.empty() && kept.front().number > 1 && at < kept.front().due) {
      return {"forgotten", fmt::format("it is older than the history that is kept, which begins at {}{}",
                                       zone_.iso(kept.front().due), counts_of_day(at))};
    }
    if (predates_definition(at)) {
      return {.verdict = "not-scheduled",
              .text = fmt::format("the job has been planned with this schedule only since {}",
                                  zone_.iso(row_->definition.since)),
              .occurs = false};
    }
    const auto later = [at](const RunRecord& run) { return run.cause != Cause::trigger && run.due > at; };
    if (timeline_.count(at - tick, at, job_.used) == 0 && std::ranges::any_of(kept, later)) return used_up();
    if (job_.waiting == 0 && timeline_.schedule()->moves_runs()) {
      return {.verdict = "not-scheduled", .text = "an edit moved it here after its time had come on an earlier day"};
    }
    return waiting();
  }

  /// `; that day had 1439 ok, 1 failed`
  [[nodiscard]] std::string counts_of_day(Instant at) const {
    const auto day = day_at(at, zone_);
    std::string text;
    for (const runtime::SpanCount& each :
         view_.reader().tally({day_begin(day, zone_), day_begin(day + std::chrono::days{1}, zone_)}, job_.name)) {
      text += fmt::format("{} {} {}", text.empty() ? "; that day had" : ",", each.count, to_string(each.outcome));
    }
    return text;
  }

  static Finding used_up() { return {"used-up", "the rule has no runs left by then"}; }
  [[nodiscard]] Finding waiting() const {
    if (job_.pools.empty()) return {"waiting", "it is due, and is waiting for its turn"};
    return {"waiting", fmt::format("it is due, and is waiting for a place in the {} '{}'",
                                   plural(job_.pools.size(), "pool"), fmt::join(job_.pools, "', '"))};
  }

  SchedulerView& view_;
  const runtime::JobStatus& job_;
  const Timeline& timeline_;
  const Zone& zone_;
  std::optional<runtime::JobRow> row_;
};

}  // namespace

void answer_why(SchedulerView& view, const Request& request, Reply& reply) {
  const runtime::JobStatus job = view.evaluable_job(request.text("job"));
  const Zone zone = view.zone_of(job);
  const Zone asked = request.zone(zone);
  const Instant now = view.now();
  const auto begin = request.moment("moment", asked, now, plan::Side::nearest);
  if (!begin) throw Rejection{"the request needs 'moment'"};
  const Instant end = request.moment("moment", asked, now, plan::Side::nearest, true).value_or(*begin);
  const bool whole_day = end > *begin;

  const Inquiry inquiry{view, job, zone};
  const Instant at = whole_day ? inquiry.meant_by_day(*begin, end, asked) : inquiry.meant_by(*begin);
  const Finding finding = inquiry.find(at);
  JsonLine json;
  json.text("job", job.name).text("due", zone.iso(at)).text("verdict", finding.verdict).text("text", finding.text);
  json.raw("run", finding.run ? run_json(*finding.run, zone).object() : "null");
  if (whole_day) json.number("that_day", inquiry.count(*begin, end));

  std::optional<Instant> previous;
  std::optional<Instant> next;
  if (!finding.occurs) {
    for (const Occurrence& before : job.timeline->latest(job.timeline->start(), at - tick, 1)) previous = before.at;
    if (const auto after = job.timeline->next_after(at)) next = after->at;
  }
  reply.item(json.text_or_null("previous", iso_of(previous, zone)).text_or_null("next", iso_of(next, zone)));
}

}  // namespace sched::control
