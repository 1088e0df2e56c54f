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
  JobMembers(const JsonValue& own, const Request& request) : own_{own}, request_{request} {}

  [[nodiscard]] const JsonValue& operator[](std::string_view key) const {
    const JsonValue& value = own_[key];
    // One that has an action of its own takes none from the request.
    const bool has_own = (key == "call" || key == "action") && !(own_["call"].null() && own_["action"].null());
    return value.null() && !has_own ? request_[key] : value;
  }

  [[nodiscard]] std::optional<std::string> text(std::string_view key) const { return text_of((*this)[key], key); }

 private:
  const JsonValue& own_;
  const Request& request_;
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

/// `own` is one of the request's `jobs`, or null if it has none.
std::pair<std::string, AddedJob> read_job(const JsonValue& own, const Request& request) {
  const JobMembers members{own, request};
  const bool by_token = request.access() != Access::owner;
  if (by_token) check_token_may_add(members, request.context().definitions);
  auto text = members.text("text");
  auto folder = members.text("folder");
  if (text && !folder) throw Rejection{"the request needs 'folder'"};
  if (folder && (!folder->starts_with('/') || folder->find('\0') != std::string::npos)) {
    throw Rejection{"'folder' must be an absolute path"};
  }
  AddedJob job{.zone = zone_named(members.text("zone"), request.context(), request.context().zone).name(),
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

/// Empty if there is no member `jobs`.
const std::vector<JsonValue>& listed_jobs(const Request& request) {
  const JsonValue& jobs = request["jobs"];
  if (!jobs.null() && jobs.kind != JsonValue::Kind::list) throw Rejection{"'jobs' must be a list"};
  if (jobs.items.size() <= limits::jobs_at_once) return jobs.items;
  throw Rejection{fmt::format("'jobs' has {}, which is over the limit of {}", jobs.items.size(), limits::jobs_at_once)};
}

runtime::Command add_command(const Request& request, bool shared) {
  runtime::Command command{.kind = runtime::Command::Kind::add, .replace = request.flag("replace")};
  command.shortest = request.length("shortest", "the shortest period").value_or(Duration{});
  for (const JsonValue& own : listed_jobs(request)) try {
      if (own.kind != JsonValue::Kind::object) throw Rejection{"each of 'jobs' must be an object"};
      for (const std::string_view key : {"replace", "shortest"}) {
        if (!own[key].null()) throw Rejection{fmt::format("'{}' is for the whole request, not for one job", key)};
      }
      auto [name, job] = read_job(own, request);
      command.additions.push_back({std::move(name), PackedJob{job}});
    } catch (Rejection& rejection) {
      rejection.closing.index = command.additions.size();
      throw;
    }
  if (request.has("jobs")) return command;

  auto [name, job] = read_job({}, request);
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

std::vector<std::string> names_to_remove(SchedulerView& view, const Request& request) {
  if (request.has("jobs")) return listed_jobs(request).empty() ? std::vector<std::string>{} : request.names();
  const std::string prefix = request.text("prefix");
  if (prefix.empty()) throw Rejection{"an empty 'prefix' would remove every added job"};
  std::vector<std::string> names;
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
  json.object("params", params);
}

void answer_add(SchedulerView& view, const Request& request, Reply& reply) {
  if (request.has("jobs") && listed_jobs(request).empty()) return;
  runtime::CommandResult result = request.submit(add_command(request, view.reader().shared()));
  if (result.raced) result = request.submit(add_command(request, view.reader().shared()));
  request.check_done(result);
  // An older node gives none.
  if (result.receipts.empty()) result.receipts.push_back({result.job, result.next, result.zone});
  for (const auto& [job, next, zone, unchanged] : result.receipts) {
    const runtime::CommandResult one{
        .message = unchanged ? "it had been added already" : "", .job = job, .next = next, .zone = zone};
    reply.item(receipt_json(one, request).boolean("unchanged", unchanged));
  }
  reply.warn(std::move(result.reports));
}

void answer_remove(SchedulerView& view, const Request& request, Reply& reply) {
  const int ways = request.has("job") + request.has("jobs") + request.has("prefix");
  if (ways > 1) throw Rejection{"give one of 'job', 'jobs' and 'prefix'"};
  runtime::Command command{.kind = runtime::Command::Kind::remove, .if_there = request.has("prefix")};
  if (ways == 0 || request.has("job")) {
    command.job = request.text("job");
    return carry_out(view, std::move(command), request, reply);
  }
  command.removals = names_to_remove(view, request);
  if (command.removals.empty()) return;
  const runtime::CommandResult result = request.submit(std::move(command));
  request.check_done(result);
  for (const runtime::JobReceipt& receipt : result.receipts) reply.item(receipt_json({.job = receipt.job}, request));
}

}  // namespace sched::control
