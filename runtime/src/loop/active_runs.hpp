// Records from their claim to their end, the hooks that follow them, and the places that they hold.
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

namespace sched::runtime {

/// The record of a stretch, as it is first written.
[[nodiscard]] RunRecord record_of(JobId row, std::string_view job, const policy::Stretch& stretch);
/// Rule by rule, and never below 0: an edit may have cleared a count meanwhile.
void take_off(Usage& used, const Usage& part);

/// What became of one occurrence that a backfill claimed.
struct BackfillEnd {
  Slot slot{};
  std::uint64_t id = 0;
  Outcome outcome =
      Outcome::running;  ///< Of the first of its runs that was not `ok`. It stays so if the claim is lost.
  bool started = false;
  bool had_process = false;
  std::optional<Timestamp::duration> length;

  void note(const RunRecord& record);
};

class ActiveRuns {
 public:
  ActiveRuns(Workspace& space, Gate& gate, Pools& pools) : space_(space), gate_(gate), pools_(pools) {}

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
  /// Tells `on-failure` of skips that have no record yet.
  void raise_alarm(Slot slot, Instant due);
  /// `so_far` has a detail and the output.
  void overdue(Ticket ticket, RunResult so_far);
  /// Takes over the alerts that a job's progress holds. `adopted` says that it comes from the store.
  void resume_alerts(Slot slot, ast::Box<AlertState> state, bool adopted);
  void retry_alerts();
  [[nodiscard]] const Alerts& alerts() const { return alerts_; }

  // active_backfills.cpp
  enum class Start : std::uint8_t { started, waits, ended };
  [[nodiscard]] Start start_claimed(Ticket ticket, bool has_room);
  void stop_backfill(Slot slot, std::uint64_t id);
  /// The due times of the job's runs that are going or waiting.
  [[nodiscard]] std::vector<Instant> open_dues(Slot slot) const;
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
  [[nodiscard]] std::size_t free_places() const { return space_.settings.max_running - places_taken_; }
  /// What the job's claimed runs add to `busy`.
  void count(const Entry& entry, policy::Busy& busy) const;
  /// Whether the claim of one of the job's regular runs has yet to be committed.
  [[nodiscard]] bool awaits_store(const Entry& entry) const;
  [[nodiscard]] JobId row(Ticket ticket) const { return runs_.at(ticket).record.job_id; }
  /// Calls `visit(record, live)` for each run that is going: of one job, or of all.
  template <class Visit>
  void each_going(std::optional<Slot> slot, const Visit& visit) const {
    const auto look = [&](const ActiveRun& run) {
      if (run.live) visit(run.record, run.live);
    };
    if (!slot) {
      for (const auto& [ticket, run] : runs_) look(run);
    } else if (const auto& activity = space_.jobs[*slot].activity) {
      for (const Ticket ticket : activity->going) look(runs_.at(ticket));
    }
  }
  [[nodiscard]] bool empty() const { return runs_.empty(); }
  /// The jobs of which a record has ended since the last call.
  [[nodiscard]] std::vector<Slot> take_closed() { return std::exchange(closed_, {}); }

 private:
  struct ActiveRun {
    Slot slot{};
    BindingPtr binding;
    PackedJob added;  ///< The job's, as it was when this began.
    RunRecord record;
    std::vector<std::uint32_t> rules;  ///< A run for each, one after the other; the first is the current one.
    Usage spent;                       ///< What the claim used up.
    Respond waiter;
    Carry carry = Carry::none;
    std::vector<MetUpstream> upstreams;
    bool is_hook = false;
    bool alarm_raised = false;  ///< For skips: `on-failure` was told before they had a record.
    bool writes_record = true;  ///< Of a hook.
    ast::Box<Alert> alert;      ///< Of an `on-failure`, with neither its record nor its delivery.
    std::shared_ptr<Delivery> delivery;
    ast::Box<RunResult> overdue_alert;  ///< The steps, output and failure of the `on-failure` that it has called.
    std::optional<BackfillEnd> backfill;
    bool confirmed = false;  ///< Its claim is committed.
    PlaceId pool_place{};
    bool has_place = false;
    bool launched = false;
    bool replaced = false;
    bool retries = true;
    bool abandoned = false;
    std::shared_ptr<LiveRun> live;  ///< While a run that is no hook is going.
    /// The numbers of its records that are to be stopped, each with who waits for that.
    std::multimap<std::uint64_t, Respond> stops;
  };

  void tell_followers(const ActiveRun& run, bool queued);
  Ticket enter(ActiveRun run);
  void set_place(ActiveRun& run, bool has_place);
  void say(Event::Kind kind, const ActiveRun& run) const;
  void launch(Ticket ticket);
  /// Ends the claim's next runs, as far as they were stopped before they began. False if that closes it.
  bool pass_stopped(Ticket ticket);
  void hook_ended(ActiveRun& hook, RunResult result);
  void start_alerts();
  void alert_ended(ActiveRun& hook, const RunResult& result);
  void finish_record(ActiveRun& run);
  void abandon(Ticket ticket, Outcome outcome, const std::string& detail);
  void conclude(ActiveRun& run);
  void answer_stops(ActiveRun& run);
  void close(Ticket ticket);

  Workspace& space_;
  Gate& gate_;
  Pools& pools_;
  Alerts alerts_{space_};
  std::unordered_map<Ticket, ActiveRun> runs_;
  std::uint64_t tickets_ = 0;
  std::size_t places_taken_ = 0;
  std::uint32_t backfill_places_ = 0;
  std::vector<BackfillEnd> backfill_ends_;
  std::deque<Ticket> waiting_;  ///< Hooks and retries.
  std::vector<Slot> closed_;
};

}  // namespace sched::runtime
