// What a job is doing now, and what it waits for.
#include <algorithm>
#include <array>
#include <ranges>

#include "handlers.hpp"

namespace sched::control {
namespace {

/// Its oldest step that is going. Between two attempts, the one that failed.
std::optional<std::string> current_step(const runtime::RunResult& result) {
  const auto current = std::ranges::find_if(result.steps, [&](const runtime::StepRecord& step) {
    return result.retry_at ? step.attempt == result.attempt && step.outcome != runtime::Outcome::ok
                           : step.outcome == runtime::Outcome::running;
  });
  return current == result.steps.end() ? std::nullopt : std::optional{current->step};
}

JsonLine going_json(const runtime::RunRecord& run, const Zone& zone, Instant now) {
  JsonLine json;
  json.text("run", run.id()).text("due", zone.iso(run.due)).text_or_null("started", stamp(run.started, zone));
  json.seconds("elapsed", std::max(now - run.started.value_or(now), Timestamp::duration{}));
  json.text_or_null("step", current_step(run.result)).number("attempt", std::max(run.result.attempt, 1U));
  json.text_or_null("retry_at", stamp(run.result.retry_at, zone));
  json.text_or_null("node", run.node.empty() ? std::nullopt : std::optional{run.node});
  return json;
}

}  // namespace

NameMap<std::vector<runtime::RunRecord>> going_runs(SchedulerView& view) {
  constexpr std::size_t most_shown = 10'000;
  NameMap<std::vector<runtime::RunRecord>> runs;
  if (view.loop() != nullptr) {
    for (const runtime::RunRecord& run : view.loop()->going()) runs[run.job].push_back(run);
  }
  if (view.reader().shared() && !view.health().store_failure) {
    for (runtime::RunRecord& run : view.reader().history({.most = most_shown, .details = true, .going = true})) {
      auto& of_job = runs[run.job];
      const auto own = std::ranges::find(of_job, run.number, &runtime::RunRecord::number);
      if (own == of_job.end()) {
        of_job.push_back(std::move(run));
      } else {
        own->node = std::move(run.node);
      }
    }
  }
  for (auto& [job, of_job] : runs) std::ranges::sort(of_job, {}, &runtime::RunRecord::number);
  return runs;
}

void add_activity(JsonLine& json, const runtime::JobStatus& job, std::span<const runtime::RunRecord> going,
                  const Zone& zone, Instant now) {
  constexpr std::array<std::string_view, 7> obstacles{"",          "previous-run", "place", "store",
                                                      "scheduler", "upstream",     "pool"};
  const std::string_view obstacle = obstacles.at(static_cast<std::size_t>(job.waits_for));
  json.text_or_null("paused_until", iso_of(job.paused_until, zone));
  json.text_or_null("waits_for", obstacle.empty() ? std::nullopt : std::optional{obstacle});
  json.texts("awaited", job.held.empty() ? std::vector<std::string>{} : job.held.front().awaited);
  json.texts("pools", job.pools);
  json.objects("backfills", std::views::filter(job.backfills, &runtime::Backfill::going),
               [&](const runtime::Backfill& backfill) { return backfill_json(job.name, backfill, zone); });
  json.objects("runs", going, [&](const runtime::RunRecord& run) { return going_json(run, zone, now); });
}

std::optional<Instant> first_after_pause(const runtime::JobStatus& job) {
  if (!job.paused_until || !job.timeline) return std::nullopt;
  const auto next = job.timeline->next_after(std::max(job.last_due, *job.paused_until - Duration{1}), job.used);
  return next ? std::optional{next->at} : std::nullopt;
}

void look_past_pause(runtime::JobStatus& job) {
  if (!job.paused_until || !job.timeline) return;
  job.paused = false;
  job.last_due = std::max(job.last_due, *job.paused_until - Duration{1});
  job.next = first_after_pause(job);
}

}  // namespace sched::control
