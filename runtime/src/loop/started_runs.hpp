// The runs that the runner has going, and how they are stopped.
#pragma once

#include <deque>
#include <memory>
#include <unordered_map>

#include "loop/shared_agenda.hpp"

namespace sched::runtime {

/// Lives on the reactor.
class StartedRuns {
 public:
  /// With `checkpoints`, how far a run has come is stored a second after it has changed.
  StartedRuns(SharedAgenda& agenda, Clock& clock, Runner& runner, bool checkpoints)
      : agenda_(agenda), clock_(clock), runner_(runner), checkpoints_(checkpoints) {}

  void start(Ticket ticket, RunRequest request);
  /// Does nothing if the run has ended.
  void signal(Ticket ticket, const Effects::Signal& signal);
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

  SharedAgenda& agenda_;
  Clock& clock_;
  Runner& runner_;
  const bool checkpoints_;
  std::unordered_map<Ticket, Started> runs_;
  std::unique_ptr<Timer> grace_;
  std::deque<Ticket> changed_;
  std::unique_ptr<Timer> checkpoint_;
  bool overtime_ = false;
};

}  // namespace sched::runtime
