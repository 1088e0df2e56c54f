// What can be asked of a live scheduler.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "loop/backfills.hpp"
#include "loop/roster.hpp"

namespace sched::runtime {

[[nodiscard]] CommandResult name_in_use(std::string_view name);

/// A command on its way to an answer.
struct Submission {
  Command command;
  std::optional<Job> job;  ///< What an `add` compiled to.
  Respond respond;
  bool forwarded = false;  ///< It came from another node, and is not passed on.
  Instant start;           ///< Of `job`.
  /// For a trigger of a job with an `after`, once they have been collected: its upstreams' results.
  std::optional<UpstreamWait> upstreams;
};

class CommandHandler {
 public:
  CommandHandler(Workspace& space, Gate& gate, ActiveRuns& runs, Dispatcher& dispatcher, Backfills& backfills,
                 NodeShare& share, Roster& roster)
      : space_(space),
        gate_(gate),
        runs_(runs),
        dispatcher_(dispatcher),
        backfills_(backfills),
        share_(share),
        roster_(roster) {}

  void handle(Submission submission);
  /// Takes up the commands that were waiting for the store to hand over their jobs.
  void unpark();

 private:
  [[nodiscard]] CommandResult add(const Command& command, Job job, Instant at);
  [[nodiscard]] CommandResult remove(Slot slot);
  [[nodiscard]] CommandResult set_paused(Slot slot, const Command& command);
  [[nodiscard]] CommandResult begin_or_stop_backfill(Slot slot, const Command& command);
  /// Takes `respond`, unless there is nothing to stop.
  void stop(Slot slot, const Command& command, Respond& respond);
  /// Handles the trigger again once the results of its job's upstreams are known.
  void collect_results(Slot slot, Submission submission);
  /// Takes the submission's `respond` if the answer is to wait for the run.
  [[nodiscard]] CommandResult trigger(Slot slot, Submission& submission);

  Workspace& space_;
  Gate& gate_;
  ActiveRuns& runs_;
  Dispatcher& dispatcher_;
  Backfills& backfills_;
  NodeShare& share_;
  Roster& roster_;
  std::vector<Submission> parked_;
  std::uint64_t names_made_ = 0;
};

}  // namespace sched::runtime
