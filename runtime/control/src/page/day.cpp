// A day's runs, a page at a time. Among all jobs, one with many runs is a single row with their count.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "coming_runs.hpp"
#include "fields.hpp"
#include "handlers.hpp"
#include "one_off.hpp"
#include "outcomes.hpp"

namespace sched::control::page {
namespace {

constexpr std::uint64_t most_listed_singly = 4;
constexpr std::size_t most_day_records = 200'000;

/// Every run of one job and its one-offs, or of a phrase.
JsonLine each_coming_run(const ComingRuns& coming, std::uint64_t total, const RequestedDay& day, const Zone& zone,
                         const Request& request) {
  const Slice slice{request, total};
  std::vector<JsonLine> rows;
  std::size_t index = 0;
  Timetable::JobRun last{Instant::min()};
  const auto take = [&](std::size_t job, const Occurrence& run) {
    request.check_wanted();
    if (index == slice.end) return false;
    const bool is_new = std::exchange(last, {run.at, job}) != Timetable::JobRun{run.at, job};
    if (is_new && index++ >= slice.begin) rows.push_back(coming.row(job, zone, run.at, 1));
    return true;
  };
  coming.timetable.each(take, day.begin);
  return slice.json().objects("rows", rows);
}

JsonLine coming_by_job(const ComingRuns& coming, const std::vector<std::uint64_t>& counts, const RequestedDay& day,
                       const Zone& zone, const Request& request) {
  const auto is_dense = [&](std::size_t job) { return counts[job] > most_listed_singly; };
  std::vector<Timetable::JobRun> runs;
  for (std::size_t job = 0; job < counts.size(); ++job) {
    request.check_wanted();
    coming.timetable.list(job, day.begin, is_dense(job) ? 1 : counts[job], runs);
  }
  const Slice slice{request, runs.size()};
  std::ranges::partial_sort(runs, runs.begin() + static_cast<std::ptrdiff_t>(slice.end), {},
                            [&](const Timetable::JobRun& run) { return std::tie(run.at, coming.labels[run.job].job); });
  return slice.json().objects("rows", slice.of(runs), [&](const Timetable::JobRun& run) {
    return coming.row(run.job, zone, run.at, is_dense(run.job) ? counts[run.job] : 1);
  });
}

/// Leaves only the first record of each job that has too many to list, to stand for them all. Returns those jobs.
std::set<std::string> group_by_job(std::vector<runtime::RunRecord>& records) {
  std::map<std::string, std::uint64_t> counts;
  for (const runtime::RunRecord& record : records) ++counts[record.job];
  std::set<std::string> grouped;
  std::erase_if(records, [&](const runtime::RunRecord& record) {
    return counts[record.job] > most_listed_singly && !grouped.insert(record.job).second;
  });
  return grouped;
}

/// Of all outcomes, or of the one that is wanted. They include the runs whose records are no longer kept.
Outcomes outcomes_on(SchedulerView& view, const RequestedDay& day, const std::optional<std::string>& job,
                     const std::optional<std::string>& wanted = {}) {
  Outcomes outcomes;
  for (const runtime::SpanCount& each : view.reader().tally({day.begin, day.end}, job)) {
    if (!wanted || to_string(each.outcome) == *wanted) outcomes.add(each.outcome, each.count);
  }
  return outcomes;
}

/// The jobs that have a run which waits, due on that day or, if it is today, before.
std::vector<JsonLine> waiting_rows(const ComingRuns& coming, const RequestedDay& day, const Zone& zone, Instant now) {
  std::vector<JsonLine> rows;
  for (const runtime::JobStatus& job : coming.waiting) {
    const Instant due = job.waiting_due.value_or(now);
    if (rows.size() == Slice::limit || std::min(due, now) >= day.end || std::max(due, now) < day.begin) continue;
    add_activity(rows.emplace_back(runs_row(job.name, zone, due, job.waiting)), job, {}, zone, now);
  }
  return rows;
}

}  // namespace

void answer_coming(SchedulerView& view, const Request& request, Reply& reply) {
  const Zone& zone = request.context().zone;
  const RequestedDay day{request, zone};
  const ComingRuns all = requested_runs(view, request);
  std::vector<std::uint64_t> counts;
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < all.labels.size(); ++i) {
    request.check_wanted();
    counts.push_back(all.labels[i].repeats ? counts.back() : all.timetable.count(i, day.begin, day.end));
    total += counts.back();
  }
  const bool one_subject = request.has("job") || request.has("phrase");
  JsonLine json =
      one_subject ? each_coming_run(all, total, day, zone, request) : coming_by_job(all, counts, day, zone, request);
  reply.item(json.number("runs", total).objects("waiting", waiting_rows(all, day, zone, view.now())));
}

void answer_past(SchedulerView& view, const Request& request, Reply& reply) {
  const Zone& zone = request.context().zone;
  const RequestedDay day{request, zone};
  const auto job = requested_job(view, request);
  const auto wanted = request.optional_text("outcome");

  const Outcomes outcomes = outcomes_on(view, day, job);
  auto [records, cut_at] = PastRecords{
      view.reader(), {.job = job, .from = day.begin, .until = day.end - Duration{1}, .most = most_day_records}};
  std::erase_if(records, [&](const runtime::RunRecord& record) {
    return count_within(record, day.begin, day.end) == 0 || (wanted && to_string(record.result.outcome) != *wanted);
  });
  std::ranges::reverse(records);
  std::uint64_t kept = 0;
  for (const runtime::RunRecord& record : records) kept += count_within(record, day.begin, day.end);

  const std::set<std::string> grouped = job ? std::set<std::string>{} : group_by_job(records);
  const Slice slice{request, records.size()};
  JsonLine json = slice.json().objects("rows", slice.of(records), [&](const runtime::RunRecord& record) -> JsonLine {
    const Instant due = first_due_from(view, record, day.begin);
    if (grouped.contains(record.job)) {
      const Outcomes of_job = outcomes_on(view, day, record.job, wanted);
      JsonLine row = runs_row(record.job, zone, due, of_job.total());
      return row.text("outcome", to_string(record.result.outcome)).object("outcomes", of_job.json());
    }
    JsonLine row = run_json(record, zone);
    if (const auto target = one_off_target(view, record)) target->add_to(row);
    return row.number("that_day", count_within(record, day.begin, day.end)).text("due_that_day", zone.iso(due));
  });
  json.number("runs", outcomes.total()).object("outcomes", outcomes.json());
  reply.item(json.number("kept", kept).boolean("partial", cut_at.has_value()));
}

}  // namespace sched::control::page
