// The tables that are the same in both databases, and how their rows are read.
//
// sched_runs is a ring of `kept_runs` slots for each job, so history is cut by being written over.
// The view sched_slots lists what a slot adds to a job's id.
// sched_rows is a view of each job with its progress and timing.
#pragma once

#include <memory>
#include <unordered_map>

#include "sql/query.hpp"

namespace sched::store {

// The statements spell out both numbers.
static_assert(runtime::kept_runs == 1000);

/// A record's id in sched_runs. The slot comes first, so that jobs that run in step write to the same few pages.
[[nodiscard]] constexpr std::int64_t run_slot(JobId job, std::uint64_t number) {
  return (static_cast<std::int64_t>(number % runtime::kept_runs) * 1'000'000'000'000) + static_cast<std::int64_t>(job);
}

/// Ends an INSERT into sched_runs, but for its last columns and its condition.
inline constexpr std::string_view replace_run = R"(
  ON CONFLICT (id) DO UPDATE SET number = excluded.number, due = excluded.due, last_due = excluded.last_due,
    count = excluded.count, cause = excluded.cause, started = excluded.started, ended = excluded.ended,
    outcome = excluded.outcome, exit = excluded.exit, attempt = excluded.attempt, node = excluded.node,
    detail = excluded.detail, steps = excluded.steps, output = excluded.output)";

/// Ends an INSERT of a Standing into sched_standings AS old.
inline constexpr std::string_view merge_standing = R"(
  ON CONFLICT (job) DO UPDATE SET
    last = CASE WHEN excluded.last / 8 >= old.last / 8 THEN excluded.last ELSE old.last END,
    last_run = CASE WHEN excluded.last_run / 8 >= old.last_run / 8 THEN excluded.last_run ELSE old.last_run END,
    last_success = CASE WHEN old.last_success IS NULL OR excluded.last_success > old.last_success
      THEN excluded.last_success ELSE old.last_success END)";

/// 0 if no row has the name.
[[nodiscard]] JobId id_of(Session& session, std::string_view name);

/// Calls `use` with the columns of sched_runs, in order.
void with_columns(JobId job, const RunRecord& record, const std::string& node, const std::function<void(Values)>& use);

/// The records in sched_runs AS r for which `condition` holds.
[[nodiscard]] std::vector<RunRecord> select_records(Session& session, std::string_view condition, Values values,
                                                    bool details);

/// Turns a record that its scheduler left `running` into what history keeps of it.
void interrupt(RunRecord& record);

/// Reads the columns of sched_rows that come before `timing`.
[[nodiscard]] JobRow read_but_for_timing(Row& row);

/// Reads rows of sched_rows, and gives those that say the same one Timing.
class RowReader {
 public:
  JobRow read(Row& row);

 private:
  std::unordered_map<std::uint64_t, std::shared_ptr<const Timing>> timings_;
};

/// The `added` column: empty for a job of the plan.
[[nodiscard]] std::string pack_added(const Definition& definition);

struct OldRow {
  JobId id{};
  std::uint64_t slots = 0;  ///< Its records are in the first so many.
};

/// Says when enough has changed to look for rows that are no longer kept, so that the search costs little a row.
class Tidying {
 public:
  void count(std::size_t changed_rows) { changed_ += changed_rows; }
  [[nodiscard]] bool due() const { return changed_ >= interval; }
  /// The retired rows that are no longer kept, or as many of them as are quickly deleted.
  [[nodiscard]] std::vector<OldRow> old_rows(Session& session, Instant now);
  /// Once the old rows are deleted: drops the timings that nothing uses, if there are more timings than jobs.
  void drop_timings(Session& session);

 private:
  static constexpr std::size_t interval = 100;
  std::size_t changed_ = interval;
  std::optional<std::size_t> changed_since_timings_;
};

/// The refusal of state that a later release has written.
[[nodiscard]] StoreError newer_state(std::string_view location, std::int64_t version, std::size_t known);

}  // namespace sched::store
