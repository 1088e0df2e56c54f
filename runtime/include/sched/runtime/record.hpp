// What history keeps of an occurrence.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sched/ast/time.hpp"
#include "sched/ast/value.hpp"
#include "sched/runtime/quarter_counts.hpp"

namespace sched::runtime {

/// Stored by number: add at the end.
enum class Outcome : std::uint8_t {
  running,
  ok,
  failed,
  timed_out,
  interrupted,
  skipped,
  missed,
  stopped,
  handed_over,  ///< A one-off has triggered its job, whose own record says how the run went.
};
inline constexpr int outcome_count = static_cast<int>(Outcome::handed_over) + 1;

[[nodiscard]] constexpr std::string_view to_string(Outcome outcome) {
  constexpr std::string_view names[] = {"running", "ok",     "failed",  "timed-out",  "interrupted",
                                        "skipped", "missed", "stopped", "handed-over"};
  return names[static_cast<std::size_t>(outcome)];
}

[[nodiscard]] constexpr bool is_failure(Outcome outcome) {
  return outcome == Outcome::failed || outcome == Outcome::timed_out || outcome == Outcome::interrupted;
}

/// Why a record is what it is. Stored by number: add at the end.
enum class Cause : std::uint8_t {
  schedule,  ///< It ran when it was due.
  trigger,   ///< It ran on request.
  catch_up,  ///< It ran late, by `missed once` or `missed all`.
  overlap,   ///< Skipped: the run before was still going.
  paused,    ///< Skipped.
  down,      ///< Missed: no scheduler was running.
  late,      ///< Missed: a suspend, a clock step or a failing store.
  removed,   ///< Skipped: its job was removed while it waited.
  upstream,  ///< Skipped: a job that it is `after` did not succeed. The detail names the run.
  backfill,  ///< It ran as part of a backfill.
};
inline constexpr int cause_count = static_cast<int>(Cause::backfill) + 1;

[[nodiscard]] constexpr std::string_view to_string(Cause cause) {
  constexpr std::string_view names[] = {"schedule", "trigger", "catch-up", "overlap",  "paused",
                                        "down",     "late",    "removed",  "upstream", "backfill"};
  return names[static_cast<std::size_t>(cause)];
}

/// What asked for a run. Unlike the cause, it stays the same when the run is skipped. Stored by number.
enum class Origin : std::uint8_t { calendar, request, backfill };

/// Of a run that is queued, which no backfill's is.
[[nodiscard]] constexpr Origin origin_of(Cause cause) {
  return cause == Cause::trigger ? Origin::request : Origin::calendar;
}

struct StepRecord {
  std::string step;  ///< Redacted.
  std::uint32_t attempt = 1;
  Timestamp started;
  Timestamp ended;  ///< Of a step that is `running`: when it was last seen.
  Outcome outcome = Outcome::ok;
  std::optional<int> exit;
  std::string detail;
  bool operator==(const StepRecord&) const = default;
};

/// How a run went, or has gone so far.
struct RunResult {
  Outcome outcome = Outcome::running;
  std::optional<int> exit;  ///< Of the deciding process; 128 + n after signal n.
  std::uint32_t attempt = 0;
  std::string detail;  ///< One line on why it failed, with no secret in it.
  std::string output;  ///< At most `kept_output_bytes`, as head and tail. Any bytes, not only UTF-8.
  std::vector<StepRecord> steps;
  std::uint64_t output_bytes = 0;     ///< How much the run wrote, whether or not that is kept.
  std::uint32_t hook_bytes = 0;       ///< So many bytes follow the run's own in `output`, and come from its hook.
  std::optional<Timestamp> retry_at;  ///< While it waits for its next attempt.
  ast::Params results;  ///< What its own `name: STEP`s have kept: strings, of limits::result_bytes in all.

  /// `output`, less the hook's.
  [[nodiscard]] std::string_view own_output() const {
    return std::string_view{output}.substr(0, output.size() - std::min<std::size_t>(hook_bytes, output.size()));
  }
  bool operator==(const RunResult&) const = default;
};

inline constexpr std::size_t kept_output_bytes = std::size_t{64} << 10;
inline constexpr std::size_t kept_hook_bytes = std::size_t{16} << 10;
/// The default cap on all the output that a store holds.
inline constexpr std::uint64_t default_max_output = std::uint64_t{1} << 30;
inline constexpr std::uint64_t kept_runs = 1000;
/// Of the records before a job's latest `kept_runs`, so many failures stay.
inline constexpr std::size_t kept_failures = 100;

/// A store's key for a job's row. 0 for a job that has none.
enum class JobId : std::int64_t {};

/// One run, or one stretch of occurrences that did not run.
struct RunRecord {
  JobId job_id{};
  std::string job;
  std::uint64_t number = 0;  ///< Counts a job's records from 1.
  Instant due;
  Instant last_due;         ///< Of a stretch; else `due`.
  std::uint64_t count = 1;  ///< The occurrences that it stands for; 0 for a stretch too long to count.
  Cause cause = Cause::schedule;
  std::optional<Timestamp> started;
  std::optional<Timestamp> ended;
  RunResult result;
  std::string node;  ///< Filled in by a shared store.
  /// Of a stretch, from `count_by_quarter`. If it is empty, the record counts at `due`.
  QuarterCounts by_quarter;
  std::uint32_t rule = 0;  ///< Of a run.
  /// Those that it had over the job's own: its upstreams' results, its rule's preset, and what a trigger gave. No
  /// command shows them.
  ast::Params params;
  Origin origin = Origin::calendar;

  /// Nothing unless it has both started and ended.
  [[nodiscard]] std::optional<Timestamp::duration> duration() const {
    if (!started || !ended) return std::nullopt;
    return std::max(*ended - *started, Timestamp::duration{});
  }
  /// `backup:12`, as in SCHED_RUN and `sched logs`.
  [[nodiscard]] std::string id() const { return job + ':' + std::to_string(number); }
  bool operator==(const RunRecord&) const = default;
};

/// A skip has no results. One that goes back to a pause, of its job or of any upstream, has this in their place, so
/// that the skips that follow from it raise no alert.
[[nodiscard]] inline ast::Params pause_mark() { return {{.name = "paused"}}; }

/// What the jobs that are `after` a job need to know of one of its records.
struct RunSummary {
  std::uint64_t number = 0;
  Instant due;
  Instant last_due;
  std::uint32_t rule = 0;
  Origin origin = Origin::calendar;
  Outcome outcome = Outcome::running;
  ast::Params results;

  [[nodiscard]] static RunSummary of(const RunRecord& record) {
    // The triggers of an earlier release have no origin.
    const Origin origin = record.cause == Cause::trigger ? Origin::request : record.origin;
    ast::Params results = record.cause == Cause::paused ? pause_mark() : record.result.results;
    return {record.number, record.due, record.last_due, record.rule, origin, record.result.outcome, std::move(results)};
  }
  [[nodiscard]] bool is_for_pause() const { return outcome == Outcome::skipped && !results.empty(); }
  bool operator==(const RunSummary&) const = default;
};

}  // namespace sched::runtime
