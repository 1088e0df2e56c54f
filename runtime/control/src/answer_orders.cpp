// The requests that change something.
#include <fmt/format.h>

#include "handlers.hpp"
#include "sched/grammar/parse.hpp"

namespace sched::control {
namespace {

using runtime::Command;

[[noreturn]] void reject_order(SchedulerView& desk, Command::Kind kind, const std::string& job,
                               runtime::CommandResult receipt) {
  if (has_errors(receipt.reports)) throw Rejection{std::move(receipt.reports)};
  if (kind == Command::Kind::add || desk.find(job)) throw Rejection{receipt.message, {}, receipt.status};
  // A job that is done may be long forgotten, so to remove an unknown one is no misuse.
  desk.reject_name(job, kind == Command::Kind::remove ? Status::failed : Status::refused);
}

void order_for_job(Command::Kind kind, SchedulerView& desk, const Request& request, Reply& reply) {
  Command order{
      .kind = kind, .job = request.text("job"), .wait = kind == Command::Kind::trigger && request.flag("wait")};
  carry_out(desk, std::move(order), request, reply);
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

void carry_out(SchedulerView& desk, Command order, const Request& request, Reply& reply) {
  const Command::Kind kind = order.kind;
  const std::string job = order.job;
  runtime::CommandResult receipt = desk.submit(std::move(order), request.stop());
  if (receipt.status != Status::done && !receipt.outcome) reject_order(desk, kind, job, std::move(receipt));

  const Surroundings surroundings = desk.surroundings();
  const Zone zone = (receipt.next ? surroundings.zones->find(receipt.zone) : std::nullopt).value_or(surroundings.zone);
  JsonLine json;
  json.text("job", receipt.job);
  json.text_or_null("next", receipt.next ? std::optional{zone.iso(*receipt.next)} : std::nullopt);
  json.text_or_null("run",
                    receipt.run == 0 ? std::nullopt : std::optional{fmt::format("{}:{}", receipt.job, receipt.run)});
  json.text_or_null("outcome",
                    receipt.outcome ? std::optional<std::string>{to_string(*receipt.outcome)} : std::nullopt);
  reply.item(json.text("detail", receipt.message));
  reply.warn(std::move(receipt.reports));
  if (receipt.status != Status::done) reply.fail();
}

void answer_add(SchedulerView& desk, const Request& request, Reply& reply) {
  const Surroundings surroundings = desk.surroundings();
  Command order{.kind = Command::Kind::add,
                .added = {.text = request.text("text"),
                          .zone = request.zone(*surroundings.zones, surroundings.zone).name(),
                          .folder = request.text("folder"),
                          .params = params_from(request.json()["params"])},
                .replace = request.flag("replace")};
  if (!order.added.folder.starts_with('/') || order.added.folder.find('\0') != std::string::npos) {
    throw Rejection{"'folder' must be an absolute path"};
  }
  if (order.replace && desk.reader().shared()) {
    // The name leads the order to the node that has the job. That node reports what is wrong with the text.
    Diagnostics faults;
    const auto job = grammar::parse_phrase(order.added.text, faults);
    if (job && job->name) order.job = job->name->value;
  }
  carry_out(desk, std::move(order), request, reply);
}

void answer_remove(SchedulerView& desk, const Request& request, Reply& reply) {
  order_for_job(Command::Kind::remove, desk, request, reply);
}

void answer_pause(SchedulerView& desk, const Request& request, Reply& reply) {
  order_for_job(Command::Kind::pause, desk, request, reply);
}

void answer_resume(SchedulerView& desk, const Request& request, Reply& reply) {
  order_for_job(Command::Kind::resume, desk, request, reply);
}

void answer_trigger(SchedulerView& desk, const Request& request, Reply& reply) {
  order_for_job(Command::Kind::trigger, desk, request, reply);
}

}  // namespace sched::control
