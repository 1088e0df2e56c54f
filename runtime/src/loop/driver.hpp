// Carries out what the Agenda decides: sets the alarm, commits batches, starts and stops runs. It holds the lock.
#pragma once

#include <asio/thread_pool.hpp>
#include <atomic>
#include <memory>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>
#include <variant>

#include "loop/agenda.hpp"
#include "loop/lease.hpp"
#include "loop/started_runs.hpp"

namespace sched::runtime {

class Loop::Driver : public std::enable_shared_from_this<Driver> {
 public:
  Driver(Reactor& reactor, Clock& clock, Store& store, Runner& runner, Settings settings);

  void attach();
  /// Once this returns, no other thread uses the driver.
  void detach();

  template <class Function>
  auto read(const Function& function) {
    const std::scoped_lock lock(mutex_);
    return function(std::as_const(agenda_));
  }

  /// Runs `function` under the lock, and has the reactor see to what follows from it.
  template <class Function>
  void change(const Function& function) {
    locked(function);
    wake();
  }

  /// Calls `visit` for 0 to `count`, letting go of the lock now and then.
  template <class Function>
  void in_slices(std::size_t count, const Function& visit) {
    constexpr std::size_t slice = 128;
    for (std::size_t index = 0; index < count;) {
      // A mutex is not fair: taken again at once, it could keep the reactor out for the whole load.
      while (reactor_waits_ > 0) std::this_thread::yield();
      const std::scoped_lock lock(mutex_);
      for (const std::size_t end = std::min(count, index + slice); index < end; ++index) visit(agenda_, index);
      agenda_.settle();
    }
  }

  template <class Function>
  void each_slot(const Function& visit) {
    in_slices(read([](const Agenda& agenda) { return agenda.space.jobs.extent(); }),
              [&](Agenda& agenda, std::size_t index) { visit(agenda, Slot{static_cast<std::uint32_t>(index)}); });
  }

  [[nodiscard]] Timestamp now() const { return clock_.now(); }
  std::vector<std::string> load(Jobs jobs, Load how);
  void rezone(const std::shared_ptr<const ZoneDatabase>& zones);
  void refresh_added();
  void submit(Submission submission);
  void stop(Duration grace);

 private:
  template <class Function>
  void locked(const Function& function) {
    ++reactor_waits_;
    const std::scoped_lock lock(mutex_);
    --reactor_waits_;
    function(agenda_);
    agenda_.settle();
  }

  /// A handler that does nothing once the loop is gone.
  [[nodiscard]] std::function<void()> guarded(std::function<void()> function);
  void wake();
  void pump();
  [[nodiscard]] bool may_send(const Journal& journal) const;
  [[nodiscard]] PendingBatch* next_batch(Journal& journal);
  void hold(std::unique_ptr<Timer>& timer, Duration wait);
  void send(PendingBatch& pending);
  void receive(std::variant<Update, StoreError> answer, bool renewed);
  void carry_out(Effects effects);
  void checkpoint(std::deque<Ticket>& changed);
  void forward(Command command, Respond respond);

  /// Throws StoreError.
  [[nodiscard]] std::vector<JobRow> rows(bool paused_only);
  /// For a load that could not read the store: finds the heirs of pauses before any of it is committed.
  [[nodiscard]] std::function<void(Batch&)> defer_pause_heirs(Jobs plan);
  [[nodiscard]] std::optional<Instant> start_of(std::string_view job);
  /// Runs work that may be slow, such as compiling, where it holds up neither the reactor nor a commit.
  void in_background(std::optional<asio::thread_pool>& thread, std::function<void()> work);
  /// Runs `compile`, and then checks all added jobs again if a plan was loaded meanwhile.
  void against_plan(const std::function<void()>& compile);
  void compile_rows(AddedRows rows);
  void prepare_and_handle(Submission submission);
  void recompile_added();

  // driver_backfills.cpp
  [[nodiscard]] std::optional<Progress> progress_of(const std::string& job);
  void backfill(const Submission& submission);
  /// Takes a command that stops a job's backfill, if others may have been begun with that.
  [[nodiscard]] bool stop_downstream_first(Submission& submission);
  void submit_in_order(std::vector<Command> commands, const std::string& job, Respond respond);
  void submit_next(const std::shared_ptr<std::vector<Command>>& reversed,
                   const std::function<void(CommandResult, bool)>& note);

  Reactor& reactor_;
  Clock& clock_;
  Store& store_;
  const Settings settings_;

  std::mutex load_mutex_;
  std::mutex mutex_;
  Agenda agenda_;
  std::atomic<int> reactor_waits_ = 0;
  std::atomic<bool> pump_posted_ = false;
  std::atomic<std::uint64_t> plans_ = 0;  ///< The loads that have replaced the plan.
  std::stop_source stopping_;
  std::mutex threads_mutex_;  ///< Each thread starts when it is first needed.
  std::optional<asio::thread_pool> store_thread_;
  std::optional<asio::thread_pool> forward_thread_;
  std::optional<asio::thread_pool> compile_thread_;
  std::optional<asio::thread_pool> second_compile_thread_;  ///< For every other page of a large state, at the start.

  // The rest belongs to the reactor.
  StartedRuns runs_;
  std::optional<Lease> lease_;
  std::optional<Instant> alarm_;  ///< What the clock's alarm is set to, unless it has rung since.
  bool alarm_rang_ = false;
  bool committing_ = false;
  std::uint64_t pages_ = 0;  ///< Of rows, that have gone to the compiler.
  unsigned failures_ = 0;    ///< Commits, in a row.
  SteadyTime sent_at_;
  std::unique_ptr<Timer> group_commit_;
  std::unique_ptr<Timer> backoff_;
};

}  // namespace sched::runtime
