#include "process/process_step.hpp"

#include <array>

namespace sched::functions {

/// A step that is stopped finishes once all of its processes are gone; any other, when its first one exits.
class ProcessSteps::Process final : public runtime::Work, Children::Observer {
  using Force = runtime::Run::Force;
  using Order = Guard::Order;
  using Stage = Children::SpawnRequest::Stage;

 public:
  Process(ProcessSteps& owner, runtime::Step& step, Launch launch)
      : owner_(owner), guard_(owner.children_.guard()), step_(step) {
    request_->launch = std::move(launch);
    request_->observer = this;
    request_->mark = guard_.track();
    owner_.children_.start(request_);
  }

  ~Process() override {
    request_->observer = nullptr;
    request_->stage = Stage::withdrawn;
    // One that has not started is left to Children.
    if (started_) guard_.order(request_->mark, stopped_ ? Order::kill : Order::abandon);
  }

  void stop(Force force) override {
    stopped_ = force;
    if (started_) return signal();
    if (request_->observer == nullptr) return;
    if (request_->stage.exchange(Stage::withdrawn) == Stage::queued) {
      ended(runtime::StepResult::failure("it had not started"));
    } else if (force == Force::kill) {
      guard_.kill_once(request_->mark);
    }
  }

  /// Only a search of all processes could tell that a step has left none, so that waits until it is stopped.
  bool lingers() override { return guard_.tracks(request_->mark); }
  void disown() override { guard_.disown(request_->mark); }

 private:
  void started(Descriptor out, Descriptor err) override {
    started_ = true;
    pipes_ = {std::make_shared<PipeReader>(owner_.services_, std::move(out), runtime::Stream::out, step_),
              std::make_shared<PipeReader>(owner_.services_, std::move(err), runtime::Stream::err, step_)};
    for (const auto& pipe : pipes_) pipe->listen();
    if (stopped_) signal();
  }

  void ended(runtime::StepResult result) override {
    request_->observer = nullptr;
    if (!started_) disown();
    result_ = std::move(result);
    finish_if_done();
  }

  void signal() {
    guard_.order(request_->mark, stopped_ == Force::kill ? Order::kill : Order::terminate,
                 [this] { finish_if_done(); });
  }

  void finish_if_done() {
    if (!result_ || (stopped_ && lingers())) return;
    for (auto& pipe : pipes_) {
      if (pipe) owner_.keep_reading(std::move(pipe));
    }
    step_.finish(*std::exchange(result_, std::nullopt));
  }

  ProcessSteps& owner_;
  Guard& guard_;
  runtime::Step& step_;
  std::shared_ptr<Children::SpawnRequest> request_ = std::make_shared<Children::SpawnRequest>();
  std::array<std::shared_ptr<PipeReader>, 2> pipes_;
  bool started_ = false;
  std::optional<runtime::StepResult> result_;  ///< From the exit until the step finishes.
  std::optional<Force> stopped_;
};

std::unique_ptr<runtime::Work> ProcessSteps::start(runtime::Step& step, Launch launch) {
  return std::make_unique<Process>(*this, step, std::move(launch));
}

void ProcessSteps::keep_reading(std::shared_ptr<PipeReader> pipe) {
  pipe->leave_step();
  if (!pipe->open()) return;
  std::erase_if(late_pipes_, [](const auto& late) { return !late->open(); });
  late_pipes_.push_back(std::move(pipe));
  if (late_pipes_.size() > services_.budget.leftovers) late_pipes_.pop_front();
}

}  // namespace sched::functions
