// What can be asked of a live scheduler.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "loop/backfills.hpp"
#include "loop/roster.hpp"

namespace sched::runtime {

[[nodiscard]] CommandResult name_in_use(std::string_view name);
[[nodiscard]] CommandResult is_in_plan(std::string_view name);
/// A refusal, if the command is one user's and the job is not.
[[nodiscard]] std::optional<CommandResult> out_of_reach(const Command& command, const Entry& entry);

/// Gathers the results of a command's parts into one, and responds once it has them all.
struct JointResult {
  CommandResult result;
  Respond respond;
  std::size_t awaited = 0;

  void add(CommandResult part);
};

class CommandHandler {
 public:
  CommandHandler(Workspace& space, Gate& gate, ActiveRuns& runs, RunQueues& queues, Dispatcher& dispatcher,
                 Backfills& backfills, NodeShare& share, Roster& roster)
      : space_(space),
        gate_(gate),
        runs_(runs),
        queues_(queues),
        dispatcher_(dispatcher),
        backfills_(backfills),
        share_(share),
        roster_(roster) {}

  void handle(Submission submission);
  /// Takes up the commands that were waiting.
  void unpark();

 private:
  /// Whether it has to wait for the store to hand over its jobs, or for its turn.
  [[nodiscard]] bool must_wait(Submission& submission);

  // added_commands.cpp
  [[nodiscard]] CommandResult add(Submission& submission);
  /// Why it may not be added. If it has been added before, its receipt is made to say so.
  [[nodiscard]] std::optional<CommandResult> judge(Addition& addition, const Submission& submission) const;
  void make_up_name(Addition& addition, bool one_of_many);
  [[nodiscard]] CommandResult remove_all(const Submission& submission);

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
  RunQueues& queues_;
  Dispatcher& dispatcher_;
  Backfills& backfills_;
  NodeShare& share_;
  Roster& roster_;
  std::vector<Submission> parked_;
  std::uint64_t names_made_ = 0;
};

}  // namespace sched::runtime
