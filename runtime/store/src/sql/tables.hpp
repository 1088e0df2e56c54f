// The jobs' tables, as far as they are the same in both databases.
//
// sched_rows is a view of each job with its progress and timing.
#pragma once

#include <memory>
#include <unordered_map>

#include "sql/history.hpp"
#include "sql/migration.hpp"

namespace sched::store {

/// 0 if no row has the name.
[[nodiscard]] JobId id_of(Session& session, std::string_view name);
/// Of those that have a row, in no order.
[[nodiscard]] std::vector<JobId> ids_of(Session& session, std::span<const std::string> names);

/// The columns of sched_rows that come before `timing`, and how they are read.
inline constexpr std::string_view columns_before_timing =
    "id, name, added, since, retired, hash, start, last_due, used, records, paused, finished, rest, owner, epochs";
[[nodiscard]] JobRow read_but_for_timing(Row& row);

/// Reads rows of sched_rows, and gives those that say the same one Timing.
class RowReader {
 public:
  explicit RowReader(Session& session, std::int64_t version = state_version);

  JobRow read(Row& row);
  /// The rows for which `condition` holds.
  [[nodiscard]] std::vector<JobRow> select(std::string_view condition, SqlValues values = {});
  /// Those that there are.
  [[nodiscard]] std::vector<JobRow> select(std::span<const JobId> ids);

 private:
  Session& session_;
  std::string columns_ = "*";
  std::unordered_map<std::uint64_t, std::shared_ptr<const Timing>> timings_;
};

/// In the same order. Each result has the row and any history; the inbox is the caller's to fill.
[[nodiscard]] std::vector<runtime::LookupResult> look_up_jobs(Session& session,
                                                              const std::vector<runtime::Lookup>& lookups);

/// Writes those that sched_timings lacks.
void save_timings(Session& session, std::vector<const Timing*> timings);

/// Says when enough has changed to look for rows that are no longer kept, so that the search costs little a row.
class Pruner {
 public:
  void count(std::size_t changed_rows) { changed_ += changed_rows; }
  [[nodiscard]] bool due() const { return changed_ >= interval; }
  /// The retired rows that are no longer kept, or as many of them as are quickly deleted.
  [[nodiscard]] std::vector<JobExtent> old_rows(Session& session, Instant now);
  /// Deletes them with their history, and now and then the timings that nothing uses.
  void drop(Session& session, std::span<const JobExtent> rows);

 private:
  static constexpr std::size_t interval = 100;
  std::size_t changed_ = interval;
  std::optional<std::size_t> changed_since_timings_;
  std::size_t jobs_ = 0;  ///< As of then.
};

}  // namespace sched::store
