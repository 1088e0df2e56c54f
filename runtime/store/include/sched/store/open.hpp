// Opens state by its location: `:memory:`, the path of an SQLite file, or a postgresql:// (or postgres://) URL.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sched/runtime/store_reader.hpp"

namespace sched::store {

/// Adds to the scheduler's log. Called on any thread.
using Warn = std::function<void(std::string_view)>;

struct OpenOptions {
  Warn warn = [](std::string_view) {};
  /// Called on any thread, when a file that was deleted or replaced has been put back.
  std::function<void()> on_restored = [] {};
  std::uint64_t max_output = runtime::default_max_output;  ///< The cap on all stored output, in bytes.

  // The rest is for a cluster. Its first commit fails for good if the schema holds another plan or zone.
  std::string plan;           ///< The paths that the plan is read from, as one text. Empty if it has none.
  bool replace_plan = false;  ///< The plan, and a zone that was chosen, take the place of the cluster's.
  std::string zone;           ///< Of the rules that name none.
  bool zone_chosen = false;   ///< It was asked for, so it becomes the cluster's if no other node is up.
};

/// For a scheduler. A file is created with its folders if need be, migrated, and locked until the store is destroyed.
/// A database is first reached by the first commit, which can be repeated until it is there. Throws StoreError.
[[nodiscard]] std::unique_ptr<runtime::Store> open(const std::string& location, const OpenOptions& options = {});

/// For reading, whether or not a scheduler is up. It creates and changes no state. Null for `:memory:` and for a file
/// that holds no state yet; a schema that holds none yet reads as empty. Throws StoreError.
[[nodiscard]] std::unique_ptr<runtime::StoreReader> open_reader(const std::string& location);

struct Import {
  std::string from;  ///< Another state file, of any version. It is not changed, and need not exist.
  /// The jobs' names, each with the one to look for if `from` lacks it.
  std::vector<std::pair<std::string, std::string>> jobs;
  /// `from` has run them since this store last did. If not, a row here gives way only if it is retired and has fewer
  /// records.
  bool later = true;
};

/// Copies jobs of a plan, with their progress and history, into a store that is a file. The jobs that its scheduler
/// is running stay as they are. Call it from any thread, before the jobs are offered. Throws StoreError.
void import_jobs(runtime::Store& store, const Import& import);

/// The zone for rules that name none: the cluster's, and `own` if it is the first to be proposed. Also `own` for any
/// other state, and for a database that cannot be reached now.
[[nodiscard]] std::string agree_on_zone(const std::string& location, const std::string& own);

/// Ends the lease of a node that has died with all its runs, so that others take its jobs at once. Throws StoreError.
void end_lease(const std::string& location, std::int64_t id);

}  // namespace sched::store
