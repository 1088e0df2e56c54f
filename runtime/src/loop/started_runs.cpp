#include "loop/started_runs.hpp"

#include <utility>

namespace sched::runtime {
namespace {

/// For an `on-failure` that starts after the grace is over.
constexpr Duration last_hook_timeout = std::chrono::seconds{10};
constexpr Duration checkpoint_interval = std::chrono::seconds{1};
constexpr const char* shutdown_reason = "the scheduler was stopped";

}  // namespace

void StartedRuns::start(Ticket ticket, RunRequest request) {
  const bool is_hook = request.hook.has_value();
  request.on_rest = [this, ticket](RunRequest::Rest rest) {
    rest == RunRequest::Rest::begins ? agenda_.change()->runs.rest(ticket) : agenda_.change()->runs.wake(ticket);
  };
  if (request.live && checkpoints_) {
    request.on_progress = [this, ticket] {
      changed_.push_back(ticket);
      plan_checkpoint();
    };
  }
  request.on_overdue = [this, ticket](RunResult so_far) { agenda_.change()->runs.overdue(ticket, std::move(so_far)); };
  Started& started = runs_[ticket];
  started.run = runner_.start(std::move(request), [this, ticket, is_hook](RunResult result) {
    const auto finished = runs_.extract(ticket);
    const auto agenda = agenda_.change();
    is_hook ? agenda->hooks.ended(ticket, std::move(result)) : agenda->runs.ended(ticket, std::move(result));
  });
  if (!overtime_) return;
  started.deadline = clock_.after(is_hook ? last_hook_timeout : Duration{},
                                  [&started] { started.run->stop(Run::Force::kill, shutdown_reason); });
}

void StartedRuns::plan_checkpoint() {
  if (checkpoint_ || changed_.empty()) return;
  checkpoint_ = clock_.after(checkpoint_interval, [this] {
    StartedRuns& self = *this;
    self.checkpoint_.reset();
    self.agenda_.change()->runs.checkpoint(self.changed_);
    self.plan_checkpoint();
  });
}

void StartedRuns::signal(Ticket ticket, const Effects::Signal& signal) {
  if (const auto found = runs_.find(ticket); found != runs_.end()) signal(*found->second.run);
}

void StartedRuns::stop_all(Run::Force force, const std::string& reason) {
  for (auto& [ticket, started] : runs_) started.run->stop(force, reason);
}

void StartedRuns::shut_down(Duration grace) {
  if (std::exchange(grace_, nullptr) || overtime_) return end_grace();
  grace_ = clock_.after(grace, [this] { end_grace(); });
}

void StartedRuns::end_grace() {
  stop_all(std::exchange(overtime_, true) ? Run::Force::kill : Run::Force::terminate, shutdown_reason);
}

}  // namespace sched::runtime
