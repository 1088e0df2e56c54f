// The requests about past runs.
#include <fmt/format.h>

#include <charconv>
#include <limits>
#include <map>
#include <unordered_map>

#include "handlers.hpp"
#include "sched/evaluator/calendar.hpp"
#include "sched/grammar/parse.hpp"

namespace sched::control {
namespace {

constexpr std::int64_t usual_runs = 20;
constexpr std::size_t most_since = 10'000;

std::size_t runs_wanted(const Request& request) {
  return static_cast<std::size_t>(
      request.number("n", 1, std::numeric_limits<std::int64_t>::max()).value_or(usual_runs));
}

JsonLine step_json(const runtime::StepRecord& step, const Zone& zone) {
  JsonLine json;
  json.text("step", step.step).number("attempt", step.attempt);
  json.text_or_null("started", stamp(step.started, zone));
  json.text_or_null("ended", step.outcome == runtime::Outcome::running ? std::nullopt : stamp(step.ended, zone));
  json.text("outcome", to_string(step.outcome)).number_or_null("exit", step.exit).text("detail", step.detail);
  return json;
}

/// How many of a job's latest records it takes to hold `runs` that started.
std::size_t records_holding(SchedulerView& view, const std::string& job, std::size_t runs) {
  const auto records = view.reader().history({.job = job, .most = runtime::kept_runs + runtime::kept_failures});
  auto oldest = records.rbegin();
  for (; oldest != records.rend() && runs > 0; ++oldest) runs -= oldest->started ? 1 : 0;
  return static_cast<std::size_t>(oldest - records.rbegin());
}

[[noreturn]] void reject_run(SchedulerView& view, const std::string& job, std::uint64_t number) {
  const auto latest = view.reader().history({.job = job, .most = 1});
  const std::string run = fmt::format("{}:{}", job, number);
  if (latest.empty())
    throw Rejection{fmt::format("there is no run '{}'", run), fmt::format("'{}' has not run yet", job)};
  const std::string hint = fmt::format("the latest is '{}'", latest.back().id());
  if (number == 0 || number > latest.back().number) throw Rejection{fmt::format("there is no run '{}'", run), hint};
  throw Rejection{fmt::format("'{}' is older than the history that is kept", run), hint, Status::failed};
}

}  // namespace

std::optional<std::string_view> word_of(std::optional<runtime::Outcome> outcome) {
  return outcome ? std::optional{to_string(*outcome)} : std::nullopt;
}

std::optional<std::string> iso_of(std::optional<Instant> at, const Zone& zone) {
  return at ? std::optional{zone.iso(*at)} : std::nullopt;
}

std::optional<std::string> stamp(std::optional<Timestamp> at, const Zone& zone) {
  if (!at) return std::nullopt;
  return iso(*at, zone.interval_at(std::chrono::floor<Duration>(*at)).offset);
}

runtime::HistoryQuery job_or_run(SchedulerView& view, const std::string& name) {
  const std::size_t colon = name.rfind(':');
  if (colon == std::string::npos || view.find(name)) return {.job = name};
  std::int64_t number = 0;
  const char* end = name.data() + name.size();
  const auto [stop, error] = std::from_chars(name.data() + colon + 1, end, number);
  if (error != std::errc{} || stop != end || number < 0) return {.job = name};
  return {.job = name.substr(0, colon), .number = static_cast<std::uint64_t>(number)};
}

runtime::RunRecord stored_run(SchedulerView& view, const std::string& job, std::uint64_t number, bool details) {
  auto runs = view.reader().history({.job = job, .number = number, .most = 1, .details = details});
  if (runs.empty()) reject_run(view, job, number);
  return std::move(runs.front());
}

std::optional<Instant> since_when(const Request& request, const Zone& zone, Instant now) {
  const auto text = request.optional_text("since");
  if (!text) return std::nullopt;
  Diagnostics no_duration;
  if (const auto duration = grammar::parse_duration(*text, no_duration)) return now - *duration;
  const auto moment = request.moment("since", zone, now, plan::Side::past);
  if (moment > now)
    throw Rejection{fmt::format("'{}' is still to come", excerpt(*text)), "give a duration, such as 24h, or a date"};
  return moment;
}

std::chrono::sys_days day_at(Instant at, const Zone& zone) {
  return std::chrono::sys_days{std::chrono::floor<std::chrono::days>(zone.wall_time(at)).time_since_epoch()};
}

Instant day_begin(std::chrono::year_month_day day, const Zone& zone) {
  return zone.resolve(std::chrono::local_days{day}).first;
}

JsonLine run_json(const runtime::RunRecord& run, const Zone& zone) {
  JsonLine json;
  json.text("job", run.job).text("run", run.id()).text("due", zone.iso(run.due));
  json.text_or_null("started", stamp(run.started, zone)).text_or_null("ended", stamp(run.ended, zone));
  json.seconds("duration", run.duration());
  json.text("outcome", to_string(run.result.outcome)).number_or_null("exit", run.result.exit);
  json.number("attempt", run.result.attempt).text("cause", to_string(run.cause));
  json.number_or_null("count", run.count == 0 ? std::nullopt : std::optional{static_cast<std::int64_t>(run.count)});
  json.text("last_due", zone.iso(run.last_due)).text("detail", run.result.detail);
  json.text_or_null("node", run.node.empty() ? std::nullopt : std::optional{run.node});
  return json;
}

void answer_history(SchedulerView& view, const Request& request, Reply& reply) {
  runtime::HistoryQuery query{
      .job = request.optional_text("job"), .most = runs_wanted(request), .failures = request.flag("failed")};
  const Zone home = query.job ? view.zone_of(view.job(*query.job)) : request.context().zone;
  const Zone asked = request.zone(home);
  const auto [from, until] = request.past_span(asked, view.now());
  query.from = std::max(from, since_when(request, asked, view.now()));
  query.until = until;
  // All of a span is wanted, unless a number says otherwise.
  if (request.has("since") && !request.has("n")) query.most = most_since;
  const std::vector<runtime::RunRecord> runs = view.reader().history(query);

  if (runs.size() == most_since && !request.has("n")) {
    reply.warn({{.severity = Severity::warning,
                 .file = "sched",
                 .message = "these are only the latest 10,000 records",
                 .hint = "ask for more with -n"}});
  }

  NameMap<Zone> zones;
  for (const runtime::RunRecord& run : runs) zones.try_emplace(run.job, home);
  if (!query.job) {
    const auto names = std::views::keys(zones);
    for (const auto& job : view.find_all({names.begin(), names.end()})) zones[job.name] = view.zone_of(job);
  }
  for (const runtime::RunRecord& run : runs) reply.item(run_json(run, zones[run.job]));
}

void answer_days(SchedulerView& view, const Request& request, Reply& reply) {
  constexpr std::int64_t most_days = 400;
  const auto job = request.optional_text("job");
  const Zone zone = request.zone(job ? view.zone_of(view.job(*job)) : request.context().zone);
  const std::int64_t count = request.number("n", 1, most_days).value_or(usual_runs);
  const auto first = day_at(view.now(), zone) - std::chrono::days{count - 1};
  std::vector<Instant> bounds;
  for (std::int64_t day = 0; day <= count; ++day) bounds.push_back(day_begin(first + std::chrono::days{day}, zone));

  std::map<std::size_t, std::pair<std::uint64_t, JsonLine>> days;
  for (const runtime::SpanCount& each : view.reader().tally(bounds, job)) {
    days[each.span].first += each.count;
    days[each.span].second.number(to_string(each.outcome), each.count);
  }
  for (const auto& [span, day] : days) {
    JsonLine json;
    json.text("date", iso_day(first + std::chrono::days{span})).text("zone", zone.name());
    reply.item(json.number("runs", day.first).raw("outcomes", day.second.object()));
  }
}

void answer_logs(SchedulerView& view, const Request& request, Reply& reply) {
  runtime::HistoryQuery query = job_or_run(view, request.text("job"));
  query.most = runs_wanted(request);
  query.details = true;
  const bool exact = request.flag("exact");
  const runtime::JobStatus job = view.job(*query.job);
  const Zone zone = request.zone(view.zone_of(job));
  if (!query.number) query.most = records_holding(view, job.name, query.most);
  std::vector<runtime::RunRecord> runs = view.reader().history(query);
  if (runs.empty() && query.number) reject_run(view, job.name, *query.number);
  if (!query.number) std::erase_if(runs, [](const runtime::RunRecord& run) { return !run.started; });
  for (runtime::RunRecord& run : runs) {
    if (run.result.outcome == runtime::Outcome::running && view.loop() != nullptr) {
      const auto live = view.loop()->live_run(run.job, run.number);
      if (auto result = live ? live->so_far(view.now()) : std::nullopt) run.result = *std::move(result);
    }
    JsonLine json = run_json(run, zone);
    json.boolean("output_dropped", run.result.output.empty() && run.result.output_bytes + run.result.hook_bytes > 0);
    json.objects("steps", run.result.steps, [&](const runtime::StepRecord& step) { return step_json(step, zone); });
    reply.item(exact ? json.bytes("output", run.result.output) : json.text("output", run.result.output));
  }
}

}  // namespace sched::control
