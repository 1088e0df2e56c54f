// Keeps jobs that were added at run time on the calendar files that they name, and warns of sets that run out.
// PlanFiles follows the calendars of a plan.
#pragma once

#include <condition_variable>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <thread>
#include <tuple>

#include "sched/os/file_watch.hpp"
#include "sched/plan/plan.hpp"
#include "sched/runtime/loop.hpp"

namespace sched::embed {

/// Whether a calendar has been saved again since a plan read it.
[[nodiscard]] bool is_stale(const plan::CalendarFiles& calendars);

/// It has no thread until there is something to wait for. Its members may be called from any thread.
class CalendarKeeper {
 public:
  using Say = std::function<void(runtime::Event::Kind, std::string_view)>;

  /// `recompile` is called on the keeper's thread, and must lead to `note_added` for every added job.
  CalendarKeeper(std::function<void()> recompile, Say say);
  ~CalendarKeeper() { stop(); }
  CalendarKeeper(const CalendarKeeper&) = delete;
  CalendarKeeper& operator=(const CalendarKeeper&) = delete;

  /// For a plan that is being loaded. If it `replaces` the last, the warnings still to come for that one are dropped.
  void note_plan(const plan::Plan& plan, bool replaces);
  /// For what an added job compiled to, sound or not.
  void note_added(const plan::Plan& plan);
  /// Reads the files again if one was refused, since its job may be gone.
  void retry();
  /// Why an added job goes on with the old dates of a file.
  [[nodiscard]] std::optional<Report> refusal() const;
  /// No callback is going or will come once this returns.
  void stop();

 private:
  struct Warning {
    Instant at;
    std::string message;
    bool of_added_job = false;
    bool operator<(const Warning& other) const { return std::tie(at, message) < std::tie(other.at, other.message); }
  };

  /// With `mutex_` held.
  void add_warnings(const plan::Plan& plan, bool of_added_job);
  [[nodiscard]] FileWatch::Paths files() const;
  void reload_if_due();
  void warn_when_due();

  std::function<void()> recompile_;
  Say say_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  bool stopped_ = false;
  std::set<Warning> warnings_;
  plan::CalendarFiles calendars_;
  FileMarks seen_;
  bool recompiling_ = false;
  bool forced_ = false;
  std::optional<Report> refusal_;
  std::jthread warner_;

  std::mutex watch_mutex_;  ///< Taken before `mutex_`.
  bool may_watch_ = true;
  std::unique_ptr<FileWatch> watch_;
};

}  // namespace sched::embed
