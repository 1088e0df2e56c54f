#include "built_ins.hpp"

#include "sched/os/account.hpp"

namespace sched::functions {
namespace {

using runtime::Argument;
using runtime::Command;
using runtime::CommandResult;
using runtime::Step;
using runtime::StepResult;
using runtime::Work;

Argument only_argument(const Step& step) {
  auto arguments = step.arguments();
  if (arguments.size() != 1) throw std::runtime_error("expected one argument");
  return std::move(arguments.front());
}

runtime::Function printer(std::string_view ending) {
  return [ending](Step& step) {
    std::string text;
    std::string_view gap;
    for (const Argument& argument : step.arguments()) text.append(std::exchange(gap, " ")).append(argument.text);
    step.print(runtime::Stream::out, text.append(ending));
    step.finish({});
    return nullptr;
  };
}

std::unique_ptr<Work> fail_step(Step& step) {
  const auto arguments = step.arguments();
  const bool explained = !arguments.empty() && !arguments.front().secret && !arguments.front().text.empty();
  step.finish(StepResult::failure(explained ? arguments.front().text : "the job called fail"));
  return nullptr;
}

class Pause final : public Work {
 public:
  Pause(Step& step, runtime::Clock& clock) : step_(step) {
    const auto duration = only_argument(step).duration;
    if (!duration) throw std::runtime_error("expected a duration, such as 5 s");
    timer_ = clock.after(*duration, [this] { step_.finish({}); });
  }

  void stop(runtime::Run::Force /*force*/) override {
    timer_.reset();
    step_.finish({});
  }

 private:
  Step& step_;
  std::unique_ptr<runtime::Timer> timer_;
};

std::string refusal_text(const CommandResult& result) {
  for (const Report& report : result.reports) {
    if (report.severity == Severity::error) return redacted(report).message;
  }
  return result.message;
}

/// Waits for the loop's answer to a command.
class PendingCommand final : public Work {
 public:
  PendingCommand(Step& step, Command::Kind kind, const runtime::Submit& submit)
      : step_(std::make_shared<Step*>(&step)) {
    if (!submit) throw std::runtime_error("no scheduler takes commands here");
    Argument argument = only_argument(step);
    const runtime::RunRequest& request = step.request();
    Command command{.kind = kind, .from_job = !request.one_off};
    if (request.one_off) command.due = request.due;
    // The jobs of root could use the socket.
    if (request.account && request.account->user != 0) command.user = request.spec->user();
    if (kind == Command::Kind::add) {
      command.added = {.text = std::move(argument.text),
                       .zone = request.spec->schedule->zone(request.rule).name(),
                       .folder = request.spec->task->scope->folder.string(),
                       .user = std::string{request.spec->user()}};
    } else {
      command.job = std::move(argument.text);
    }
    submit(std::move(command), [waiting = std::weak_ptr{step_}, secret = argument.secret](const CommandResult& result) {
      const auto asker = waiting.lock();
      if (!asker) return;
      const bool done = result.status == CommandResult::Status::done;
      (*asker)->finish(done ? StepResult{} : StepResult::failure(secret ? "refused" : refusal_text(result)));
    });
  }

  void stop(runtime::Run::Force /*force*/) override {
    if (const auto step = std::exchange(step_, nullptr)) (*step)->finish({});
  }

 private:
  std::shared_ptr<Step*> step_;
};

}  // namespace

void define_built_ins(runtime::Registry& registry, runtime::Clock& clock, FileWaits& files,
                      const runtime::Submit& submit) {
  const auto submitter = [&submit](Command::Kind kind) {
    return [kind, submit](Step& step) { return std::make_unique<PendingCommand>(step, kind, submit); };
  };
  registry.define("print", printer("\n"));
  registry.define("prin", printer(""));
  registry.define("fail", fail_step);
  registry.define("wait", [&clock, &files](Step& step) -> std::unique_ptr<Work> {
    const auto& arguments = std::get<ast::Call>(step.syntax().value).arguments;
    if (arguments.empty() || arguments.front().kind != ast::Value::Kind::path)
      return std::make_unique<Pause>(step, clock);
    return files.start(step, step.request().spec->task->scope->folder / arguments.front().text);
  });
  registry.define("plan", submitter(Command::Kind::add));
  registry.define("cancel", submitter(Command::Kind::remove));
  registry.define("trigger", submitter(Command::Kind::trigger));
}

}  // namespace sched::functions
