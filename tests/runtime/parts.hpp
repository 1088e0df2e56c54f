// The loop's parts, each with only those above it. Nothing here has a thread, a store or a clock that moves by itself.
#pragma once

#include <fmt/format.h>

#include <string>
#include <utility>
#include <vector>

#include "loop/command_handler.hpp"
#include "runtime/fakes.hpp"

namespace sched::runtime::alone {

using Lines = std::vector<std::string>;

inline constexpr Instant midnight = std::chrono::sys_days{std::chrono::year{2027} / 1 / 4};

struct StillClock final : Clock {
  [[nodiscard]] Timestamp now() const override { return time; }
  [[nodiscard]] SteadyTime steady() const override { return {}; }
  void on_alarm(std::function<void()> /*ring*/) override {}
  void set_alarm(std::optional<Instant> /*at*/) override {}
  [[nodiscard]] std::unique_ptr<Timer> after(Duration /*wait*/, std::function<void()> /*handler*/) override {
    return nullptr;
  }

  Instant time = midnight;
};

enum class Rows { none, own, shared };

struct WithSpace {
  explicit WithSpace(Rows rows = Rows::none) : space{clock, settings, rows != Rows::none, rows == Rows::shared} {
    settings.log = [this](const Event& event) {
      if (event.run == nullptr) log.emplace_back(event.message);
    };
  }

  /// Puts the plan's jobs in the table, with no due times.
  void enter(const std::string& plan, Ownership ownership = Ownership::owned) {
    for (const Job& job : testing::jobs_of(plan)) {
      const Slot slot = space.jobs.find_or_add(job.name);
      space.jobs[slot].rebind(Binder{}.bind(job, clock.time));
      space.jobs[slot].last_due = clock.time;
      space.jobs.set_ownership(slot, ownership);
      space.stir(slot);
    }
  }

  [[nodiscard]] Slot slot(std::string_view job) const { return space.jobs.find(job).value(); }
  [[nodiscard]] Entry& entry(std::string_view job) { return space.jobs[slot(job)]; }

  /// The job's next record, due now.
  RunRecord record(const std::string& job, Outcome outcome, Cause cause = Cause::schedule) {
    return {.job = job,
            .number = ++entry(job).records,
            .due = clock.time,
            .last_due = clock.time,
            .cause = cause,
            .result = {.outcome = outcome}};
  }

  StillClock clock;
  Loop::Settings settings = testing::loop_settings();
  Workspace space;
  Lines log;
};

struct WithAlerts : WithSpace {
  using WithSpace::WithSpace;
  Hooks hooks{space};
  Alerts alerts{space, hooks};
};

struct WithQueues : WithAlerts {
  using WithAlerts::WithAlerts;

  /// Lets every change win, or lose. Returns the records that were sent, as `a 10 running`, with due times in seconds.
  Lines commit(bool won = true) {
    Lines lines;
    const auto add = [&](const std::vector<RunRecord>& records) {
      for (const RunRecord& each : records) {
        const auto due = std::chrono::floor<std::chrono::seconds>(each.due - midnight).count();
        lines.push_back(fmt::format("{} {} {}", each.job, due, to_string(each.result.outcome)));
      }
    };
    while (!space.journal.empty()) {
      const PendingBatch sent = space.journal.take_sent();
      for (const Change& change : sent.batch.changes) add(change.records);
      add(sent.batch.records);
      for (const Ticket ticket : sent.claims) runs.confirm(ticket, won, std::nullopt);
      for (const Slot changed : sent.changed) --space.jobs[changed].busy().references;
    }
    return lines;
  }

  /// Ends the oldest run that was started.
  void finish() {
    runs.ended(space.effects.starts.at(0).first, {.outcome = Outcome::ok});
    space.effects.starts.erase(space.effects.starts.begin());
  }

  Gate gate{space};
  Pools pools{space};
  ActiveRuns runs{space, gate, pools, hooks, alerts};
  RunQueues queues{space, gate, pools, alerts, runs};
};

struct WithDispatcher : WithQueues {
  using WithQueues::WithQueues;
  Dispatcher dispatcher{space, alerts, runs, queues};
};

struct WithShare : WithDispatcher {
  using WithDispatcher::WithDispatcher;
  NodeShare share{space, runs, queues, dispatcher};
};

struct WithRoster : WithShare {
  using WithShare::WithShare;
  Roster roster{space, dispatcher, share};
};

}  // namespace sched::runtime::alone
