// What the loop holds for one job. An Entry is kept small: all that only a busy job needs is in its Activity.
#pragma once

#include <algorithm>
#include <boost/container/string.hpp>
#include <compare>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "loop/binding.hpp"
#include "sched/runtime/policy.hpp"

namespace sched::runtime {

/// An entry's place in the JobTable.
enum class Slot : std::uint32_t {};
/// Names a record from its claim to its end.
enum class Ticket : std::uint64_t {};
/// Names a run's wait for its upstreams.
struct GateTicket {
  Slot slot{};
  std::uint64_t number = 0;
  auto operator<=>(const GateTicket&) const = default;
};

using Respond = std::function<void(CommandResult)>;

/// Rule by rule, and never below 0: an edit may have cleared a count meanwhile.
void take_off(Usage& used, const Usage& part);

/// What the claim of a backfill's occurrence has beyond any other.
struct BackfillClaim {
  std::uint64_t id = 0;
  std::vector<std::uint32_t> rules;  ///< One for each preset.
  PlaceId place{};
};

/// Occurrences that have been reached but not yet claimed.
struct Pending {
  policy::Stretch stretch;
  /// Set for a run in the job's stored queue. The others are found again, after a crash, from its last due time.
  std::optional<std::uint32_t> rule;
  Respond waiter;             ///< Of a trigger that waits for the outcome.
  bool alarm_raised = false;  ///< For skips: `on-failure` was told before they had a record.
  ast::Params params;         ///< As in a QueuedRun.
  bool cancelled = false;     ///< It is recorded as `stopped`, and does not run.
  Origin origin = Origin::calendar;
  Carry carry = Carry::none;
  UpstreamWait upstreams;
  GateTicket ticket;       ///< While it is held.
  std::string detail;      ///< For the record of a skip.
  bool for_pause = false;  ///< Of a skip for an upstream: see `pause_mark`.
  std::optional<BackfillClaim> backfill;

  [[nodiscard]] bool is_trigger() const { return stretch.cause == Cause::trigger; }
};

[[nodiscard]] Pending pending_of(QueuedRun run, Respond waiter = {});

struct Activity {
  std::optional<Instant> paused_until;
  Usage used;
  std::optional<Timeline> timeline;
  /// In order: the last due time is stored only up to the first run that still waits.
  std::list<Pending> pending;
  std::list<Pending> held;          ///< Runs that wait for upstreams. Each is in the stored queue.
  Instant admitted;                 ///< The due time of the last of those that `overlap` let through.
  std::vector<RunSummary> latest;   ///< As in Progress.
  std::vector<Ticket> going;        ///< Claimed, or running.
  std::vector<Backfill> backfills;  ///< As in Progress.
  /// The runs due up to here may have waited for a place that a backfill held, so none is skipped for them.
  Instant held_up_until = Instant::min();
  std::uint32_t backfilling = 0;   ///< So many of `going` belong to backfills.
  std::uint32_t places = 0;        ///< Those that the rest of `going` holds.
  std::uint32_t references = 0;    ///< Changes and records on their way; the entry stays while there are any.
  std::uint32_t skips = 0;         ///< In a row.
  Instant last_skip;               ///< The due time of the last of those.
  std::uint64_t change_batch = 0;  ///< The batch that holds its latest change, and where in it.
  std::size_t change_index = 0;
  ast::Box<AlertState> alerts;
  ast::Box<Anchors> anchors;
  ast::Box<Progress> left;  ///< What the job had when it began to leave this node, to store its alerts with.
  bool in_line = false;     ///< Waiting for a place.

  [[nodiscard]] bool has_backfill() const { return std::ranges::any_of(backfills, &Backfill::going); }
  /// Whether it holds anything that a quiet job needs.
  [[nodiscard]] bool has_progress() const {
    return paused_until || !used.empty() || !latest.empty() || !backfills.empty() || skips > 0 || alerts || anchors;
  }
  [[nodiscard]] bool nothing_waits() const { return pending.empty() && held.empty(); }
  [[nodiscard]] bool quiet() const { return nothing_waits() && going.empty() && references == 0 && !in_line; }
};
inline const Activity no_activity{};

enum class Ownership : std::uint8_t {
  none,  ///< The store has not handed it over; in a cluster another node may have it.
  owned,
  leaving,  ///< To be released once its runs have ended.
};

struct Entry {
  boost::container::string spelling;
  HeldBinding binding;  ///< Null in a vacant slot. Set through `rebind`.
  std::unique_ptr<Activity> activity;
  Instant last_due;
  Instant next_due = never;
  std::uint64_t records : 48 = 0;
  Ownership ownership : 2 = Ownership::none;
  bool retired : 1 = false;  ///< Out of the plan. It stays while it has runs, or if no store keeps its progress.
  bool paused : 1 = false;
  bool starting : 1 = false;   ///< It has not been owned since the scheduler's start.
  bool piecemeal : 1 = false;  ///< It came in a load that only adds.
  bool listed_finished : 1 = false;
  bool skips_unknown : 1 = false;    ///< Only history knows how many skips in a row it came with.
  bool leader_finished : 1 = false;  ///< Of a job that `is_pushed`: its leader has no occurrence left.

  [[nodiscard]] std::string_view name() const { return {spelling.data(), spelling.size()}; }
  void rename(std::string_view name) { spelling.assign(name.data(), name.size()); }
  /// Neither vacant nor retired.
  [[nodiscard]] bool current() const { return binding && !retired; }
  [[nodiscard]] bool owned() const { return ownership == Ownership::owned; }
  /// It is leaving, and its row can still be written.
  [[nodiscard]] bool has_left() const { return ownership == Ownership::leaving && peek().left; }
  [[nodiscard]] bool quiet() const { return !activity || activity->quiet(); }
  [[nodiscard]] const Task& task() const { return *binding.task(); }
  [[nodiscard]] const Schedule& schedule() const { return *binding->spec.schedule; }
  [[nodiscard]] Recurrence recurrence() const { return binding->spec.recurrence(); }
  [[nodiscard]] const Links& links() const { return task().links(); }
  [[nodiscard]] bool has_upstreams() const { return !links().upstreams.empty(); }
  /// The job whose due times it has: itself, unless it follows another.
  [[nodiscard]] std::string_view leader() const {
    return links().follows() ? std::string_view{links().leader} : name();
  }

  /// The activity, to read. Unlike `busy`, it makes none.
  [[nodiscard]] const Activity& peek() const { return activity ? *activity : no_activity; }
  [[nodiscard]] Activity& busy() {
    if (!activity) activity = std::make_unique<Activity>();
    return *activity;
  }

  void rebind(BindingPtr other) {
    binding = HeldBinding{std::move(other)};
    if (activity) activity->timeline.reset();
  }

  /// Kept while the job is busy.
  [[nodiscard]] Timeline timeline() const {
    if (!activity) return binding->timeline(name());
    if (!activity->timeline) activity->timeline = binding->timeline(name(), anchors());
    return *activity->timeline;
  }

  [[nodiscard]] const Anchors& anchors() const {
    static const Anchors none;
    return peek().anchors ? *activity->anchors : none;
  }

  void set_anchors(const Anchors& other) {
    if (other == anchors()) return;
    busy().anchors = other == Anchors{} ? ast::Box<Anchors>{} : other;
    activity->timeline.reset();
  }

  [[nodiscard]] const Usage& used() const { return peek().used; }

  /// Every occurrence up to here has been reached.
  [[nodiscard]] Instant horizon() const {
    for (auto waiting = peek().pending.rbegin(); waiting != peek().pending.rend(); ++waiting) {
      if (!waiting->rule) return std::max(last_due, waiting->stretch.last);
    }
    return last_due;
  }

  /// A follower has the rules of its leader, but runs when that does.
  [[nodiscard]] bool has_head(Cadence cadence) const { return schedule().has_cadence(cadence) && !links().follows(); }
  /// It follows a leader whose due times are not fixed, so each of its runs comes from one of the leader's.
  [[nodiscard]] bool is_pushed() const { return links().follows() && !schedule().has_fixed_due_times(); }
  /// No run is left to claim.
  [[nodiscard]] bool finished() const {
    if (next_due != never || (is_pushed() && !leader_finished)) return false;
    return peek().nothing_waits() && !peek().has_backfill();
  }
  [[nodiscard]] bool done() const { return finished() && peek().going.empty(); }
  /// It will not run again unless it is loaded again.
  [[nodiscard]] bool spent() const { return retired || (owned() && done()); }

  [[nodiscard]] Progress progress() const;
  /// A rule for each preset that the occurrence has, also if it is before `start`.
  [[nodiscard]] std::vector<std::uint32_t> rules_of(Occurrence occurrence, Instant start) const;
};
static_assert(sizeof(Entry) <= 64, "a million jobs pay for every byte");

}  // namespace sched::runtime
