// The requests that change something.
#include <fmt/format.h>

#include "handlers.hpp"
#include "sched/grammar/parse.hpp"

namespace sched::control {
namespace {

using runtime::Command;

[[noreturn]] void reject_command(SchedulerView& view, Command::Kind kind, const std::string& job,
                                 runtime::CommandResult result) {
  if (has_errors(result.reports)) throw Rejection{std::move(result.reports)};
  if (kind == Command::Kind::add || view.find(job)) throw Rejection{result.message, {}, result.status};
  // A job that is done may be long forgotten, so to remove an unknown one is no misuse.
  view.reject_name(job, kind == Command::Kind::remove ? Status::failed : Status::refused);
}

void command_for_job(Command::Kind kind, SchedulerView& view, const Request& request, Reply& reply) {
  Command command{
      .kind = kind, .job = request.text("job"), .wait = kind == Command::Kind::trigger && request.flag("wait")};
  carry_out(view, std::move(command), request, reply);
}

std::vector<std::pair<std::string, std::string>> params_from(const JsonValue& json) {
  if (!json.null() && json.kind != JsonValue::Kind::object) throw Rejection{"'params' must be an object"};
  std::vector<std::pair<std::string, std::string>> params;
  for (const JsonValue& param : json.items) {
    auto value = param.bytes();
    if (!value) throw Rejection{fmt::format("the param '{}' must be a string", excerpt(param.key))};
    params.emplace_back(param.key, *std::move(value));
  }
  return params;
}

}  // namespace

void carry_out(SchedulerView& view, Command command, const Request& request, Reply& reply) {
  const Command::Kind kind = command.kind;
  const std::string job = command.job;
  runtime::CommandResult result = view.submit(std::move(command), request.stop());
  if (result.status != Status::done && !result.outcome) reject_command(view, kind, job, std::move(result));

  const SchedulerContext surroundings = view.surroundings();
  const Zone zone = (result.next ? surroundings.zones->find(result.zone) : std::nullopt).value_or(surroundings.zone);
  JsonLine json;
  json.text("job", result.job);
  json.text_or_null("next", result.next ? std::optional{zone.iso(*result.next)} : std::nullopt);
  json.text_or_null("run",
                    result.run == 0 ? std::nullopt : std::optional{fmt::format("{}:{}", result.job, result.run)});
  json.text_or_null("outcome", result.outcome ? std::optional<std::string>{to_string(*result.outcome)} : std::nullopt);
  reply.item(json.text("detail", result.message));
  reply.warn(std::move(result.reports));
  if (result.status != Status::done) reply.fail();
}

void answer_add(SchedulerView& view, const Request& request, Reply& reply) {
  const SchedulerContext surroundings = view.surroundings();
  Command command{.kind = Command::Kind::add,
                  .added = {.text = request.text("text"),
                            .zone = request.zone(*surroundings.zones, surroundings.zone).name(),
                            .folder = request.text("folder"),
                            .params = params_from(request.json()["params"])},
                  .replace = request.flag("replace")};
  if (!command.added.folder.starts_with('/') || command.added.folder.find('\0') != std::string::npos) {
    throw Rejection{"'folder' must be an absolute path"};
  }
  if (command.replace && view.reader().shared()) {
    // The name leads the command to the node that has the job. That node reports what is wrong with the text.
    Diagnostics faults;
    const auto job = grammar::parse_phrase(command.added.text, faults);
    if (job && job->name) command.job = job->name->value;
  }
  carry_out(view, std::move(command), request, reply);
}

void answer_remove(SchedulerView& view, const Request& request, Reply& reply) {
  command_for_job(Command::Kind::remove, view, request, reply);
}

void answer_pause(SchedulerView& view, const Request& request, Reply& reply) {
  command_for_job(Command::Kind::pause, view, request, reply);
}

void answer_resume(SchedulerView& view, const Request& request, Reply& reply) {
  command_for_job(Command::Kind::resume, view, request, reply);
}

void answer_trigger(SchedulerView& view, const Request& request, Reply& reply) {
  command_for_job(Command::Kind::trigger, view, request, reply);
}

}  // namespace sched::control
