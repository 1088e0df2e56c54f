// The requests that add and remove jobs.
#include <fmt/format.h>

#include <algorithm>

#include "handlers.hpp"
#include "sched/ast/limits.hpp"
#include "sched/grammar/parse.hpp"
#include "sched/job/admission.hpp"

namespace sched::control {
namespace {

/// One job of an `add`. What it does not say, the request says for all.
class JobMembers {
 public:
  JobMembers(const JsonValue& own, const JsonValue& request) : own_{own}, request_{request} {}

  [[nodiscard]] const JsonValue& operator[](std::string_view key) const {
    const JsonValue& value = own_[key];
    // One that has an action of its own takes none from the request.
    const bool has_own = (key == "call" || key == "action") && !(own_["call"].null() && own_["action"].null());
    return value.null() && !has_own ? request_[key] : value;
  }

  [[nodiscard]] std::optional<std::string> text(std::string_view key) const {
    const JsonValue& value = (*this)[key];
    auto bytes = value.bytes();
    if (!bytes && !value.null()) throw Rejection{fmt::format("'{}' must be a string", key)};
    return bytes;
  }

 private:
  const JsonValue& own_;
  const JsonValue& request_;
};

void check_token_may_add(const JobMembers& members, const plan::Definitions& definitions) {
  for (const std::string_view key : {"text", "action", "folder"}) {
    if (members[key].null()) continue;
    throw Rejection{fmt::format("HTTP takes no '{}'", key),
                    "give a 'schedule', and 'call' an open function of the plan"};
  }
  const auto call = members.text("call");
  if (!call) throw Rejection{"the request needs 'call'"};
  if (const auto& functions = definitions.functions) {
    if (const auto found = functions->find(*call); found != functions->end() && found->second.open) return;
  }
  throw Rejection{fmt::format("the plan opens no function '{}' to HTTP", excerpt(*call)),
                  "write 'open' before its 'func' or 'does'"};
}

void read_parts(const JobMembers& members, AddedJob& job) {
  job.schedule = members.text("schedule");
  if (!job.schedule) throw Rejection{"the request needs 'schedule', or a whole job as 'text'"};
  auto call = members.text("call");
  auto action = members.text("action");
  if (call.has_value() == action.has_value()) throw Rejection{"a job takes either 'call' or 'action'"};
  if (call && call->empty()) throw Rejection{"'call' must name a function"};
  job.call = std::move(call).value_or("");
  job.text = std::move(action).value_or("");
  // So that the order of an object's members does not make a repeat look like another job.
  std::ranges::sort(job.params);
}

std::pair<std::string, AddedJob> read_job(const JobMembers& members, const SchedulerContext& context, Access access) {
  const bool by_token = access != Access::owner;
  if (by_token) check_token_may_add(members, context.definitions);
  auto text = members.text("text");
  auto folder = members.text("folder");
  if (text && !folder) throw Rejection{"the request needs 'folder'"};
  if (folder && (!folder->starts_with('/') || folder->find('\0') != std::string::npos)) {
    throw Rejection{"'folder' must be an absolute path"};
  }
  AddedJob job{.zone = zone_named(members.text("zone"), *context.zones, context.zone).name(),
               .folder = std::move(folder).value_or(""),
               .params = params_from(members["params"], !text),
               .by_token = by_token};
  if (!text) {
    read_parts(members, job);
    auto name = members.text("name");
    if (name && name->empty()) throw Rejection{unfit_name(*name).value_or("")};
    return {std::move(name).value_or(""), std::move(job)};
  }
  for (const std::string_view key : {"name", "schedule", "call", "action"}) {
    if (!members[key].null()) throw Rejection{fmt::format("'text' is a whole job, and takes no '{}'", key)};
  }
  job.text = *std::move(text);
  return {"", std::move(job)};
}

/// The member `jobs`, or null if there is none.
const std::vector<JsonValue>* listed_jobs(const Request& request) {
  const JsonValue& jobs = request.json()["jobs"];
  if (jobs.null()) return nullptr;
  if (jobs.kind != JsonValue::Kind::list) throw Rejection{"'jobs' must be a list"};
  if (jobs.items.size() > limits::jobs_at_once) {
    throw Rejection{
        fmt::format("'jobs' has {}, which is over the limit of {}", jobs.items.size(), limits::jobs_at_once)};
  }
  return &jobs.items;
}

runtime::Command add_command(const Request& request, const SchedulerContext& context, bool shared) {
  runtime::Command command{.kind = runtime::Command::Kind::add, .replace = request.flag("replace")};
  command.shortest = shortest_period(request);
  const JsonValue& all = request.json();
  if (const auto* jobs = listed_jobs(request)) {
    command.additions.reserve(jobs->size());
    for (const JsonValue& own : *jobs) try {
        if (own.kind != JsonValue::Kind::object) throw Rejection{"each of 'jobs' must be an object"};
        for (const std::string_view key : {"replace", "shortest"}) {
          if (!own[key].null()) throw Rejection{fmt::format("'{}' is for the whole request, not for one job", key)};
        }
        auto [name, job] = read_job({own, all}, context, request.access());
        command.additions.push_back({std::move(name), PackedJob{job}});
      } catch (Rejection& rejection) {
        rejection.index = command.additions.size();
        throw;
      }
    return command;
  }

  auto [name, job] = read_job({all, all}, context, request.access());
  if (command.replace && shared) {
    // The name leads the command to the node that has the job. That node reports what is wrong with a text.
    Diagnostics faults;
    const auto parsed = job.schedule ? std::nullopt : grammar::parse_phrase(job.text, faults);
    command.job = parsed && parsed->name ? parsed->name->value : name;
  }
  if (job.schedule) {
    command.additions.push_back({std::move(name), PackedJob{job}});
  } else {
    command.added = std::move(job);
  }
  return command;
}

void check_done(runtime::CommandResult& result, const Request& request) {
  if (result.status == Status::done) return;
  Rejection rejection =
      has_errors(result.reports) ? Rejection{std::move(result.reports)} : Rejection{result.message, {}, result.status};
  if (!request.json()["jobs"].null()) rejection.index = result.fault;
  throw Rejection{std::move(rejection)};
}

std::vector<std::string> names_to_remove(SchedulerView& view, const Request& request) {
  std::vector<std::string> names;
  if (const auto* jobs = listed_jobs(request)) {
    for (const JsonValue& job : *jobs) {
      auto name = job.bytes();
      if (!name) throw Rejection{"'jobs' must be a list of names"};
      names.push_back(*std::move(name));
    }
    return names;
  }
  const std::string prefix = request.text("prefix");
  if (prefix.empty()) throw Rejection{"an empty 'prefix' would remove every added job"};
  for (auto& job : view.jobs({.prefix = prefix, .added_only = true, .most = limits::jobs_at_once + 1})) {
    names.push_back(std::move(job.name));
  }
  if (names.size() > limits::jobs_at_once) {
    throw Rejection{fmt::format("over {} jobs have that prefix, which is the limit at once", limits::jobs_at_once),
                    "list them a page at a time, and remove each page"};
  }
  return names;
}

}  // namespace

Duration shortest_period(const Request& request) {
  const auto text = request.optional_text("shortest");
  if (!text) return {};
  Diagnostics faults;
  if (const auto length = grammar::parse_duration(*text, faults)) return *length;
  throw Rejection{fmt::format("'{}' is no length for the shortest period", excerpt(*text)),
                  "write it as 90s, 30mn, 2h or 3d"};
}

void add_details(JsonLine& json, const runtime::JobStatus& job, Access access) {
  if (!job.text) return;
  AddedJob added = job.text.unpack();
  if (access < (added.by_token ? Access::steer : Access::owner)) return;
  if (!added.schedule) {
    Diagnostics faults;
    const auto whole = grammar::parse_phrase(added.text, faults);
    if (!whole || !whole->action) return;
    const auto words = [&added](Span span) { return added.text.substr(span.begin, span.end - span.begin); };
    added.schedule = words(whole->schedule.span);
    added.text = words(whole->action->span);
  }
  const bool calls = !added.call.empty();
  json.text("typed", *added.schedule).text(calls ? "call" : "action", calls ? added.call : added.text);
  JsonLine params;
  for (const auto& [name, value] : added.params) {
    const std::string key = json_string(name);
    params.bytes(std::string_view{key}.substr(1, key.size() - 2), value);
  }
  json.raw("params", params.object());
}

void answer_add(SchedulerView& view, const Request& request, Reply& reply) {
  const SchedulerContext context = view.surroundings();
  if (const auto* jobs = listed_jobs(request); jobs != nullptr && jobs->empty()) return;
  const auto submit = [&] {
    return view.submit(add_command(request, context, view.reader().shared()), request.stop());
  };
  runtime::CommandResult result = submit();
  if (result.raced) result = submit();
  check_done(result, request);
  // An older node gives none.
  if (result.receipts.empty()) result.receipts.push_back({result.job, result.next, result.zone});
  for (auto& [job, next, zone, unchanged] : result.receipts) {
    const runtime::CommandResult one{.message = unchanged ? "it had been added already" : "",
                                     .job = std::move(job),
                                     .next = next,
                                     .zone = std::move(zone)};
    reply.item(result_json(one, context).boolean("unchanged", unchanged));
  }
  reply.warn(std::move(result.reports));
}

void answer_remove(SchedulerView& view, const Request& request, Reply& reply) {
  const auto given = [&request](std::string_view key) { return request.json()[key].null() ? 0 : 1; };
  if (given("job") + given("jobs") + given("prefix") > 1) throw Rejection{"give one of 'job', 'jobs' and 'prefix'"};
  runtime::Command command{.kind = runtime::Command::Kind::remove};
  if (given("jobs") + given("prefix") == 0) {
    command.job = request.text("job");
    return carry_out(view, std::move(command), request, reply);
  }
  command.removals = names_to_remove(view, request);
  command.if_there = given("prefix") > 0;
  if (command.removals.empty()) return;
  runtime::CommandResult result = view.submit(std::move(command), request.stop());
  check_done(result, request);
  const SchedulerContext context = view.surroundings();
  for (runtime::Receipt& receipt : result.receipts) reply.item(result_json({.job = std::move(receipt.job)}, context));
}

}  // namespace sched::control
