// Brings jobs to the Agenda: plans, new zone files, and the compiled texts of added jobs. All that is slow is done
// outside the lock, on the caller's thread.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

#include "loop/shared_agenda.hpp"

namespace sched::runtime {

class Loader {
 public:
  Loader(SharedAgenda& agenda, const Clock& clock, Store& store, const Loop::Settings& settings, std::stop_token stop)
      : agenda_(agenda), clock_(clock), store_(store), settings_(settings), stop_(std::move(stop)) {}

  // As in Loop.
  std::vector<std::string> load(Jobs jobs, Loop::Load how);
  void rezone(const std::shared_ptr<const ZoneDatabase>& zones);
  void recompile_added();

  /// Compiles the jobs of an `add`, or looks up those of a `remove`, and then has it handled.
  void submit(Submission submission);
  void compile(AddedRows rows);

 private:
  /// Throws StoreError.
  [[nodiscard]] NameMap<InheritedPause> pause_heirs(const Jobs& plan);
  /// For a load that could not read the store: finds the heirs of pauses before any of it is committed.
  [[nodiscard]] std::function<void(Batch&)> defer_pause_heirs(Jobs plan);
  /// Compiles all added jobs again, unless `plans_` is still `plan`.
  void recompile_since(std::uint64_t plan);

  SharedAgenda& agenda_;
  const Clock& clock_;
  Store& store_;
  const Loop::Settings& settings_;
  const std::stop_token stop_;
  std::mutex one_load_;
  std::atomic<std::uint64_t> plans_ = 0;  ///< Counts the changes to what added jobs are compiled against.
};

}  // namespace sched::runtime
