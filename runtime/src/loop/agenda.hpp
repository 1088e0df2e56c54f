// All that the loop knows, as a state machine: it is told what happened and leaves Effects to carry out.
// It does no I/O and starts nothing. The loop calls it under one lock.
//
// An occurrence goes: due -> Pending -> Flight, claimed in a Parcel -> committed -> started -> ended.
#pragma once

#include <deque>
#include <set>
#include <unordered_map>
#include <vector>

#include "loop/job_table.hpp"
#include "loop/journal.hpp"
#include "sched/runtime/loop.hpp"

namespace sched::runtime {

struct Effects {
  std::vector<std::pair<Ticket, RunRequest>> starts;
  std::vector<Ticket> replaced;  ///< Runs to stop for `overlap replace`.
  std::vector<std::pair<Answer, CommandResult>> answers;
  std::vector<std::pair<Command, Answer>> forwards;  ///< For jobs that other nodes own.
  std::vector<ForwardedCommand> letters;
};

/// One load, taken in slices.
struct Loading {
  Loop::Load how = Loop::Load::add;
  std::uint32_t number = 0;
  Instant now;
  bool whole = false;  ///< The store is told the whole plan, not what changed.
  Binder binder;
  std::vector<bool> named;  ///< For each slot that it replaces: whether it has taken that job.
  std::vector<Offer> offers;
  /// Freed with it, outside the lock: now and then the allocator takes milliseconds over one.
  std::deque<Shared<Binding>> outgoing;
};

/// One move to newer zone files, taken in slices.
struct Rezoning {
  struct Renewal {
    std::shared_ptr<const JobSpec> before;  ///< Kept, so that its address stays its own.
    std::shared_ptr<const JobSpec> after;
  };
  std::shared_ptr<const ZoneDatabase> zones;
  std::unordered_map<const JobSpec*, Renewal> specs;
  Binder binder;
};

class Agenda {
 public:
  Agenda(const Clock& clock, const Store& store, const Loop::Settings& settings);

  // agenda_plan.cpp: which jobs there are.
  [[nodiscard]] Loading begin_load(Loop::Load how, std::size_t jobs);
  /// Takes the first of `jobs` out of the list, and returns the name that it got.
  SmallText take(Loading& loading, Jobs& jobs);
  /// After the last `take`, for each slot of `named`: retires a job that the load left out and checks an added one
  /// again.
  void review(Loading& loading, Slot slot);
  void end_load(Loading& loading);
  void rezone(Rezoning& rezoning, Slot slot);
  bool unload(const std::string& name);

  // agenda_runs.cpp: from a due time to a run's end.
  /// Reaches what is due, a bounded number of jobs at a time.
  void tick();
  [[nodiscard]] std::optional<Instant> next_alarm();
  void ended(Ticket ticket, RunResult result);
  void stop();

  // agenda_orders.cpp
  /// `job` is what an `add` compiled to. A letter is never forwarded.
  void obey(Command order, std::optional<Job> job, Answer answer, bool is_letter);
  void reply(Reply reply);

  // agenda_store.cpp: what the store says.
  [[nodiscard]] Journal& journal() { return journal_; }
  void committed(Update update);
  void commit_failed(const StoreError& error);
  void renew();
  void lose_lease();

  // agenda.cpp: questions.
  [[nodiscard]] Effects take_effects() { return std::exchange(effects_, {}); }
  [[nodiscard]] bool idle() const;
  [[nodiscard]] std::uint32_t extent() const { return table_.extent(); }
  [[nodiscard]] std::optional<JobStatus> status(Slot slot) const;
  [[nodiscard]] std::optional<JobStatus> status(const std::string& name) const;
  [[nodiscard]] Health health() const { return health_; }

 private:
  /// A record from its claim to its end, or an `on-success` or `on-failure` action that follows one.
  struct Flight {
    Slot slot{};
    Shared<Binding> binding;
    RunRecord record;
    std::vector<std::uint32_t> rules;  ///< A run for each, one after the other; the first is the current one.
    Usage spent;                       ///< What the claim used up.
    Answer waiter;
    bool is_hook = false;
    bool alarm_raised = false;  ///< For skips: `on-failure` was told before they had a record.
    bool has_place = false;
    bool launched = false;
    bool replaced = false;
    bool abandoned = false;  ///< Claimed under a lease that is lost.
  };

  struct Parked {
    Command order;
    std::optional<Job> job;
    Answer answer;
  };

  /// A job that has no run left. If it has more records by now, it has been started over since.
  struct Finished {
    SmallText name;
    std::uint64_t records = 0;
  };

  /// Puts whatever happens to an entry's progress during its lifetime into the journal.
  class Edit {
   public:
    Edit(Agenda& agenda, Slot slot);
    Edit(const Edit&) = delete;
    ~Edit();
    /// The change in the open parcel; null if no row holds the job's progress.
    [[nodiscard]] Change* change() const { return change_; }
    void record(RunRecord record) const;

   private:
    Agenda& agenda_;
    Entry& entry_;
    Change* change_ = nullptr;
  };

  [[nodiscard]] Instant now() const { return std::chrono::floor<Duration>(clock_.now()); }
  [[nodiscard]] static Progress progress_of(const Entry& entry);
  void say(Event::Kind kind, std::string_view message) const;
  void say(Event::Kind kind, const Flight& flight) const;
  void set_tenure(Slot slot, Tenure tenure);
  /// Frees what a quiet entry no longer needs, the entry itself if it is on its way out.
  void tidy(Slot slot);

  void tell_apart(Job& job) const;
  void install(Loading& loading, Slot slot, const Job& job);
  /// Makes way for the plan's job if the slot's name is an added job's, and returns whether it was.
  bool displace_added(Slot slot);
  void say_displaced(std::string_view name) const;
  void set_progress(Slot slot, Progress progress, Binder& binder);
  void start_up(Slot slot);
  void redefine(Slot slot, Shared<Binding> binding, Binder& binder);
  void retire(Slot slot);
  /// Jobs that come at run time have no end in number, so only the latest to finish are kept.
  void note_finished(const Entry& entry);
  void forget_finished();
  [[nodiscard]] std::optional<Slot> pop_finished(std::deque<Finished>& finished);

  void plan_next(Slot slot);
  void reach(Slot slot, Instant at);
  /// Before a job changes: leaves none of its occurrences up to `at` unaccounted for, paused or not.
  void bring_up_to(Slot slot, Instant at);
  [[nodiscard]] policy::Admission admission(const Entry& entry, Cause cause) const;
  void admit(Slot slot, policy::Stretch stretch);
  void enqueue(Slot slot, Pending pending);
  void advance(Slot slot);
  void claim(Slot slot, Pending pending);
  void write_off_waiting(Slot slot, Cause cause);
  void drop_pending(Slot slot, const std::string& cause);
  void launch(Ticket ticket);
  void finish_record(Flight& flight);
  void abandon(Ticket ticket, Outcome outcome, const std::string& detail);
  void conclude(Flight& flight);
  void follow_up(Flight hook);
  void raise_early_alarm(Slot slot);
  void close(Ticket ticket);
  void fill_places();
  void correct_clock(Instant at);

  [[nodiscard]] static CommandResult name_in_use(std::string_view name);
  void unpark();
  [[nodiscard]] std::vector<JobRow>::iterator find_unusable(std::string_view name);
  [[nodiscard]] CommandResult add(const Command& order, Job job);
  [[nodiscard]] CommandResult remove(Slot slot);
  [[nodiscard]] CommandResult set_paused(Slot slot, bool paused);
  void trigger(Slot slot, bool wait, Answer answer);

  void confirm(Ticket ticket, const Parcel& parcel, bool won);
  void take_over(Update& update);
  void adopt(JobRow row, Binder& binder);
  void note_interrupted(RunRecord record);
  void leave(Slot slot);
  void forget_unclaimed(const std::vector<Offer>& offers);
  void give_away(Update& update);
  /// Gives the job up if this node has too many and nothing of it is running.
  void shed(Slot slot);
  /// Whether the store could take this node for the job's owner when it no longer is.
  [[nodiscard]] bool may_have_left(const std::string& name);

  const Clock& clock_;
  const Loop::Settings& settings_;
  const bool durable_;
  const bool shared_;

  JobTable table_;
  Journal journal_;
  Effects effects_;
  Health health_;
  std::unordered_map<Ticket, Flight> flights_;
  std::uint64_t tickets_ = 0;
  std::size_t places_taken_ = 0;   ///< Of `max_running`.
  std::deque<Slot> line_;          ///< Jobs that wait for a place.
  std::deque<Ticket> aftermaths_;  ///< These too, and they go first.
  std::vector<Parked> parked_;     ///< Orders that wait for the store to hand over their jobs.
  std::deque<Finished> finished_added_;
  std::deque<Finished> finished_piecemeal_;
  /// For a job that was loaded while earlier loads were unanswered: the load whose offer brings its row.
  std::unordered_map<Slot, std::uint32_t> awaited_loads_;
  std::set<std::string, NameOrder> unloaded_;  ///< Loaded again, these start over.
  std::vector<JobRow> unusable_;               ///< Added jobs that need a name which the plan no longer defines.

  Instant live_since_;
  Instant high_water_;  ///< No recurring job's last due time is later.
  std::uint32_t loads_ = 0;
  std::uint32_t answered_loads_ = 0;
  std::size_t surplus_ = 0;  ///< The jobs that are still to be given to other nodes.
  bool loading_ = false;
  bool handed_over_ = false;  ///< The store has answered the first load.
  bool all_finished_ = false;
  bool stopping_ = false;
};

}  // namespace sched::runtime
