// Where state is kept. A store is blocking, batched and free of policy.
//
// A job's row has a definition, which the latest load sets, and a progress, which only the row's owner changes.
// With one scheduler, that scheduler owns every row that it offers. With several, each holds a lease and owns a share.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "sched/ast/box.hpp"
#include "sched/runtime/alert.hpp"
#include "sched/runtime/command.hpp"
#include "sched/runtime/places.hpp"

namespace sched::runtime {

/// The message names the cause and holds no password.
class StoreError : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    passing,  ///< Disk full, database away: try again.
    lasting,  ///< Newer, damaged, in use, bad URL, login refused.
  };
  StoreError(Kind kind, const std::string& message, bool upgraded = false)
      : std::runtime_error(message), kind_(kind), upgraded_(upgraded) {}
  [[nodiscard]] Kind kind() const { return kind_; }
  /// A later release has upgraded the state, so even a scheduler that is under way cannot go on.
  [[nodiscard]] bool upgraded() const { return upgraded_; }

 private:
  Kind kind_;
  bool upgraded_;
};

/// Shared by the jobs that say the same.
struct Timing {
  ScheduleText schedule;
  Duration jitter{};
  std::uint64_t hash = 0;  ///< Of the rest: it tells texts apart, not meanings.
  /// The version of the language that `schedule` is written in.
  std::uint32_t language = current_language;
  /// As in Scope. Being in the hash, it keeps a node from running a job as the user of an earlier plan. Epochs lack it.
  std::string user;
  bool operator==(const Timing&) const = default;
};

struct Definition {
  std::string name;  ///< The key, whatever its letter case (`lower_case`).
  std::shared_ptr<const Timing> timing;
  PackedJob added;  ///< None for a job of the plan.
  Instant since;    ///< When the row took this hash, or came back from retirement.
};

/// A span of a row's past: a timing that it had, or a spell out of the plan. It begins where the one before it ends.
struct Epoch {
  std::shared_ptr<const Timing> timing;
  Instant until;
  bool retired = false;
};

/// The jobs to which a run's success carries on. Stored by number.
enum class Carry : std::uint8_t {
  none,
  followers,  ///< Those after it that have no schedule of their own.
  all,        ///< Also the occurrences of the others that pair with its due time.
};

/// An upstream whose run has ended `ok`.
struct MetUpstream {
  std::string job;
  ast::Params results;
  bool operator==(const MetUpstream&) const = default;
};

/// How far a run has come in its wait for the jobs that it is `after`.
struct UpstreamWait {
  bool over = false;
  std::vector<MetUpstream> met;      ///< Kept here, since their records may be gone by the time the others end.
  std::vector<std::string> awaited;  ///< The first few of the others, to show.
  bool operator==(const UpstreamWait&) const = default;
};

/// A run that is owed although the calendar no longer shows it: a trigger, one that waits for upstreams, or one that
/// waited through an edit.
struct QueuedRun {
  Instant due;
  Cause cause = Cause::trigger;
  std::uint32_t rule = 0;
  ast::Params params;  ///< If there are any, they stand in the place of the rule's preset.
  Carry carry = Carry::none;
  UpstreamWait upstreams;
  bool operator==(const QueuedRun&) const = default;
};

struct Progress {
  std::uint64_t hash = 0;  ///< Of the timing under which it was made; differs from the definition's after an edit.
  Instant start;
  Instant last_due;  ///< Every occurrence up to here is accounted for.
  Usage used;
  std::uint64_t records = 0;  ///< The number of the job's latest record.
  bool paused = false;
  bool finished = false;
  std::vector<QueuedRun> queued;
  std::uint64_t action = 0;  ///< While an unnamed job is paused: a hash of its action, to know it by after an edit.
  std::optional<Instant> paused_until;  ///< The end of a pause that has one. What is due at that instant runs.
  ast::Box<AlertState> alerts;
  /// Of a job that others are `after`: the records that stand for its latest occurrence, one for each preset. One with
  /// the number 0 was going when the job changed hands, and only history knows its end.
  std::vector<RunSummary> latest;
  std::optional<std::uint64_t> jitter_seed;  ///< As in Recurrence, under the timing of `hash`.
  ast::Box<Anchors> anchors;
  std::vector<Backfill> backfills;  ///< Those that are going, and the last few that have ended.
  bool operator==(const Progress&) const = default;
};

struct JobRow {
  JobId id{};
  Definition definition;
  Progress progress;
  bool retired = false;  ///< Out of the plan, or removed. Its progress and history stay.
  std::string owner;     ///< The node, in a shared store.
  Instant retired_at;
  /// Oldest first, and written by `take_offer` alone. With these, the next owner accounts for all that fell due
  /// before an edit.
  std::vector<Epoch> epochs;

  /// Some occurrence from before its retirement may have no record yet.
  [[nodiscard]] bool unsettled() const { return retired && progress.last_due < retired_at; }
};

struct Offer {
  enum class Mode : std::uint8_t {
    /// A new row starts with {hash, start = last_due = since}. An old one keeps its progress, and also its `since`
    /// unless it was retired or its hash changes; a row that would not change is not written. A job of the plan
    /// that takes an added job's row starts over all the same.
    keep,
    /// The progress starts over too, all but `records`.
    restart,
    /// As `restart`, but it is refused if the name has a row that is neither retired nor finished, or one in which
    /// the same job in parts has finished.
    create,
  };
  Definition definition;
  Mode mode = Mode::keep;
  bool paused = false;  ///< The row is paused, if this offer makes it or brings it back from retirement.
  bool reread = false;  ///< If this scheduler owns the row, a shared store hands it over again.
  std::optional<Instant> paused_until;  ///< With `paused`.
};

/// A compare-and-set of one row's progress. It wins if this scheduler owns the row, the row is not retired, the
/// definition's hash is `progress.hash`, and the row's hash, last due time, usage and records are those of `expected`.
struct Change {
  JobId id{};
  Progress expected;
  Progress progress;
  std::vector<RunRecord> records;  ///< New ones, written only if it wins.
  /// For a row of `Update::unsettled`. It wins, on the same terms, only if the row is retired and
  /// nobody owns it.
  bool settles = false;
};

/// A command that reached this scheduler through a shared store.
struct ForwardedCommand {
  std::int64_t id = 0;
  Command command;
};

struct ForwardedResult {
  std::int64_t id = 0;  ///< The command's.
  CommandResult result;
};

/// A run that a job owes because of a run of a job that it is `after`.
struct CarriedRun {
  std::string job;
  Instant due;
  Cause cause = Cause::trigger;
  bool repeats = false;  ///< It repeats an occurrence, and is dropped if the job has not reached that yet.
};

/// A shared store keeps a carried run in its job's inbox until the owner has taken it.
struct InboxItem {
  std::int64_t id = 0;
  JobId row{};
  CarriedRun run;
};

/// Asks where a job stands once the batch has been applied.
struct Lookup {
  std::string job;
  bool history = false;
  std::uint64_t recent_until = 0;  ///< If set, it asks for the `recent_runs` records up to that number.

  static constexpr std::uint64_t recent_runs = 50;
};

/// Its parts are read in the order in which a run moves through them, so one that is on its way is in at least one.
struct LookupResult {
  std::string job;
  std::vector<CarriedRun> inbox;
  std::optional<JobRow> row;
  std::optional<std::vector<RunSummary>> history;  ///< All that is kept, in any order.
  std::vector<RunSummary> recent;                  ///< Oldest first.
};

/// One transaction, applied in the order of the fields.
struct Batch {
  /// Counts from 1. After a failure the same batch comes again; if it had been committed after all, it is not
  /// applied twice and gets the same answer.
  std::uint64_t sequence = 0;
  /// This scheduler has given up its lease and all its rows: end it as if it had expired, and take a new one.
  bool rejoin = false;
  /// The jobs that this scheduler can run. It may own a plan's row only while the hash is the one that it offered.
  std::vector<Offer> offers;
  /// If one offer is refused, all are. Only a shared store need look: a sole scheduler knows every live row.
  bool all_or_none = false;
  /// The offers are the whole plan: retire every other row that is not an added job.
  bool whole_plan = false;
  std::vector<Change> changes;  ///< At most one for each row.
  /// Written whoever owns the row, over any record of the same job and number.
  std::vector<RunRecord> records;
  /// Names. Their offers are withdrawn. In a shared store a retired row stays with its owner, whoever retired it, until
  /// that releases it: its runs may still be going. Any other store releases it at once.
  std::vector<std::string> retired;
  Instant retired_at;  ///< For the rows that `whole_plan` and `retired` retire.
  std::vector<JobId> released;
  std::vector<ForwardedResult> replies;
  std::vector<std::int64_t> returned;  ///< Forwarded commands that were not acted on, to be delivered again.
  /// Renew the lease, end those that have expired, and look for rows to own, rows to give up and forwarded commands.
  bool renew = false;
  /// With `renew`: owned added jobs that this scheduler cannot compile. A shared store revokes them if another may.
  std::vector<JobId> unusable;
  /// This scheduler is stopping: from here on a shared store gives it no rows and no commands.
  bool leaving = false;

  /// For a shared store to put in inboxes. One with a `row` is in that row's change, and is put there only if that
  /// loses.
  std::vector<InboxItem> carried;
  std::vector<InboxItem> received;  ///< To be taken out of their inboxes, unless their row's change loses.
  std::vector<Lookup> lookups;      ///< At most one for each job.
  bool wakes_others = false;        ///< Other nodes may be waiting for what it writes.
  /// For a shared store, in place of this lease's earlier demand. What is taken stays so until the lease is ended.
  std::optional<PlaceDemand> places;
};

struct Update {
  std::vector<JobId> lost;             ///< The rows whose change did not win. They are still owned until released.
  std::vector<std::string> refused;    ///< The names whose `create` was refused.
  std::vector<std::string> displaced;  ///< Added jobs with runs left whose names the plan has taken.
  /// Rows that this scheduler now owns and did not before; added jobs need no offer. A store with one scheduler hands
  /// over each row in the batch that offers it, and the added jobs from the first batch on.
  std::vector<JobRow> adopted;
  bool more = false;  ///< Such a store has more added jobs to hand over, with the next `renew`.
  /// Records of the adopted rows that an earlier owner left `running`, now `interrupted`.
  std::vector<RunRecord> interrupted;
  /// Unsettled rows that nobody owns, with their epochs: after a batch with `whole_plan` or `renew`, and the first.
  std::vector<JobRow> unsettled;
  std::vector<LookupResult> looked_up;  ///< One for each of `Batch::lookups`.
  /// Of a shared store: all that is in the inboxes of the rows that it owns, oldest first. It is read after
  /// `looked_up`, in each batch that has `renew`, lookups or adopted rows.
  std::vector<InboxItem> inbox;
  Allotment places;  ///< After a batch with `places`.

  // The rest is for shared stores, after a batch with `renew`.
  std::vector<JobId> revoked;              ///< Owned rows that another node has retired or given another hash.
  std::vector<JobId> retired;              ///< Those of `revoked` that are retired.
  std::size_t surplus = 0;                 ///< How many rows to release so that work is spread evenly.
  std::vector<ForwardedCommand> commands;  ///< For rows that it owns, or for no row. Each is delivered once.
  bool all_finished = false;               ///< Every row is retired or finished.
  bool expired = false;                    ///< After any batch: the lease had run out, and every change is lost.
};

class StoreReader;

/// The writing side, used by one thread at a time. History is cut to `kept_runs` a job as it is written.
class Store {
 public:
  virtual ~Store() = default;

  /// Durable once it returns. Throws StoreError.
  [[nodiscard]] virtual Update commit(const Batch& batch) = 0;
  [[nodiscard]] virtual StoreReader& reader() = 0;

  /// False for a store that begins empty and ends with the process, and whose commits never block. A scheduler gives
  /// such a store rows for added jobs alone; the records of the plan's jobs have no job id.
  [[nodiscard]] virtual bool durable() const { return true; }
  /// For a shared store: how long a lease holds after a batch with `renew` is sent, or sent again.
  [[nodiscard]] virtual std::optional<Duration> lease() const { return std::nullopt; }
  /// For a shared store: the id of the current lease, or 0. Safe to call from any thread.
  [[nodiscard]] virtual std::int64_t lease_id() const { return 0; }
  /// For a shared store: `notify` is called, on any thread, when a `renew` would find something. It is not called
  /// again once it has been replaced.
  virtual void watch(const std::function<void()>& /*notify*/) {}
};

[[nodiscard]] std::unique_ptr<Store> make_memory_store(std::uint64_t max_output = default_max_output);

}  // namespace sched::runtime
