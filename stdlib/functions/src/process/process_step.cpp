#include "process/process_step.hpp"

#include <array>

namespace sched::functions {

class ProcessSteps::Process final : public runtime::Work, Children::Listener {
  using Force = runtime::Run::Force;
  using Stage = Children::Ticket::Stage;

 public:
  Process(ProcessSteps& owner, runtime::Step& step) : owner_(owner), step_(step) {
    ticket_->launch = prepare_launch(step);
    ticket_->listener = this;
    owner_.children_.start(ticket_);
  }

  ~Process() override {
    ticket_->listener = nullptr;
    ticket_->stage = Stage::withdrawn;
  }

  void stop(Force force) override {
    stopped_ = force;
    if (group_ != 0 || ended_) {
      signal_group();
    } else if (ticket_->stage.exchange(Stage::withdrawn) == Stage::queued) {
      ended(runtime::StepResult::failure("it had not started"));
    }
  }

  /// A group's number is not given to another process while the group has members. So if a process has it now, the
  /// group of that number is somebody else's.
  bool lingers() override {
    if (group_ != 0 && (kill(-group_, 0) != 0 || kill(group_, 0) == 0)) group_ = 0;
    return group_ != 0;
  }

 private:
  void started(pid_t pid, Descriptor out, Descriptor err) override {
    group_ = pid;
    pipes_ = {std::make_shared<PipeReader>(owner_.services_, std::move(out), runtime::Stream::out, step_),
              std::make_shared<PipeReader>(owner_.services_, std::move(err), runtime::Stream::err, step_)};
    for (const auto& pipe : pipes_) pipe->listen();
    if (stopped_) signal_group();
  }

  void ended(runtime::StepResult result) override {
    ended_ = true;
    ticket_->listener = nullptr;
    for (auto& pipe : pipes_) {
      if (pipe) owner_.keep_reading(std::move(pipe));
    }
    step_.finish(std::move(result));
  }

  void signal_group() {
    if (ended_ && !lingers()) return;
    const int signal = stopped_ == Force::kill ? SIGKILL : SIGTERM;
    kill(-group_, signal);
    if (!ended_ && getpgid(group_) != group_) kill(group_, signal);  // It has moved to another group.
    if (signal == SIGTERM) kill(-group_, SIGCONT);                   // A stopped process would not hear of it.
  }

  ProcessSteps& owner_;
  runtime::Step& step_;
  std::shared_ptr<Children::Ticket> ticket_ = std::make_shared<Children::Ticket>();
  std::array<std::shared_ptr<PipeReader>, 2> pipes_;
  pid_t group_ = 0;
  bool ended_ = false;
  std::optional<Force> stopped_;
};

std::unique_ptr<runtime::Work> ProcessSteps::start(runtime::Step& step) {
  return std::make_unique<Process>(*this, step);
}

void ProcessSteps::keep_reading(std::shared_ptr<PipeReader> pipe) {
  pipe->leave_step();
  if (!pipe->open()) return;
  std::erase_if(late_pipes_, [](const auto& late) { return !late->open(); });
  late_pipes_.push_back(std::move(pipe));
  if (late_pipes_.size() > services_.budget.leftovers) late_pipes_.pop_front();
}

}  // namespace sched::functions
