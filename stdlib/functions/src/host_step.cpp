#include "host_step.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <condition_variable>
#include <stdexcept>

#include "sched/os/account.hpp"

namespace sched::functions {
namespace {

/// A function that prints faster than the reactor takes it waits once this much is on its way.
constexpr std::size_t most_printed_ahead = std::size_t{64} << 10;

/// What the function's thread and the reactor share. The thread may hold it long after the run has gone.
class Invocation : public std::enable_shared_from_this<Invocation> {
 public:
  Invocation(runtime::Step& step, const Services& services)
      : step_(&step), output_(services.output), mailbox_(services.mailbox) {
    const runtime::RunRequest& request = step.request();
    call_ = {.job = request.job, .run = request.number, .due = request.due, .attempt = step.attempt()};
    for (const auto& argument : step.arguments()) call_.arguments.push_back(note(argument));
    for (const auto& [name, value] : step.params()) call_.params.emplace(name, note(value));
    if (request.hook) {
      call_.outcome = request.hook->outcome_word();
      call_.detail = request.hook->detail;
      call_.output = request.hook->output;
    }
    call_.stop = stop_.get_token();
    call_.print = [this](std::string_view line) { print(line); };
  }

  /// On the pool.
  void run(const HostFunction& function) {
    runtime::StepResult result;
    try {
      if (!stop_.stop_requested()) function(call_);
    } catch (const std::exception& error) {
      result = runtime::StepResult::failure(error.what());
      for (const std::string& secret : secrets_) boost::replace_all(result.detail, secret, "***");
    } catch (...) {
      result = runtime::StepResult::failure("it threw something that is no std::exception");
    }
    mailbox_->post([self = shared_from_this(), result = std::move(result)] { self->finish(result); });
  }

  // The rest is for the reactor.

  void finish(runtime::StepResult result) {
    hand_over_lines();
    std::unique_lock lock{mutex_};
    runtime::Step* step = std::exchange(step_, nullptr);
    taken_.notify_all();
    lock.unlock();
    if (step != nullptr) step->finish(std::move(result));
  }

  void stop(runtime::Run::Force force) {
    stop_.request_stop();
    if (force == runtime::Run::Force::kill) finish(runtime::StepResult::failure("abandoned"));
  }

 private:
  const std::string& note(const runtime::Argument& argument) {
    if (argument.secret && !argument.text.empty()) secrets_.push_back(argument.text);
    return argument.text;
  }

  void print(std::string_view line) {
    std::unique_lock lock{mutex_};
    const bool room = taken_.wait(lock, call_.stop, [this] { return !step_ || lines_.size() < most_printed_ahead; });
    if (step_ == nullptr || (!room && lines_.size() > runtime::longest_line)) return;
    if (lines_.empty()) announce_lines();
    lines_.append(line).push_back('\n');
  }

  void announce_lines() {
    mailbox_->post([self = shared_from_this()] {
      if (self->step_ == nullptr) return;
      const auto resume = [weak = std::weak_ptr{self}] {
        if (const auto held = weak.lock()) held->announce_lines();
      };
      if (!self->output_.hold_back(runtime::Stream::out, resume)) self->hand_over_lines();
    });
  }

  void hand_over_lines() {
    std::unique_lock lock{mutex_};
    const std::string lines = std::exchange(lines_, {});
    lock.unlock();
    taken_.notify_all();
    if (step_ != nullptr && !lines.empty()) step_->print(runtime::Stream::out, lines);
  }

  runtime::Step* step_;  ///< Changed only on the reactor, under the lock.
  runtime::Output& output_;
  std::shared_ptr<runtime::Mailbox> mailbox_;
  Call call_;
  std::vector<std::string> secrets_;
  std::stop_source stop_;
  std::mutex mutex_;
  std::condition_variable_any taken_;
  std::string lines_;
};

}  // namespace

std::unique_ptr<runtime::Work> start_host_step(runtime::Step& step, SharedHostFunction function,
                                               const Services& services, runtime::ThreadPool& pool) {
  if (const auto& account = step.request().account; account && account->user != 0) {
    throw std::runtime_error("a function of the host program cannot run as the user " + account->name);
  }
  const auto invocation = std::make_shared<Invocation>(step, services);
  pool.submit([invocation, function = std::move(function)] { invocation->run(*function); });
  return runtime::stopped_by([invocation](runtime::Run::Force force) { invocation->stop(force); });
}

}  // namespace sched::functions
