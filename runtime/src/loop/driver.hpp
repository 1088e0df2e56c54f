// Carries out what the Agenda decides: sets the alarm, commits batches, starts and stops runs, and gives slow work a
// thread.
#pragma once

#include <asio/thread_pool.hpp>
#include <atomic>
#include <memory>
#include <mutex>
#include <stop_token>
#include <variant>

#include "loop/lease.hpp"
#include "loop/loader.hpp"
#include "loop/started_runs.hpp"

namespace sched::runtime {

class Loop::Driver : public std::enable_shared_from_this<Driver> {
 public:
  Driver(Reactor& reactor, Clock& clock, Store& store, Runner& runner, Settings settings);

  void attach();
  /// Once this returns, no other thread uses the driver.
  void detach();

  [[nodiscard]] SharedAgenda& agenda() { return agenda_; }
  [[nodiscard]] Loader& loader() { return loader_; }
  [[nodiscard]] Timestamp now() const { return clock_.now(); }
  void submit(Submission submission);
  void stop(Duration grace);

 private:
  /// A handler that does nothing once the loop is gone.
  [[nodiscard]] std::function<void()> guarded(std::function<void()> function);
  /// Runs work that may be slow, such as compiling, where it holds up neither the reactor nor a commit.
  void in_background(std::optional<asio::thread_pool>& thread, std::function<void()> work);
  void wake();
  void pump();
  [[nodiscard]] bool may_send(const Journal& journal) const;
  /// Has the Agenda reach what is due. Returns the batch to commit now, if there is one.
  [[nodiscard]] PendingBatch* tick();
  void hold(std::unique_ptr<Timer>& timer, Duration wait);
  void send(PendingBatch& pending);
  void receive(std::variant<Update, StoreError> answer, bool renewed);
  void carry_out(Effects effects);
  void forward(Command command, Respond respond);

  Reactor& reactor_;
  Clock& clock_;
  Store& store_;
  const Settings settings_;

  std::stop_source stopping_;
  SharedAgenda agenda_{clock_, store_, settings_, [this] { wake(); }};
  Loader loader_{agenda_, clock_, store_, settings_, stopping_.get_token()};
  std::atomic<bool> pump_posted_ = false;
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
