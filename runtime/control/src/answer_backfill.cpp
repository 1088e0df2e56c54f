// The requests that begin a backfill, follow it and stop it.
#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "handlers.hpp"
#include "sched/runtime/backfill_plan.hpp"

namespace sched::control {
namespace {

using runtime::Backfill;
using runtime::Command;
using runtime::JobBackfill;

runtime::BackfillRequest backfill_asked(SchedulerView& view, const Request& request, const runtime::JobStatus& job) {
  const auto [from, until] = request.past_span(request.zone(view.zone_of(job)), view.now());
  if (!from || !until) throw Rejection{fmt::format("the request needs '{}'", from ? "until" : "from")};
  return {.from = *from,
          .until = *until,
          .parallel = static_cast<std::uint32_t>(request.number("parallel", 1, runtime::most_parallel).value_or(1)),
          .all = request.flag("all"),
          .alone = request.flag("alone"),
          .dry_run = request.flag("dry_run")};
}

/// With no scheduler there is no plan to name the jobs downstream.
runtime::CommandResult dry_run_from_state(SchedulerView& view, const runtime::JobStatus& job,
                                          const runtime::BackfillRequest& asked) {
  const runtime::BackfillSubject subject{job.name, job.recurrence(), job.timeline->start(), {}, job.backfills};
  return plan_backfill({&subject, 1}, asked, view.reader(), view.now());
}

/// Keeps `part` up to date until it has ended, and tells of each change.
void await_end(SchedulerView& view, JobBackfill& part, const Request& request, Reply* progress) {
  constexpr Duration longest_pause{250};
  for (Duration pause{2}; part.backfill.going(); pause = std::min(2 * pause, longest_pause)) {
    runtime::JobStatus job = view.job(part.job);
    // What is stored is in history too.
    auto row = view.reader().job(part.job);
    if (row) job.backfills = std::move(row->progress.backfills);
    const auto latest = std::ranges::find(job.backfills, part.backfill.id, &Backfill::id);
    if (latest == job.backfills.end() || (row && row->retired)) {
      throw Rejection{
          fmt::format("'{}' was removed or started over during its backfill", part.job), {}, Status::failed};
    }
    const bool changed = std::exchange(part.backfill, *latest) != *latest;
    if (!latest->going()) return;
    if (changed && progress != nullptr && pause == longest_pause) {
      progress->item(backfill_json(part.job, part.backfill, view.zone_of(job)));
      progress->flush();
    }
    if (!view.up()) throw Rejection{"no node is up", "the backfill goes on when one is", Status::failed};
    request.check_wanted();
    std::this_thread::sleep_for(pause);
  }
}

void stop_backfill(SchedulerView& view, const runtime::JobStatus& job, const Request& request, Reply& reply) {
  runtime::CommandResult result =
      request.submit({.kind = Command::Kind::stop_backfill, .job = job.name, .alone = request.flag("alone")});
  request.check_done(result);
  if (result.backfills.empty())
    throw Rejection{fmt::format("no backfill of '{}' is going", job.name), {}, Status::failed};
  std::ranges::reverse(result.backfills);
  for (JobBackfill& part : result.backfills) {
    await_end(view, part, request, nullptr);
    reply.item(backfill_json(part.job, part.backfill, view.zone_of(view.job(part.job))));
  }
}

}  // namespace

JsonLine backfill_json(const std::string& job, const Backfill& backfill, const Zone& zone, bool dry_run) {
  const std::string_view state = dry_run            ? "planned"
                                 : backfill.stopped ? "stopped"
                                 : backfill.going() ? "running"
                                                    : "done";
  const bool stored = !dry_run && backfill.total > 0;
  const bool has_rest = !backfill.owed.empty() || backfill.stopped;
  JsonLine json;
  json.text("job", job).number_or_null("backfill", stored ? std::optional<std::int64_t>{backfill.id} : std::nullopt);
  json.text("from", zone.iso(backfill.from)).text("until", zone.iso(backfill.until)).text("state", state);
  json.number("parallel", backfill.parallel).number("total", backfill.total).number("left_out", backfill.left_out);
  json.number("ok", backfill.ok).number("failed", backfill.failed).number("skipped", backfill.skipped);
  json.number("running", backfill.running);
  json.number("remaining", has_rest ? backfill.total - std::min(backfill.total, backfill.claimed()) : 0);
  if (backfill.owed.empty()) return json.raw("next", "null");
  return json.text("next", zone.iso(backfill.owed.front().first));
}

void answer_backfill(SchedulerView& view, const Request& request, Reply& reply) {
  const runtime::JobStatus job = view.evaluable_job(request.text("job"));
  if (request.flag("stop")) return stop_backfill(view, job, request, reply);
  const runtime::BackfillRequest asked = backfill_asked(view, request, job);
  const bool wait = request.flag("wait") && !asked.dry_run;
  runtime::CommandResult result =
      asked.dry_run && !view.up()
          ? dry_run_from_state(view, job, asked)
          : request.submit({.kind = Command::Kind::backfill, .job = job.name, .request = asked});

  const Zone zone = view.zone_of(job);
  for (const Instant due : result.dues) reply.item(JsonLine{}.text("job", job.name).text("due", zone.iso(due)));
  const auto tell = [&](const JobBackfill& part) {
    reply.item(backfill_json(part.job, part.backfill, view.zone_of(view.job(part.job)), asked.dry_run));
  };
  std::ranges::for_each(result.backfills, tell);
  request.check_done(result);
  if (!wait) return;
  for (JobBackfill& part : result.backfills) {
    if (!part.backfill.going()) continue;
    reply.flush();
    await_end(view, part, request, &reply);
    tell(part);
    if (!part.backfill.succeeded()) reply.fail();
  }
}

void answer_backfills(SchedulerView& view, const Request& request, Reply& reply) {
  std::vector<runtime::JobStatus> jobs = request.has("job") ? std::vector{view.job(request.text("job"))} : view.jobs();
  std::erase_if(jobs, [](const runtime::JobStatus& job) { return job.backfills.empty(); });
  std::ranges::sort(jobs, NameOrder{}, &runtime::JobStatus::name);
  for (const runtime::JobStatus& job : jobs) {
    for (const Backfill& backfill : job.backfills) {
      if (backfill.going() || &backfill == &job.backfills.back()) {
        reply.item(backfill_json(job.name, backfill, request.zone(view.zone_of(job))));
      }
    }
  }
}

}  // namespace sched::control
