// All that the loop knows, as a state machine: it is told what happened and leaves Effects to carry out.
// It does no I/O and starts nothing. The loop calls it under one lock, and `settle` before it lets go.
//
// Each part uses only those above it. An occurrence goes: due -> Pending (held, if it has upstreams) ->
// claimed -> committed -> started -> ended.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "loop/command_handler.hpp"
#include "loop/pipelines.hpp"

namespace sched::runtime {

class Agenda {
 public:
  Agenda(const Clock& clock, const Store& store, const Loop::Settings& settings);

  Workspace space;
  Gate gate{space};
  Pools pools{space};
  Hooks hooks{space};
  Alerts alerts{space, hooks};
  ActiveRuns runs{space, gate, pools, hooks, alerts};
  RunQueues queues{space, gate, pools, alerts, runs};
  Dispatcher dispatcher{space, alerts, runs, queues};
  Backfills backfills{space, pools, runs, gate};
  Pipelines pipelines{space, gate, queues};
  NodeShare share{space, runs, queues, dispatcher};
  Roster roster{space, dispatcher, share};
  CommandHandler commands{space, gate, runs, queues, dispatcher, backfills, share, roster};

  /// Reaches what is due, and gives out the places of pools.
  void tick();
  [[nodiscard]] std::optional<Instant> next_alarm();
  /// Passes on what the parts have left for each other: free places, and jobs that have become quiet.
  void settle();
  /// Hands each part its share of the store's answer to the oldest batch.
  void committed(Update update);
  void commit_failed(const StoreError& error);
  void renew();
  void stop();

  [[nodiscard]] bool idle() const;
  [[nodiscard]] Health health() const;

 private:
  [[nodiscard]] bool halted() const { return space.stopping || space.health.store_failure; }
  void hand_out(const std::vector<Pools::Grantee>& grantees);

  /// The lease's term and `stopping`, as the pools and backfills last saw them.
  std::pair<std::uint64_t, bool> phase_;
  /// Of a shared store, as of the latest renewal.
  bool all_finished_ = false;
};

}  // namespace sched::runtime
