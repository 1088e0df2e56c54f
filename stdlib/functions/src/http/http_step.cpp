#include "http/http_step.hpp"

namespace sched::functions {
namespace {

constexpr Duration request_timeout = std::chrono::minutes{5};

/// Waits on the reactor for a request that libcurl's thread makes.
class PendingRequest final : public runtime::Work {
 public:
  PendingRequest(runtime::Clock& clock, Transfers& transfers, runtime::Step& step)
      : transfers_(transfers), step_(step) {
    if (!step.request().spec->task->action()->options.timeout) {
      deadline_ = clock.after(request_timeout, [this] {
        give_up({runtime::Outcome::timed_out, {}, "timed out after " + to_string(request_timeout)});
      });
    }
    Message message = compose_message(step);
    accepted_ = message.accepted;
    id_ = transfers.start(std::move(message), [waiting = std::weak_ptr{waiting_}](runtime::StepResult result) {
      if (const auto self = waiting.lock()) (*self)->finish(std::move(result));
    });
  }

  ~PendingRequest() override {
    if (waiting_) transfers_.cancel(id_);
  }

  void stop(runtime::Run::Force /*force*/) override { give_up(runtime::StepResult::failure({})); }

 private:
  void give_up(runtime::StepResult result) {
    transfers_.cancel(id_);
    finish(std::move(result));
  }

  void finish(runtime::StepResult result) {
    waiting_.reset();
    deadline_.reset();
    result.retryable = result.outcome == runtime::Outcome::ok || !*accepted_;
    step_.finish(std::move(result));
  }

  Transfers& transfers_;
  runtime::Step& step_;
  Transfers::Id id_{};
  std::shared_ptr<const std::atomic<bool>> accepted_;
  std::shared_ptr<PendingRequest*> waiting_ = std::make_shared<PendingRequest*>(this);  ///< Null once it has finished.
  std::unique_ptr<runtime::Timer> deadline_;
};

}  // namespace

runtime::Function make_http_step(runtime::Clock& clock, Transfers& transfers) {
  return [&clock, &transfers](runtime::Step& step) { return std::make_unique<PendingRequest>(clock, transfers, step); };
}

}  // namespace sched::functions
