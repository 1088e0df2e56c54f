// The requests that change something.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "handlers.hpp"
#include "sched/ast/limits.hpp"

namespace sched::control {
namespace {

using runtime::Command;

[[noreturn]] void reject_command(SchedulerView& view, Command::Kind kind, const std::string& job,
                                 const runtime::CommandResult& result) {
  if (has_errors(result.reports)) throw Rejection{result.reports};
  if (view.find(job)) throw Rejection{result.message, {}, result.status};
  // A job that is done may be long forgotten, so to remove an unknown one is no misuse.
  view.reject_name(job, kind == Command::Kind::remove ? Status::failed : Status::refused);
}

ast::Params trigger_params(const Request& request) {
  // A job may run a param as a command, or send a secret to the URL in one.
  if (request.access() != Access::owner && request.has("params")) {
    throw Rejection{"HTTP takes no 'params'", "use 'sched trigger --with'"};
  }
  const AddedJob given{.params = params_from(request["params"], true)};
  if (given.too_large()) {
    throw Rejection{fmt::format("the params are over the limit of {} KiB", limits::added_job_bytes >> 10U)};
  }
  ast::Params params;
  for (const auto& [name, text] : given.params) params.push_back({name, {.text = text}});
  return params;
}

/// By `job`, `jobs` or `all`. An unknown name refuses the whole request.
std::vector<runtime::JobStatus> jobs_meant(SchedulerView& view, const Request& request, Command::Kind kind) {
  std::vector<runtime::JobStatus> jobs;
  if (request.flag("all")) {
    if (request.has("jobs") || request.has("job")) throw Rejection{"'all' takes no names"};
    jobs = request.job_or_all();
    std::erase_if(jobs, [kind](const runtime::JobStatus& job) {
      return kind == Command::Kind::resume ? !job.paused : job.state == runtime::JobState::finished;
    });
    return jobs;
  }
  std::set<std::string, NameOrder> seen;
  for (const std::string& name : request.has("jobs") ? request.names() : std::vector{request.text("job")}) {
    if (seen.insert(name).second) jobs.push_back(view.job(name));
  }
  return jobs;
}

/// The zone that most of them have.
Zone common_zone(SchedulerView& view, const std::vector<runtime::JobStatus>& jobs) {
  std::map<std::string, std::size_t> counts;
  Zone common = view.context().zone;
  std::size_t most = 0;
  for (const runtime::JobStatus& job : jobs) {
    Zone zone = view.zone_of(job);
    if (++counts[std::string{zone.name()}] <= most) continue;
    ++most;
    common = std::move(zone);
  }
  return common;
}

std::optional<Instant> pause_end(SchedulerView& view, const Request& request,
                                 const std::vector<runtime::JobStatus>& jobs) {
  const auto text = request.optional_text("until");
  if (request.has("for") && text) throw Rejection{"a pause takes 'for' or 'until', not both"};
  const Instant now = view.now();
  if (const auto length = request.length("for", "a pause", Duration{1})) return now + *length;
  if (!text) return std::nullopt;
  const auto until = request.moment("until", request.zone(common_zone(view, jobs)), now, plan::Side::future);
  if (until <= now) throw Rejection{fmt::format("'{}' has passed", excerpt(*text))};
  return until;
}

void set_paused(Command::Kind kind, SchedulerView& view, const Request& request, Reply& reply) {
  const std::vector<runtime::JobStatus> jobs = jobs_meant(view, request, kind);
  const auto until = kind == Command::Kind::pause ? pause_end(view, request, jobs) : std::nullopt;
  const bool all = request.flag("all");
  std::vector<Command> commands;
  commands.reserve(jobs.size());
  for (const runtime::JobStatus& job : jobs) {
    Command& command = commands.emplace_back(Command{.kind = kind, .job = job.name, .until = until});
    command.timeout = request.time_left();
    // A window for all jobs cuts short no pause that one of them has already.
    if (all && until && job.paused && job.paused_until.value_or(Instant::max()) > *until)
      command.until = job.paused_until;
  }
  std::vector<runtime::CommandResult> results = view.submit(commands, request.stop());
  for (std::size_t index = 0; index < results.size(); ++index) {
    const runtime::CommandResult& result = results[index];
    const auto end = commands[index].until;
    if (result.status != Status::done) continue;
    JsonLine json = receipt_json(result, request);
    if (end) json.text("until", view.zone_of(jobs[index]).iso(*end));
    reply.item(json);
  }
  std::erase_if(results, [](const runtime::CommandResult& result) { return result.status == Status::done; });
  if (results.empty()) return;
  const std::string hint = fmt::format("{} of the {} jobs failed so", results.size(), jobs.size());
  throw Rejection{results.front().message, results.size() > 1 ? hint : "", results.front().status};
}

}  // namespace

JsonLine receipt_json(const runtime::CommandResult& result, const Request& request) {
  const SchedulerContext& context = request.context();
  const Zone zone = (result.next ? context.zones->find(result.zone) : std::nullopt).value_or(context.zone);
  JsonLine json;
  json.text("job", result.job).text_or_null("next", iso_of(result.next, zone));
  json.text_or_null("run",
                    result.run == 0 ? std::nullopt : std::optional{fmt::format("{}:{}", result.job, result.run)});
  json.text_or_null("outcome", word_of(result.outcome)).text("detail", result.message);
  return json;
}

std::vector<std::pair<std::string, std::string>> params_from(const JsonValue& json, bool check_names) {
  if (!json.null() && json.kind != JsonValue::Kind::object) throw Rejection{"'params' must be an object"};
  std::vector<std::pair<std::string, std::string>> params;
  params.reserve(json.items.size());
  for (const JsonValue& param : json.items) {
    auto value = param.bytes();
    if (!value) throw Rejection{fmt::format("the param '{}' must be a string", excerpt(param.key))};
    const auto is_odd = [](unsigned char c) { return c <= ' ' || c == '='; };
    if (check_names && (param.key.empty() || std::ranges::any_of(param.key, is_odd))) {
      throw Rejection{fmt::format("'{}' cannot be the name of a param", excerpt(param.key))};
    }
    params.emplace_back(param.key, *std::move(value));
  }
  return params;
}

void carry_out(SchedulerView& view, Command command, const Request& request, Reply& reply) {
  const Command::Kind kind = command.kind;
  const std::string job = command.job;
  runtime::CommandResult result = request.submit(std::move(command));
  if (result.status != Status::done && !result.outcome) reject_command(view, kind, job, result);

  reply.item(receipt_json(result, request));
  reply.warn(std::move(result.reports));
  if (result.status != Status::done) reply.fail();
}

void answer_pause(SchedulerView& view, const Request& request, Reply& reply) {
  set_paused(Command::Kind::pause, view, request, reply);
}

void answer_resume(SchedulerView& view, const Request& request, Reply& reply) {
  set_paused(Command::Kind::resume, view, request, reply);
}

void answer_trigger(SchedulerView& view, const Request& request, Reply& reply) {
  Command command{.job = request.text("job"), .wait = request.flag("wait"), .params = trigger_params(request)};
  command.alone = request.flag("alone");
  if (request.has("due")) {
    command.due =
        request.moment("due", request.zone(view.zone_of(view.job(command.job))), view.now(), plan::Side::past);
  }
  carry_out(view, std::move(command), request, reply);
}

void answer_rerun(SchedulerView& view, const Request& request, Reply& reply) {
  const runtime::HistoryQuery asked = job_or_run(view, request.text("run"));
  const runtime::JobStatus job = view.job(*asked.job);
  if (!asked.number) {
    const auto latest = view.reader().history({.job = job.name, .most = 1});
    throw Rejection{fmt::format("'{}' is a job, not one of its runs", excerpt(job.name)),
                    latest.empty() ? "it has not run yet; 'sched trigger' starts it"
                                   : fmt::format("its latest is '{}'", latest.back().id())};
  }
  runtime::RunRecord run = stored_run(view, job.name, *asked.number, false);
  if (run.last_due != run.due) {
    throw Rejection{
        fmt::format("'{}' stands for several occurrences that did not run", run.id()),
        fmt::format("run one with: sched trigger {} --due {}", job.name, view.zone_of(job).iso(run.last_due))};
  }
  Command command{.job = job.name, .wait = request.flag("wait"), .due = run.due, .params = std::move(run.params)};
  command.alone = request.flag("alone");
  // A record that names no rule is left to its due time: it did not run, or an earlier release wrote it.
  if (run.rule != 0 || !command.params.empty() || run.cause == runtime::Cause::trigger) command.rule = run.rule;
  carry_out(view, std::move(command), request, reply);
}

void answer_stop(SchedulerView& view, const Request& request, Reply& reply) {
  const runtime::HistoryQuery asked = job_or_run(view, request.text("job"));
  const std::string& job = *asked.job;
  if (asked.number == 0U) throw Rejection{fmt::format("there is no run '{}:0'", excerpt(job))};
  runtime::CommandResult result =
      request.submit({.kind = Command::Kind::stop, .job = job, .run = asked.number.value_or(0)});
  if (result.status != Status::done && result.ended.empty() && result.backfills.empty()) {
    if (asked.number) {
      const runtime::RunRecord run = stored_run(view, view.job(job).name, *asked.number, false);
      if (run.result.outcome != runtime::Outcome::running) {
        result.message = fmt::format("'{}' has already ended, as {}", run.id(), to_string(run.result.outcome));
      }
    }
    reject_command(view, Command::Kind::stop, job, result);
  }
  std::ranges::sort(result.ended, {}, &runtime::EndedRun::number);
  for (const auto& [number, outcome, hook] : result.ended) {
    const std::string detail = hook ? "its hook was stopped" : "";
    reply.item(receipt_json({.message = detail, .job = result.job, .run = number, .outcome = outcome}, request));
  }
  for (const runtime::JobBackfill& part : result.backfills) {
    reply.item(receipt_json({.message = "its backfill was stopped", .job = part.job}, request));
  }
  request.check_done(result);
}

}  // namespace sched::control
