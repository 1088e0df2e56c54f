// The runs that the runner has going, and how they are stopped.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <unordered_map>

#include "loop/workspace.hpp"

namespace sched::runtime {

/// Lives on the reactor.
class StartedRuns {
 public:
  struct Handlers {
    std::function<void(Ticket, RunResult)> ended;
    std::function<void(Ticket, RunRequest::Rest)> rest;
    std::function<void(Ticket, RunResult)> overdue;
    /// Takes runs that have changed out of the list, a second after the first of them did. It may be empty.
    std::function<void(std::deque<Ticket>&)> checkpoint;
  };

  StartedRuns(Clock& clock, Runner& runner, Handlers handlers)
      : clock_(clock), runner_(runner), handlers_(std::move(handlers)) {}

  void start(Ticket ticket, RunRequest request);
  /// Does nothing if the run has ended.
  void signal(Ticket ticket, Effects::Signal signal);
  void stop_all(Run::Force force, const std::string& reason);
  /// Stops them all after `grace`. A second call ends the grace, and a third kills.
  void shut_down(Duration grace);

 private:
  struct Started {
    std::unique_ptr<Run> run;
    std::unique_ptr<Timer> deadline;
  };

  void end_grace();
  void plan_checkpoint();

  Clock& clock_;
  Runner& runner_;
  const Handlers handlers_;
  std::unordered_map<Ticket, Started> runs_;
  std::unique_ptr<Timer> grace_;
  std::deque<Ticket> changed_;
  std::unique_ptr<Timer> checkpoint_;
  bool overtime_ = false;
};

}  // namespace sched::runtime
