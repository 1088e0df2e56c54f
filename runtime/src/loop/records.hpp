// How a run's record is made, and what is made of it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "loop/entry.hpp"
#include "sched/runtime/runner.hpp"

namespace sched::runtime {

/// The record of a stretch, as it is first written.
[[nodiscard]] RunRecord record_of(JobId row, std::string_view job, const policy::Stretch& stretch);
/// Gives a run's record its rule and params. Those of its own win over results, and a later upstream's over an
/// earlier's.
void assign_rule(RunRecord& record, const Schedule& schedule, std::uint32_t rule,
                 const std::vector<MetUpstream>& upstreams, ast::Params params = {});
inline void stop_on_request(Run& run) { run.stop(Run::Force::terminate, "on request"); }
/// However a run took its stop, it has not failed. It may have succeeded just before.
void mark_stopped(RunResult& result);

/// What a run and its hooks are both told.
[[nodiscard]] RunRequest request_of(const Binding& binding, const PackedJob& added, const RunRecord& record,
                                    std::uint32_t rule);
/// The answer to a trigger that has waited for the run.
[[nodiscard]] CommandResult result_of(const RunRecord& record);

/// What became of one occurrence that a backfill claimed.
struct BackfillEnd {
  Slot slot{};
  std::uint64_t id = 0;
  /// Of the first of its runs that was not `ok`. It stays `running` if the claim is lost.
  Outcome outcome = Outcome::running;
  bool started = false;
  bool had_process = false;
  std::optional<Timestamp::duration> length;

  void note(const RunRecord& record);
};

}  // namespace sched::runtime
