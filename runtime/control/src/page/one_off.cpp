#include "one_off.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "fields.hpp"
#include "handlers.hpp"
#include "sched/ast/print.hpp"
#include "sched/evaluator/calendar.hpp"
#include "sched/grammar/parse.hpp"

namespace sched::control::page {
namespace {

constexpr std::string_view one_off_prefix = "once-";

/// `once-backup-20270314-030000`. A script's job may have a name that no plan could give: then its hash stands in.
std::string one_off_name(const std::string& job, const Zone& zone, Instant due) {
  std::string stamp = zone.iso(due).substr(0, std::string_view{"2027-03-14T03:00:00"}.size());
  std::erase_if(stamp, [](char c) { return c == '-' || c == ':'; });
  std::ranges::replace(stamp, 'T', '-');
  const std::string name = fmt::format("{}{}-{}", one_off_prefix, job, stamp);
  return grammar::is_name(name) ? name : fmt::format("{}{:x}-{}", one_off_prefix, name_seed(job), stamp);
}

/// The request's `day` at its `time`, with nothing in it but those two.
ast::Moment requested_moment(const Request& request) {
  const std::string time = request.text("time");
  Diagnostics faults;
  auto moment = grammar::parse_moment(fmt::format("{} at {}", iso_day(day_of(request)), time), faults);
  if (!moment || !moment->time || moment->offset) {
    throw Rejection{fmt::format("'{}' is not a time of day", excerpt(time)), "write 18:30 or 6:30pm"};
  }
  return *std::move(moment);
}

std::optional<OneOffTarget> stored_target(SchedulerView& view, const std::string& name) {
  const auto row = view.reader().job(name);
  if (!row || !row->definition.added.unpack().one_off) return std::nullopt;
  Diagnostics faults;
  const auto added = grammar::parse_phrase(row->definition.added.unpack().text, faults);
  const auto* call = added && added->action ? std::get_if<ast::Call>(&added->action->step.value) : nullptr;
  if (call == nullptr || call->arguments.empty()) return std::nullopt;
  const std::string& job = call->arguments.front().text;
  return OneOffTarget{job, !is_planned(view, job)};
}

}  // namespace

std::optional<OneOffTarget> one_off_target(SchedulerView& view, const runtime::JobStatus& job) {
  return job.one_off ? stored_target(view, job.name) : std::nullopt;
}

std::optional<OneOffTarget> one_off_target(SchedulerView& view, const runtime::RunRecord& record) {
  // The name only spares the store a question.
  return record.job.starts_with(one_off_prefix) ? stored_target(view, record.job) : std::nullopt;
}

bool is_planned(SchedulerView& view, const std::string& job) {
  if (view.loop() != nullptr && view.loop()->job(job)) return true;
  const auto row = view.reader().job(job);
  return row && !row->retired;
}

void answer_one_off(SchedulerView& view, const Request& request, Reply& reply) {
  const std::string job = view.job(request.text("job")).name;
  if (!is_planned(view, job)) throw Rejection{fmt::format("the job '{}' is no longer planned", excerpt(job))};
  const Zone& zone = request.context().zone;
  const ast::Moment moment = requested_moment(request);
  const auto due = resolve(moment, zone, view.now());
  if (!due || *due <= view.now()) throw Rejection{fmt::format("{} is in the past", ast::print(moment))};

  const std::string name = one_off_name(job, zone, *due);
  if (const auto old = view.find(name); old && old->state != runtime::JobState::finished) {
    throw Rejection{fmt::format("'{}' already has a one-off at that time", excerpt(job))};
  }
  const std::string text = fmt::format("{}: at {} do trigger {}", name, ast::print(moment), ast::quote(job));
  const AddedJob added{.text = text, .zone = zone.name(), .folder = "/", .one_off = true};
  request.check_done(request.submit({.kind = runtime::Command::Kind::add, .added = added}));
  reply.item(JsonLine{}.text("job", job).text("due", zone.iso(*due)).text("one_off", name));
}

void answer_cancel_one_off(SchedulerView& view, const Request& request, Reply& reply) {
  const runtime::JobStatus job = view.job(request.text("job"));
  if (!job.one_off) throw Rejection{fmt::format("'{}' is not a one-off", excerpt(job.name))};
  carry_out(view, {.kind = runtime::Command::Kind::remove, .job = job.name}, request, reply);
}

}  // namespace sched::control::page
