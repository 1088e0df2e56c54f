// Records from their claim to their end, and the places of --max-running.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "loop/alerts.hpp"
#include "loop/gate.hpp"
#include "loop/pools.hpp"
#include "loop/records.hpp"

namespace sched::runtime {

class ActiveRuns {
 public:
  ActiveRuns(Workspace& space, Gate& gate, Pools& pools, Hooks& hooks, Alerts& alerts)
      : space_(space), gate_(gate), pools_(pools), hooks_(hooks), alerts_(alerts) {}

  /// Writes the records of what was pending, and moves the job's progress past it. A run starts once that is confirmed,
  /// and a backfill's after that, by `start_claimed`.
  void claim(Slot slot, Pending pending);
  /// The store's answer. `live_since` is set if the store was failing, so that the run may have become too late.
  void confirm(Ticket ticket, bool won, std::optional<Instant> live_since);
  /// A run that waits to retry holds no place.
  void rest(Ticket ticket);
  void wake(Ticket ticket);
  void ended(Ticket ticket, RunResult result);
  /// Tells of a run that an earlier owner left going.
  void report_interrupted(Slot slot, RunRecord record);
  /// `so_far` has a detail and the output.
  void overdue(Ticket ticket, RunResult so_far);

  enum class Start : std::uint8_t { started, waits, ended };
  [[nodiscard]] Start start_claimed(Ticket ticket, bool has_room);
  void stop_backfill(Slot slot, std::uint64_t id);
  [[nodiscard]] std::vector<BackfillEnd> take_backfill_ends() { return std::exchange(backfill_ends_, {}); }
  /// Whether a backfill holds a place under --max-running.
  [[nodiscard]] bool backfilling() const { return backfill_places_ > 0; }

  /// Stops the job's scheduled runs, for `overlap replace`.
  void replace(Slot slot);
  void forgo_retries(Slot slot);
  /// Stops the job's run of that number, or with 0 all its runs, or their hooks. Returns how many that is: `respond` is
  /// called for each, once its end is stored.
  std::size_t stop(Slot slot, std::uint64_t number, const Respond& respond);
  /// Stores how far the first of these runs have come, and takes those out of the list.
  void checkpoint(std::deque<Ticket>& changed);
  /// The lease is lost: no claim starts, however it is answered.
  void abandon_all();

  /// Gives free places to hooks and retries, which come before new runs.
  void start_waiting();
  [[nodiscard]] std::size_t free_places() const { return space_.settings.max_running - places_taken_ - hooks_.going(); }
  /// What the job's claimed runs add to `busy`.
  void count(const Entry& entry, policy::Busy& busy) const;
  /// Whether the claim of one of the job's regular runs has yet to be committed.
  [[nodiscard]] bool awaits_store(const Entry& entry) const;
  [[nodiscard]] const RunRecord& record(Ticket ticket) const { return runs_.at(ticket).record; }
  [[nodiscard]] std::vector<std::pair<RunRecord, std::shared_ptr<LiveRun>>> going() const;
  /// Null unless that run is going.
  [[nodiscard]] std::shared_ptr<LiveRun> live_run(Slot slot, std::uint64_t number) const;
  [[nodiscard]] bool empty() const { return runs_.empty(); }
  /// The jobs of which a record has ended since the last call.
  [[nodiscard]] std::vector<Slot> take_closed() { return std::exchange(closed_, {}); }

 private:
  struct ActiveRun {
    Slot slot{};
    BindingPtr binding;
    PackedJob added;  ///< The job's, as it was when this began.
    Pending pending;  ///< What was claimed.
    RunRecord record;
    std::vector<std::uint32_t> rules;  ///< A run for each, one after the other; the first is the current one.
    Usage spent;                       ///< What the claim used up.
    std::optional<BackfillEnd> backfill;
    bool confirmed = false;  ///< Its claim is committed.
    PlaceId pool_place{};
    bool has_place = false;
    bool launched = false;
    bool replaced = false;
    bool retries = true;
    bool abandoned = false;
    std::shared_ptr<LiveRun> live;  ///< While a run is going.
    /// The numbers of its records that are to be stopped, each with who waits for that.
    std::multimap<std::uint64_t, Respond> stops;

    [[nodiscard]] bool is_scheduled() const { return record.cause != Cause::trigger && !backfill; }
  };

  /// Does nothing before the launch.
  void signal(Ticket ticket, Effects::Signal signal);
  void set_place(ActiveRun& run, bool has_place);
  void say(Event::Kind kind, const ActiveRun& run) const;
  void launch(Ticket ticket);
  bool pass_stopped(Ticket ticket);
  bool may_start(Ticket ticket);
  bool keep_retry(const ActiveRun& run, const RunResult& result);
  void finish_record(ActiveRun& run);
  void forgo_record(ActiveRun& run, Outcome outcome, const std::string& detail);
  void abandon(Ticket ticket, Outcome outcome, const std::string& detail);
  void conclude(ActiveRun& run);
  std::size_t stop_claim(Ticket ticket, std::uint64_t number, const Respond& respond);
  void close(Ticket ticket);

  Workspace& space_;
  Gate& gate_;
  Pools& pools_;
  Hooks& hooks_;
  Alerts& alerts_;
  std::unordered_map<Ticket, ActiveRun> runs_;
  std::size_t places_taken_ = 0;
  std::uint32_t backfill_places_ = 0;
  std::vector<BackfillEnd> backfill_ends_;
  std::deque<Ticket> waiting_;  ///< For a place: retries, and the presets after a run that has rested.
  std::vector<Slot> closed_;
};

}  // namespace sched::runtime
