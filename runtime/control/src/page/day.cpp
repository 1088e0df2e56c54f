// A day's runs, a page at a time. Among all jobs, one with many runs is a single row with their count.
#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "fields.hpp"
#include "handlers.hpp"
#include "outcomes.hpp"
#include "requests.hpp"
#include "sched/evaluator/calendar.hpp"
#include "series.hpp"

namespace sched::control::page {
namespace {

constexpr std::uint64_t most_listed_singly = 4;
constexpr std::size_t most_day_records = 200'000;

/// The request's `day`, as the zone's clocks cut it: [begin, end).
struct RequestedDay {
  RequestedDay(const Request& request, const Zone& zone) {
    const auto date = day_of(request);
    begin = day_begin(date, zone);
    end = day_begin(std::chrono::sys_days{date} + std::chrono::days{1}, zone);
  }

  Instant begin;
  Instant end;
};

/// The distinct instants of a series within a day.
class DayRuns {
 public:
  DayRuns(const Series& series, const RequestedDay& day) : runs_{series.from(day.begin)}, end_{day.end} {}

  [[nodiscard]] bool ended() { return runs_.begin() == Occurrences::end() || due() >= end_; }
  [[nodiscard]] Instant due() { return runs_.begin()->at; }
  void advance() {
    for (const Instant last = due(); !ended() && due() == last;) ++runs_.begin();
  }

 private:
  Occurrences runs_;
  Instant end_;
};

/// Every run of one job and its one-offs, or of a phrase.
JsonLine each_coming_run(const std::vector<Series>& all, std::uint64_t total, const RequestedDay& day, const Zone& zone,
                         const Request& request) {
  std::vector<DayRuns> streams;
  streams.reserve(all.size());
  for (const Series& series : all) streams.emplace_back(series, day);
  const Slice slice{request, total};
  std::vector<JsonLine> rows;
  for (std::size_t index = 0; index < slice.end; ++index) {
    request.check_wanted();
    const auto next = std::min_element(streams.begin(), streams.end(), [](DayRuns& a, DayRuns& b) {
      return !a.ended() && (b.ended() || a.due() < b.due());
    });
    if (next->ended()) break;
    if (index >= slice.begin)
      rows.push_back(all[static_cast<std::size_t>(next - streams.begin())].row(zone, next->due(), 1));
    next->advance();
  }
  return slice.json(rows);
}

JsonLine coming_by_job(const std::vector<Series>& all, const std::vector<std::uint64_t>& counts,
                       const RequestedDay& day, const Zone& zone, const Request& request) {
  struct Line {
    Instant due;
    std::uint64_t count;
    const Series* series;
  };
  std::vector<Line> lines;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (counts[i] == 0) continue;
    request.check_wanted();
    const bool dense = counts[i] > most_listed_singly;
    for (DayRuns runs{all[i], day}; !runs.ended(); runs.advance()) {
      lines.push_back({runs.due(), dense ? counts[i] : 1, &all[i]});
      if (dense) break;
    }
  }
  const Slice slice{request, lines.size()};
  std::ranges::partial_sort(lines, lines.begin() + static_cast<std::ptrdiff_t>(slice.end), {},
                            [](const Line& line) { return std::tie(line.due, line.series->job); });
  std::vector<JsonLine> rows;
  for (std::size_t i = slice.begin; i < slice.end; ++i)
    rows.push_back(lines[i].series->row(zone, lines[i].due, lines[i].count));
  return slice.json(rows);
}

/// A record, which may stand for all of its job's.
struct PastLine {
  const runtime::RunRecord* record;
  bool group = false;
};

/// `records` and the result are latest first.
std::vector<PastLine> past_lines(const std::vector<runtime::RunRecord>& records, bool by_job) {
  struct Group {
    std::uint64_t records = 0;
    bool listed = false;
  };
  std::map<std::string_view, Group> groups;
  for (const runtime::RunRecord& record : records) ++groups[record.job].records;
  std::vector<PastLine> lines;
  for (const runtime::RunRecord& record : records) {
    Group& group = groups[record.job];
    if (!by_job || group.records <= most_listed_singly) {
      lines.push_back({&record});
    } else if (!std::exchange(group.listed, true)) {
      lines.push_back({&record, true});
    }
  }
  return lines;
}

/// Of all outcomes, or of the one that is wanted. They include the runs whose records are no longer kept.
Outcomes outcomes_on(SchedulerView& desk, const RequestedDay& day, const std::optional<std::string>& job,
                     const std::optional<std::string>& wanted = {}) {
  Outcomes outcomes;
  for (const runtime::SpanCount& each : desk.reader().tally({day.begin, day.end}, job)) {
    if (!wanted || to_string(each.outcome) == *wanted) outcomes.add(each.outcome, each.count);
  }
  return outcomes;
}

JsonLine group_row(const runtime::RunRecord& latest, const Outcomes& outcomes, const Zone& zone) {
  return runs_row(latest.job, zone, latest.due, outcomes.total())
      .text("outcome", to_string(latest.result.outcome))
      .raw("outcomes", outcomes.json());
}

}  // namespace

void answer_coming(SchedulerView& desk, const Request& request, Reply& reply) {
  const Zone zone = desk.surroundings().zone;
  const RequestedDay day{request, zone};
  const std::vector<Series> all = requested_series(desk, request);
  std::vector<std::uint64_t> counts;
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    request.check_wanted();
    counts.push_back(i > 0 && all[i].same_runs(all[i - 1]) ? counts.back() : all[i].count(day.begin, day.end));
    total += counts.back();
  }
  const bool one_subject = request.optional_text("job") || request.optional_text("phrase");
  JsonLine json =
      one_subject ? each_coming_run(all, total, day, zone, request) : coming_by_job(all, counts, day, zone, request);
  reply.item(json.number("runs", total));
}

void answer_past(SchedulerView& desk, const Request& request, Reply& reply) {
  const Zone zone = desk.surroundings().zone;
  const RequestedDay day{request, zone};
  const auto job = requested_job(desk, request);
  const auto wanted = request.optional_text("outcome");

  const Outcomes outcomes = outcomes_on(desk, day, job);
  auto records =
      desk.reader().history({.job = job, .from = day.begin, .until = day.end - Duration{1}, .most = most_day_records});
  const bool partial = records.size() == most_day_records;
  std::erase_if(records, [&](const runtime::RunRecord& record) {
    return count_within(record, day.begin, day.end) == 0 || (wanted && to_string(record.result.outcome) != *wanted);
  });
  std::ranges::reverse(records);

  const std::vector<PastLine> lines = past_lines(records, !job);
  const Slice slice{request, lines.size()};
  std::vector<JsonLine> rows;
  for (std::size_t i = slice.begin; i < slice.end; ++i) {
    const runtime::RunRecord& record = *lines[i].record;
    rows.push_back(lines[i].group
                       ? group_row(record, outcomes_on(desk, day, record.job, wanted), zone)
                       : run_json(record, zone).number("that_day", count_within(record, day.begin, day.end)));
  }
  reply.item(
      slice.json(rows).number("runs", outcomes.total()).raw("outcomes", outcomes.json()).boolean("partial", partial));
}

}  // namespace sched::control::page
