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
using Force = runtime::Run::Force;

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

std::unique_ptr<Work> wait_step(Step& step, runtime::Clock& clock, FileWaits& files) {
  const auto& written = std::get<ast::Call>(step.syntax().value).arguments;
  if (!written.empty() && written.front().kind == ast::Value::Kind::path) {
    return files.start(step, step.request().scope().folder / written.front().text);
  }
  const auto duration = step.only_argument().duration;
  if (!duration) throw std::runtime_error("expected a duration, such as 5 s");
  const std::shared_ptr<runtime::Timer> timer = clock.after(*duration, [&step] { step.finish({}); });
  return runtime::stopped_by([&step, timer](Force) { step.finish({}); });
}

std::string refusal_text(const CommandResult& result) {
  for (const Report& report : result.reports) {
    if (report.severity == Severity::error) return redacted(report).message;
  }
  return result.message;
}

/// Waits for the loop's answer to a command.
std::unique_ptr<Work> command_step(Step& step, Command::Kind kind, const runtime::Submit& submit) {
  if (!submit) throw std::runtime_error("no scheduler takes commands here");
  Argument argument = step.only_argument();
  const runtime::RunRequest& request = step.request();
  Command command{.kind = kind, .from_job = !request.one_off};
  if (request.one_off) command.due = request.due;
  // Root's jobs are not restricted, since they could use the socket anyway.
  if (request.account && request.account->user != 0) command.user = request.spec->user();
  if (kind == Command::Kind::add) {
    command.added = {.text = std::move(argument.text),
                     .zone = request.spec->schedule->zone(request.rule).name(),
                     .folder = request.scope().folder.string(),
                     .user = std::string{request.spec->user()}};
  } else {
    command.job = std::move(argument.text);
  }
  const auto asker = std::make_shared<Step*>(&step);  // The reply may outlive the step.
  submit(std::move(command), [weak = std::weak_ptr{asker}, secret = argument.secret](const CommandResult& result) {
    const auto waiting = weak.lock();
    if (!waiting) return;
    const bool done = result.status == CommandResult::Status::done;
    (*waiting)->finish(done ? StepResult{} : StepResult::failure(secret ? "refused" : refusal_text(result)));
  });
  return runtime::stopped_by([asker](Force) { (*asker)->finish({}); });
}

}  // namespace

void define_built_ins(runtime::Registry& registry, runtime::Clock& clock, FileWaits& files,
                      const runtime::Submit& submit) {
  const auto submitter = [&submit](Command::Kind kind) {
    return [kind, submit](Step& step) { return command_step(step, kind, submit); };
  };
  registry.define("print", printer("\n"));
  registry.define("prin", printer(""));
  registry.define("fail", fail_step);
  registry.define("wait", [&clock, &files](Step& step) { return wait_step(step, clock, files); });
  registry.define("plan", submitter(Command::Kind::add));
  registry.define("cancel", submitter(Command::Kind::remove));
  registry.define("trigger", submitter(Command::Kind::trigger));
}

}  // namespace sched::functions
