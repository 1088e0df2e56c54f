// One run: starts the steps that its StepCursor reaches, and carries out timeouts, retries and stops.
#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <stdexcept>

#include "run/environment.hpp"
#include "run/hook_steps.hpp"
#include "run/step_cursor.hpp"
#include "run/transcript.hpp"
#include "sched/job/alerting.hpp"

namespace sched::runtime {
namespace {

using namespace std::chrono_literals;

/// A long run of steps that end at once lets other handlers in after this many.
constexpr int moves_in_a_turn = 256;
/// From TERM to KILL.
constexpr Duration kill_delay = 10s;
/// A process stuck in the kernel outlives even KILL; its run does not wait for ever.
constexpr Duration kill_timeout = 5s;
/// No event tells that a process group has emptied.
constexpr Duration linger_poll = 50ms;
constexpr Duration notifier_timeout = 30s;
/// For a request of a job with no timeout.
constexpr Duration request_timeout = 5min;
/// For a request within a `try`: a server that does not answer must not use up the run's time.
constexpr Duration tried_request_timeout = 10s;
/// How long a hook waits for its files of variables.
constexpr Duration hook_files_timeout = 10s;

struct StepRunner final : Runner {
  StepRunner(Reactor& its_reactor, Clock& its_clock, const Registry& functions, Output& its_output, Log its_log)
      : reactor(its_reactor), clock(its_clock), registry(functions), output(its_output), log(std::move(its_log)) {}
  std::unique_ptr<Run> start(RunRequest request, std::function<void(RunResult)> done) override;

  Reactor& reactor;
  Clock& clock;
  const Registry& registry;
  Output& output;
  Log log;
  EnvironmentReader environments{reactor};
};

const ast::Step& requested_step(const RunRequest& request, const ast::Action& action) {
  static const ast::Step nothing{ast::Sequence{}};
  if (!request.hook) return action.step;
  const auto& step = request.hook->is_on_success() ? action.options.on_success : action.options.on_failure;
  return step ? *step : nothing;
}

class Execution final : public Run {
 public:
  Execution(StepRunner& runner, RunRequest request, std::function<void(RunResult)> done)
      : runner_(runner),
        request_(std::move(request)),
        done_(std::move(done)),
        cursor_(requested_step(request_, *action_), options().params, request_),
        transcript_(runner.output, request_) {
    begin_attempt();
    if (options().overdue && request_.on_overdue && !request_.hook) {
      overdue_ = runner_.clock.after(*options().overdue, [this] {
        request_.on_overdue(
            {.detail = "still running after " + sched::to_string(*options().overdue), .output = transcript_.text()});
      });
    }
  }

  ~Execution() override {
    awake_ = true;  // Keeps `signal` from scheduling more work.
    request_.on_progress = nullptr;
    signal(Force::kill);
  }

  void stop(Force force, const std::string& reason) override {
    if (!done_) return;
    if (!interrupted()) verdict_ = StepResult{Outcome::interrupted, verdict_ ? verdict_->exit : std::nullopt, reason};
    halt(force);
  }

  void resume() override {
    if (!done_ || phase_ != Phase::resting) return;
    ++attempt_;
    cursor_.retry();
    begin_attempt();
  }

  void forgo_retries() override {
    retryable_ = false;
    if (!done_ || phase_ != Phase::resting) return;
    phase_ = Phase::ending;
    deadline_.reset();
    wake();
  }

 private:
  /// Steps start only while it is `going`. One that is `ending` has none left, and ends at the next turn.
  enum class Phase : std::uint8_t { reading, going, resting, ending, terminating, killing };

  /// A step that has started.
  struct Leaf final : Step {
    Leaf(Execution& of, StepCursor::Branch& on)
        : run(of),
          branch(on),
          record(of.transcript_.begin_step(on.step(), on.function(), of.attempt_, of.runner_.clock.now())) {}

    [[nodiscard]] const ast::Step& syntax() const override { return branch.step(); }
    [[nodiscard]] const RunRequest& request() const override { return run.request_; }
    [[nodiscard]] std::uint32_t attempt() const override { return run.attempt_; }
    [[nodiscard]] const Params& params() const override { return branch.params(); }
    [[nodiscard]] bool is_named() const override { return branch.named(); }
    void keep(Stream stream, std::string_view bytes) override {
      if (stream == Stream::out && is_named()) last_line.take(bytes);
      run.transcript_.edit().keep(bytes);
    }
    void show(Stream stream, std::string_view text) override { run.transcript_.show(stream, text); }
    void finish(StepResult result) override {
      if (!std::exchange(finished, true)) run.step_finished(*this, std::move(result));
    }

    Execution& run;
    StepCursor::Branch& branch;
    LiveRun::StepHandle record;
    bool finished = false;
    LastLine last_line;
    std::list<Leaf>::iterator place;
    std::unique_ptr<Work> work;
    std::unique_ptr<Timer> deadline;  ///< Of a step that has a limit of its own.
    std::optional<Duration> exceeded;
  };

  [[nodiscard]] const ast::Options& options() const { return action_->options; }
  [[nodiscard]] bool interrupted() const { return verdict_ && verdict_->outcome == Outcome::interrupted; }
  [[nodiscard]] bool halting() const { return phase_ == Phase::terminating || phase_ == Phase::killing; }

  void begin_attempt() {
    if (attempt_ > 1) transcript_.edit().begin_attempt(attempt_);
    phase_ = Phase::reading;
    verdict_.reset();
    deadline_.reset();
    if (const auto timeout = attempt_timeout()) {
      deadline_ = runner_.clock.after(*timeout, [this, timeout] {
        verdict_ = StepResult{Outcome::timed_out, {}, "timed out after " + sched::to_string(*timeout)};
        halt(Force::terminate);
      });
    }
    read_environment();
  }

  void read_environment() {
    const Scope& scope = request_.scope();
    if (scope.user.empty() && scope.env.files().empty()) return take_environment({.variables = scope.env});
    reading_ =
        std::make_shared<EnvironmentReader::Handler>([this](const Environment& read) { take_environment(read); });
    runner_.environments.read(request_.spec->task->scope, reading_);
    if (!request_.hook || !scope.user.empty()) return;
    poll_ = runner_.clock.after(hook_files_timeout, [this] { take_environment({.variables = request_.scope().env}); });
  }

  /// A hook does without a file that cannot be read, since it may be telling of just that.
  void take_environment(const Environment& environment) {
    if (phase_ != Phase::reading) return;
    request_.account = environment.account;
    request_.variables = environment.variables;
    if (environment.fault.empty() || (request_.hook && environment.usable)) {
      phase_ = Phase::going;
    } else {
      verdict_ = StepResult::failure(tidy_detail(environment.fault));
      phase_ = Phase::ending;
    }
    wake();
  }

  [[nodiscard]] std::optional<Duration> attempt_timeout() const {
    const auto timeout = options().timeout;
    if (!timeout || !request_.hook || request_.hook->is_on_success() || !notifies(*request_.spec->task)) return timeout;
    return std::max(*timeout, 2 * notifier_timeout);
  }

  [[nodiscard]] std::optional<Duration> step_timeout(const StepCursor::Branch& branch, Registry::Role role) const {
    if (role == Registry::Role::notifier) return notifier_timeout;
    if (!std::holds_alternative<ast::HttpRequest>(branch.step().value)) return std::nullopt;
    if (branch.tried()) return std::min(tried_request_timeout, options().timeout.value_or(Duration::max()) / 2);
    return options().timeout ? std::nullopt : std::optional{request_timeout};
  }

  /// All moves are made in a handler of their own, so that neither a step nor the loop is ever called back into.
  void wake() {
    if (std::exchange(awake_, true)) return;
    runner_.reactor.post([this, alive = std::weak_ptr{alive_}] {
      if (!alive.expired()) take_turn();
    });
  }

  void take_turn() {
    const auto can_move = [this] { return phase_ == Phase::going && cursor_.can_move(); };
    for (int moves = 0; moves < moves_in_a_turn && can_move(); ++moves) {
      if (StepCursor::Branch* branch = cursor_.move()) start_step(*branch);
    }
    for (Leaf& leaf : finished_) {
      if (leaf.work && leaf.work->lingers()) lingering_.push_back(std::move(leaf.work));
    }
    finished_.clear();
    awake_ = false;
    if (can_move()) {
      wake();
    } else if (going_.empty() && phase_ != Phase::reading && phase_ != Phase::resting) {
      end_attempt();
    }
  }

  void start_step(StepCursor::Branch& branch) {
    const auto definition = runner_.registry.find(branch.step());
    const Registry::Role role = definition ? definition->role : Registry::Role::plain;
    if (branch.obstacle().empty() && hook_steps_.passes_over(branch.step(), branch.params(), role)) {
      return cursor_.succeeded(branch);
    }
    Leaf& leaf = going_.emplace_back(*this, branch);
    leaf.place = std::prev(going_.end());
    if (!branch.obstacle().empty()) return leaf.finish(StepResult::failure(branch.obstacle()));
    if (!definition) return leaf.finish(StepResult::failure("no such function"));
    if (const auto timeout = step_timeout(branch, role)) {
      leaf.deadline = runner_.clock.after(*timeout, [&leaf, timeout] {
        leaf.exceeded = timeout;
        if (leaf.work) leaf.work->stop(Force::kill);
      });
    }
    try {
      leaf.work = definition->function(leaf);
    } catch (const std::exception& error) {
      leaf.finish(StepResult::failure(error.what()));
    }
  }

  /// A result that cannot be kept whole fails its step. Another attempt would repeat work that has been done.
  void keep_result(Leaf& leaf, StepResult& result) {
    if (result.reply) result.reply->erase(result.reply->find_last_not_of("\r\n") + 1);
    std::string fault = cursor_.offer_result(leaf.branch, result.reply.value_or(leaf.last_line.text()));
    if (!fault.empty()) result = {.outcome = Outcome::failed, .detail = std::move(fault), .retryable = false};
  }

  void step_finished(Leaf& leaf, StepResult result) {
    if (result.outcome == Outcome::ok && leaf.is_named() && !halting()) keep_result(leaf, result);
    result.detail = tidy_detail(std::move(result.detail));
    leaf.deadline.reset();
    if (leaf.exceeded) {
      result.outcome = Outcome::timed_out;
      result.detail = "timed out after " + sched::to_string(*leaf.exceeded);
    }
    const bool forgiven = leaf.branch.tried() && !halting();
    if (halting()) {
      // Whatever a step makes of being stopped, it has not done its work.
      result.outcome = verdict_->outcome;
      if (!verdict_->exit) verdict_->exit = result.exit;
    } else if (result.outcome != Outcome::ok && !verdict_ && !forgiven) {
      verdict_ = result;
      if (needs_label(leaf.syntax())) verdict_->detail = tidy_detail(label_step(leaf.syntax())) + ": " + result.detail;
    }
    transcript_.edit().end_step(leaf.record, {.ended = runner_.clock.now(),
                                              .outcome = result.outcome,
                                              .exit = result.exit,
                                              .detail = std::move(result.detail)});
    if (result.outcome == Outcome::ok) {
      if (result.exit) last_exit_ = result.exit;
      // An alert that is tried again is a new run, which needs the result again.
      if (!leaf.is_named()) hook_steps_.succeeded(leaf.syntax(), leaf.params());
      cursor_.succeeded(leaf.branch);
    } else if (forgiven) {
      cursor_.give_up(leaf.branch);
    } else {
      retryable_ = retryable_ && result.retryable;
      hook_steps_.failed(leaf.syntax(), result.retryable);
      cursor_.failed(leaf.branch);
    }
    finished_.splice(finished_.end(), going_, leaf.place);
    wake();
  }

  [[nodiscard]] bool needs_label(const ast::Step& step) const {
    const bool speaks_for_itself =
        std::holds_alternative<ast::Call>(step.value) || std::holds_alternative<ast::Shell>(step.value);
    return !speaks_for_itself || &step != &requested_step(request_, *action_);
  }

  void halt(Force force) {
    const Phase phase = force == Force::kill ? Phase::killing : Phase::terminating;
    if (phase <= phase_) return;
    phase_ = phase;
    deadline_ = force == Force::kill ? runner_.clock.after(kill_timeout, [this] { abandon(); })
                                     : runner_.clock.after(kill_delay, [this] { halt(Force::kill); });
    signal(force);
    wake();
  }

  void signal(Force force) {
    for (const auto& work : lingering_) work->stop(force);
    for (const Leaf& leaf : finished_) {
      if (leaf.work && leaf.work->lingers()) leaf.work->stop(force);
    }
    // A step that finishes at once leaves the list.
    for (auto next = going_.begin(); next != going_.end();) {
      if (const Leaf& leaf = *next++; leaf.work) leaf.work->stop(force);
    }
  }

  void abandon() {
    while (!going_.empty()) {
      going_.front().work.reset();
      going_.front().finish(StepResult::failure("abandoned"));
    }
    lingering_.clear();
  }

  /// No step is going, and none will start. It may destroy the run.
  void end_attempt() {
    std::erase_if(lingering_, [](const auto& work) { return !work->lingers(); });
    if (halting() && !lingering_.empty()) {
      poll_ = runner_.clock.after(linger_poll, [this] { wake(); });
      return;
    }
    poll_.reset();
    if (cursor_.complete() && !interrupted()) return report({.exit = last_exit_});
    const bool last_attempt = !retryable_ || request_.hook || attempt_ > options().retry.times;
    if (interrupted() || last_attempt) return report(std::move(*verdict_));

    phase_ = Phase::resting;
    const Duration wait = retry_wait(options().retry, attempt_);
    transcript_.edit().await_retry(runner_.clock.now() + wait, verdict_->detail);
    announce_retry(wait);
    if (request_.on_rest) request_.on_rest(RunRequest::Rest::begins);
    deadline_ =
        runner_.clock.after(wait, [this] { request_.on_rest ? request_.on_rest(RunRequest::Rest::ends) : resume(); });
  }

  void announce_retry(Duration wait) const {
    if (!runner_.log) return;
    const std::string message = fmt::format("{}:{} will try again in {}, after attempt {}: {}", request_.job,
                                            request_.number, sched::to_string(wait), attempt_, verdict_->detail);
    const Event::Attempt attempt{request_.job, request_.number, attempt_};
    runner_.log({.kind = Event::Kind::notice, .at = runner_.clock.now(), .message = message, .retried = &attempt});
  }

  void report(StepResult verdict) {
    RunResult result{verdict.outcome, verdict.exit, attempt_, std::move(verdict.detail)};
    transcript_.close(result);
    result.results = cursor_.results().all();
    deadline_.reset();
    overdue_.reset();
    if (result.outcome == Outcome::ok) {
      for (const auto& work : lingering_) work->disown();
    }
    lingering_.clear();
    std::exchange(done_, nullptr)(std::move(result));
  }

  StepRunner& runner_;
  RunRequest request_;
  std::shared_ptr<const ast::Action> action_ = request_.spec->task->action();
  std::function<void(RunResult)> done_;  ///< Empty once the run has ended.
  StepCursor cursor_;
  Transcript transcript_;
  HookSteps hook_steps_{request_};

  Phase phase_ = Phase::going;
  bool awake_ = false;
  bool retryable_ = true;
  std::uint32_t attempt_ = 1;
  std::optional<StepResult> verdict_;  ///< Why this attempt fails.
  std::optional<int> last_exit_;
  std::list<Leaf> going_;
  std::list<Leaf> finished_;  ///< Until the next turn.
  std::vector<std::unique_ptr<Work>> lingering_;
  std::unique_ptr<Timer> deadline_;  ///< Ends the phase.
  std::shared_ptr<EnvironmentReader::Handler> reading_;
  std::unique_ptr<Timer> poll_;  ///< While it is reading, or waits for what lingers.
  std::unique_ptr<Timer> overdue_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

std::unique_ptr<Run> StepRunner::start(RunRequest request, std::function<void(RunResult)> done) {
  return std::make_unique<Execution>(*this, std::move(request), std::move(done));
}

}  // namespace

Duration retry_wait(const ast::Retry& retry, std::uint32_t attempt) {
  constexpr Duration longest = 1h;
  if (retry.after >= longest) return retry.after;
  return std::min(retry.after * (std::int64_t{1} << std::min<std::uint32_t>(attempt - 1, 32)), longest);
}

std::unique_ptr<Runner> make_runner(Reactor& reactor, Clock& clock, const Registry& registry, Output& output, Log log) {
  return std::make_unique<StepRunner>(reactor, clock, registry, output, std::move(log));
}

}  // namespace sched::runtime
