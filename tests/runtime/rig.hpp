// A loop on a manual clock, whose runs end when the test says and whose store fails when the test says.
#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "runtime/fakes.hpp"
#include "sched/runtime/loop.hpp"
#include "support/manual_clock.hpp"

namespace sched::testing {

using Lines = std::vector<std::string>;

/// `2027-01-04T00:00:00Z`
Instant at(const std::string& moment);

/// Of the functions that a plan may call, `quick` and `alert` end at once, `broken` fails at once, and `slow` goes on
/// until `finish` or until it is stopped.
class Rig {
 public:
  enum class State { memory, sqlite };

  explicit Rig(State state = State::sqlite, const std::string& start = "2027-01-04T00:00:00Z");
  ~Rig();

  /// Starts a scheduler if none is up, and loads the whole plan.
  void load(const std::string& text, runtime::Loop::Load how = runtime::Loop::Load::replace);
  /// As a crash does: nothing more is stored.
  void crash();
  /// What a job's state must outlast. A restart stops the scheduler first, and an edit does not end it.
  enum class Upset { restart, crash, edit };
  /// Then loads the plan, in which an edit puts `2101` for `2100`.
  void upset(Upset how, std::string plan);
  /// Ends the oldest run that is going.
  void finish(runtime::Outcome outcome = runtime::Outcome::ok);
  FakeRun& oldest_run();
  FakeRun& newest_run();
  /// Ends the oldest run of that job.
  void finish(const std::string& job, runtime::Outcome outcome = runtime::Outcome::ok, ast::Params results = {});
  runtime::CommandResult submit(runtime::Command command);
  runtime::CommandResult command(runtime::Command::Kind kind, const std::string& job);
  runtime::CommandResult add(const std::string& text, bool replace = false);

  /// `00:00:10 ok`, `00:00:20..00:00:50 4 missed down`: each record of a job.
  Lines history(const std::string& job);
  /// `name 00:00:10`: each start since the last call, with its due time and any outcome that it is told of.
  Lines starts();
  [[nodiscard]] std::size_t going() const;

  runtime::ManualClock& clock();
  runtime::Loop& loop() { return *loop_; }
  runtime::StoreReader& reader();

  std::size_t max_running = 1000;
  bool store_fails = false;
  bool hooks_fail = false;
  bool at_a_request = false;  ///< That is where they fail.
  bool added_jobs_compile = true;
  std::function<void()> on_compile = [] {};
  std::size_t commits = 0;
  Lines log;  ///< The messages that are not about one run.
  /// Every run, with the clock's time at its start.
  std::vector<std::pair<runtime::RunRequest, Timestamp>> requests;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
  std::unique_ptr<runtime::Loop> loop_;
  std::size_t reported_ = 0;
};

}  // namespace sched::testing
