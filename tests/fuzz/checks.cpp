#include "checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "sched/ast/print.hpp"
#include "sched/evaluator/calendar.hpp"
#include "sched/explain/explain.hpp"
#include "sched/grammar/parse.hpp"

namespace sched::fuzz {
namespace {

using namespace std::chrono_literals;
using std::chrono::sys_days;

constexpr std::size_t runs_followed = 6;
constexpr std::size_t jobs_followed = 3;
/// A count costs in line with the days that it covers.
constexpr std::chrono::days longest_count{400};
/// Confirming equivalents over forty years costs a hundred times the other checks, so few inputs get it.
constexpr std::uint64_t explained_one_in = 32;

std::vector<Occurrence> first_runs(const Timeline& timeline) {
  std::vector<Occurrence> runs;
  for (const Occurrence& run : timeline.after(timeline.start())) {
    runs.push_back(run);
    if (runs.size() == runs_followed) break;
  }
  return runs;
}

std::string place(const Timeline& timeline, Instant at) {
  return fmt::format("{} from {} in {}", iso(at), iso(timeline.start()), timeline.schedule()->zone().name());
}

/// Goes from run to run as the event loop does.
void check_steps(const Timeline& timeline, const std::vector<Occurrence>& runs) {
  Usage used;
  Instant last = timeline.start();
  std::uint64_t instants = 0;
  for (const Occurrence& run : runs) {
    if (instants > 0 && run.at == last) continue;
    const std::string where = place(timeline, run.at);
    require(run.at > last, "the stream is in order", where);
    require(timeline.next_after(last, used) == run, "next_after agrees with the stream", where);
    require(why(timeline, run.at).fires, "why agrees with the stream", where);
    // `why` also says yes to a run's time before its jitter.
    const Instant between = last + (run.at - last) / 2;
    if (between > last && timeline.without_jitter().latest(last, run.at, 1, used).at(0).at != between) {
      require(!why(timeline, between).fires, "nothing fires between two runs", place(timeline, between));
    }
    ++instants;
    if (run.at - timeline.start() < longest_count) {
      require(timeline.count(last, run.at, used) == 1, "count agrees with the stream", where);
      require(timeline.latest(last, run.at, 2, used) == std::vector{run}, "latest agrees with the stream", where);
      require(count_runs(timeline, timeline.start(), run.at) == instants, "count_runs agrees with the stream", where);
    }
    require(!timeline.spend(run.at, used).empty(), "an occurrence makes a run", where);
    last = run.at;
  }
  if (runs.size() < runs_followed) {
    require(!timeline.next_after(last, used), "next_after ends with the stream", place(timeline, last));
  }
}

void check_job(const Job& job, const plan::Settings& settings) {
  check_timeline(job.timeline(settings.now));
  const ScheduleText stored = job.spec->schedule->text();
  const auto restored = plan::restore(stored, settings.zones);
  require(restored != nullptr, "a stored schedule compiles again", stored.sets + stored.rules);
  require(first_runs({restored, settings.now}) == first_runs({job.spec->schedule, settings.now}),
          "a stored schedule has the same runs", stored.sets + stored.rules);
}

}  // namespace

plan::Settings settings_for(std::string_view input) {
  static const auto zones = std::make_shared<const ZoneDatabase>();
  constexpr std::array names{"UTC", "America/New_York", "Australia/Lord_Howe", "America/Santiago", "Pacific/Apia"};
  constexpr auto starts = std::to_array<Instant>({
      sys_days{1970y / 1 / 2},
      sys_days{2011y / 12 / 29} + 23h,
      sys_days{2027y / 1 / 31} + 12h + 345ms,
      sys_days{2027y / 3 / 14} + 6h + 59min,
      sys_days{2027y / 9 / 5} + 3h + 58min,
      sys_days{2027y / 11 / 7} + 5h + 59min,
      sys_days{9999y / 12 / 30},
  });
  const std::uint64_t pick = stable_hash(input);
  return {.zones = zones,
          .zone = zones->find(names.at(pick % names.size())).value(),
          .folder = "/",
          .now = starts.at(pick % starts.size()),
          .purpose = plan::Settings::Purpose::preview};
}

void check_round_trip(const ast::Statement& statement) {
  const std::string printed = ast::print(statement);
  std::vector<ast::Statement> again;
  Diagnostics faults;
  grammar::parse_plan(
      printed, [&again](ast::Statement&& read) { again.push_back(std::move(read)); }, faults,
      grammar::Actions::optional);
  require(again.size() == 1, "what is printed parses", printed + (faults.empty() ? "" : " -> " + faults[0].message));
  require(again.front() == statement, "what is printed parses back equal", printed);
}

void check_timeline(const Timeline& timeline) {
  const std::vector<Occurrence> runs = first_runs(timeline);
  check_steps(timeline, runs);
  const std::string meaning = describe(timeline);
  require(!meaning.empty(), "a schedule has a meaning");
  if (stable_hash(meaning) % explained_one_in != 0) return;

  const Explanation explanation = explain(timeline, timeline.start(), runs_followed);
  require(explanation.next == runs, "explain agrees with the stream", place(timeline, timeline.start()));
  for (const auto& equivalent : {explanation.cron, explanation.rrule}) {
    Diagnostics faults;
    require(!equivalent || grammar::parse_phrase(*equivalent, faults), "an equivalent parses", equivalent.value_or(""));
  }
}

void check_plan(const plan::Plan& plan, const plan::Settings& settings) {
  for (const Report& report : plan.reports) {
    require(!report.message.empty(), "a report names a cause", render(report));
  }
  require(plan.jobs.empty() || !has_errors(plan.reports), "a plan with an error has no jobs");
  for (std::size_t index = 0; index < std::min(plan.jobs.size(), jobs_followed); ++index) {
    check_job(plan.jobs[index], settings);
  }
}

}  // namespace sched::fuzz
