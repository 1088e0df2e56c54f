// What is kept of a run while it goes, in bounded memory. The run writes it, and any thread may watch.
#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "sched/runtime/record.hpp"

namespace sched::runtime {

/// What a result holds of the run's output from byte `offset` on, with a note in the place of what it does not.
[[nodiscard]] std::string output_from(const RunResult& result, std::uint64_t offset);
/// Adds a hook's output to that of its run. Of all that hooks wrote, the last `kept_hook_bytes` stay.
void add_hook_output(RunResult& result, std::string_view output);

class LiveRun {
  struct Window;

 public:
  using StepHandle = std::list<StepRecord>::iterator;

  // For the run.
  void keep(std::string_view bytes);
  [[nodiscard]] StepHandle begin_step(StepRecord step);
  /// Takes all but the step's name, attempt and start from `end`.
  void end_step(StepHandle step, StepRecord end);
  void begin_attempt(std::uint32_t attempt);
  void await_retry(Timestamp at, std::string why);
  /// False if it has been called since the last `checkpoint`.
  [[nodiscard]] bool mark_changed() { return !changed_.exchange(true); }
  /// Moves the output and the steps into `result`.
  void close(RunResult& result);

  /// The run so far. The steps that are going come last, as `running`. Nothing once it has ended.
  [[nodiscard]] std::optional<RunResult> so_far(Timestamp now, bool with_output = true) const;
  /// The same, to be stored.
  [[nodiscard]] std::optional<RunResult> checkpoint(Timestamp now);

  /// Reads the output as it comes. One that falls far behind loses some of it, and never holds up the run.
  class Follower {
   public:
    /// From byte `offset` on.
    Follower(std::shared_ptr<LiveRun> run, std::uint64_t offset);

    /// Waits for more. Empty once all is read, and the run has ended or `stop` is requested.
    [[nodiscard]] std::string next(const std::stop_token& stop);
    [[nodiscard]] std::uint64_t offset() const { return offset_; }

   private:
    std::shared_ptr<LiveRun> run_;
    std::shared_ptr<Window> window_;
    std::uint64_t offset_;
    std::string earlier_;  ///< What the run wrote before this follower came.
  };

 private:
  [[nodiscard]] std::string kept_output() const;
  void make_room_for_step();

  mutable std::mutex mutex_;
  std::string head_;
  std::string tail_;
  std::uint64_t bytes_ = 0;
  std::vector<StepRecord> steps_;
  std::list<StepRecord> going_;
  std::uint32_t attempt_ = 1;
  std::optional<Timestamp> retry_at_;
  std::string failure_;  ///< With `retry_at_`.
  bool closed_ = false;
  std::atomic<bool> changed_ = false;
  std::weak_ptr<Window> window_;  ///< Lives while there is a follower.
};

}  // namespace sched::runtime
