// Keeps jobs that were added at run time on the calendar files that they name, and warns of sets that run out.
// PlanFiles follows the calendars of a plan.
#pragma once

#include <condition_variable>
#include <set>
#include <thread>
#include <tuple>

#include "file_follower.hpp"

namespace sched::embed {

/// Whether a calendar has been saved again since a plan read it.
[[nodiscard]] bool is_stale(const plan::CalendarFiles& calendars);

/// It has no thread until there is something to wait for. Its members may be called from any thread.
class CalendarKeeper {
 public:
  /// `recompile` is called on the keeper's thread, and must lead to `note_added` for every added job.
  CalendarKeeper(EventLog& log, std::function<void()> recompile) : log_(log), recompile_(std::move(recompile)) {}

  /// For a plan that is being loaded. If it `replaces` the last, the warnings still to come for that one are dropped.
  void note_plan(const plan::Plan& plan, bool replaces);
  /// For what an added job compiled to, sound or not.
  void note_added(const plan::Plan& plan);
  /// Reads the files again if one was refused, since its job may be gone.
  void retry();
  /// Why an added job goes on with the old dates of a file.
  [[nodiscard]] std::optional<Report> refusal() const;
  /// No call of `recompile` is going or will come once this returns.
  void stop() { follower_.stop(); }

 private:
  struct Warning {
    Instant at;
    std::string message;
    bool of_added_job = false;
    bool operator<(const Warning& other) const { return std::tie(at, message) < std::tie(other.at, other.message); }
  };

  /// With `mutex_` held.
  void add_warnings(const plan::Plan& plan, bool of_added_job);
  void reload();
  void warn_when_due(const std::stop_token& stop);

  EventLog& log_;
  std::function<void()> recompile_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::set<Warning> warnings_;
  bool recompiling_ = false;
  std::optional<Report> refusal_;
  std::optional<Report> fault_;  ///< Of a file that has been read since the last reload began.
  std::jthread warner_;
  FileFollower follower_{"calendars of added jobs", log_, [this] { reload(); }};
};

}  // namespace sched::embed
