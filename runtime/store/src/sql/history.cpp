#include "sql/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "sql/packing.hpp"

namespace sched::store {
namespace {

using runtime::QuarterCounts;

/// The log is folded when it has so many batches, so that a job's row of counts is seldom rewritten.
constexpr std::int64_t most_logged_batches = 128;

template <class Enum>
Enum read_enum(Row& row, int count) {
  const std::int64_t number = row.get();
  if (number < 0 || number >= count) refuse("the state is damaged: a run has an unknown outcome or cause");
  return static_cast<Enum>(number);
}

RunRecord read_record(Row& row) {
  RunRecord columns{.job_id = row.get<JobId>(),
                    .job = row.text(),
                    .number = row.get<std::uint64_t>(),
                    .due = row.get<Instant>(),
                    .last_due = row.get<Instant>(),
                    .count = row.get<std::uint64_t>(),
                    .cause = read_enum<runtime::Cause>(row, runtime::cause_count),
                    .started = row.maybe<Timestamp>(),
                    .ended = row.maybe<Timestamp>(),
                    .result = {.outcome = read_enum<Outcome>(row, runtime::outcome_count),
                               .exit = row.maybe<int>(),
                               .attempt = row.get<std::uint32_t>(),
                               .detail = row.text(),
                               .output = row.text(),
                               .steps = unpack<std::vector<runtime::StepRecord>>(row.bytes())},
                    .node = row.text(),
                    .by_quarter = unpack<QuarterCounts>(row.bytes())};
  return unpack(row.bytes(), std::move(columns));
}

std::int64_t slot_of(const RecordWrite& write) { return run_slot(write.job, write.record->number); }

using DayCounts = std::map<std::pair<JobId, Outcome>, QuarterCounts>;

/// Also drops those jobs' counts that are too old by that day.
void add_counts(Session& session, std::int64_t day, DayCounts& added) {
  std::set<JobId> jobs;
  for (const auto& [key, counts] : added) jobs.insert(key.first);
  const EachRow add_to_stored = [&](Row& row) {
    const auto found = added.find({row.get<JobId>(), row.get<Outcome>()});
    if (found == added.end()) return;
    auto sum = unpack<QuarterCounts>(row.bytes());
    found->second.for_each([&](runtime::Quarter quarter, std::uint64_t count) { sum.add(quarter, count); });
    found->second = std::move(sum);
  };
  session.run_for("SELECT job, outcome, counts FROM sched_counts WHERE job {any} AND day = $2", jobs, {day},
                  add_to_stored);
  session.run_rows(
      "INSERT INTO sched_counts {rows} ON CONFLICT (job, day, outcome) DO UPDATE SET counts = excluded.counts",
      [&](const AddRow& add) {
        for (const auto& [key, counts] : added) add({key.first, day, key.second, blob(pack(counts))});
      });
  session.run_for("DELETE FROM sched_counts WHERE job {any} AND day < $2", jobs, {day - runtime::kept_counts.count()});
}

class HistoryWriter {
 public:
  HistoryWriter(Session& session, const std::string& node) : session_(session), node_(node) {}

  void write(std::vector<RecordWrite> writes) {
    for (std::size_t place = 0; place < writes.size(); ++place) writes[place].place = place;
    std::ranges::sort(
        writes, {}, [](const RecordWrite& each) { return std::tuple(slot_of(each), each.record->number, each.place); });
    end_older_runs(writes);
    // In rounds that write to each slot once.
    for (std::vector<RecordWrite> rest = writes; !rest.empty();) {
      std::vector<RecordWrite> round;
      for (const RecordWrite& each : std::exchange(rest, {})) {
        if (round.empty() || slot_of(round.back()) != slot_of(each)) {
          round.push_back(each);
        } else if (round.back().record->number == each.record->number) {
          round.back() = each;
        } else {
          rest.push_back(each);
        }
      }
      make_room(round);
      insert(
          R"(INSERT INTO sched_runs {rows} ON CONFLICT (id) DO UPDATE SET number = excluded.number, due = excluded.due,
        last_due = excluded.last_due, count = excluded.count, cause = excluded.cause, started = excluded.started,
        ended = excluded.ended, outcome = excluded.outcome, exit = excluded.exit, attempt = excluded.attempt,
        node = excluded.node, detail = excluded.detail, steps = excluded.steps, output = excluded.output,
        lease = excluded.lease, by_quarter = excluded.by_quarter, rest = excluded.rest
        WHERE excluded.number >= sched_runs.number)",
          round);
    }
    trim_failures();
    write_latest_outcomes(writes);
    log_counts();
  }

 private:
  void insert(std::string_view sql, std::span<const RecordWrite> writes) {
    session_.run_rows(sql, [&](const AddRow& add) {
      for (const auto& [job, record, lease, place] : writes) {
        const runtime::RunResult& result = record->result;
        add({run_slot(job, record->number), record->number, record->due, record->last_due, record->count, record->cause,
             record->started, record->ended, result.outcome, result.exit, result.attempt,
             record->node.empty() ? node_ : record->node, result.detail, blob(pack(result.steps)), blob(result.output),
             lease, blob_or_null(pack(record->by_quarter)), blob_or_null(pack(*record))});
      }
    });
  }

  /// Deals with the records that `round`, which is by slot, writes over.
  void make_room(const std::vector<RecordWrite>& round) {
    std::vector<std::int64_t> slots;
    for (const RecordWrite& write : round) {
      if (write.record->number > runtime::kept_runs) slots.push_back(slot_of(write));
    }
    std::vector<std::int64_t> moving;
    RunRecord held;
    const EachRow evict = [&](Row& row) {
      const std::int64_t slot = row.get();
      const RecordWrite& write = *std::ranges::lower_bound(round, slot, {}, slot_of);
      if (row.get<std::uint64_t>() >= write.record->number) return;
      held.result.outcome = read_enum<Outcome>(row, runtime::outcome_count);
      held.due = row.get<Instant>();
      held.count = row.get<std::uint64_t>();
      held.by_quarter = unpack<QuarterCounts>(row.bytes());
      count(write.job, held);
      if (is_kept_apart(held.result.outcome)) moving.push_back(slot);
    };
    session_.run_for("SELECT id, number, outcome, due, count, by_quarter FROM sched_runs WHERE id {any}", slots, {},
                     evict);
    session_.run_for("INSERT INTO sched_older_runs SELECT * FROM sched_runs WHERE id {any} ON CONFLICT DO NOTHING",
                     moving);
  }

  /// Writes the ends of the runs that left the ring while they were going. `writes` are by slot and number.
  void end_older_runs(const std::vector<RecordWrite>& writes) {
    std::vector<RecordWrite> ends;
    session_.run("SELECT id, number FROM sched_older_runs WHERE outcome = 0", {}, [&](Row& row) {
      const std::pair<std::int64_t, std::uint64_t> key{row.get(), row.get<std::uint64_t>()};
      const auto found = std::ranges::equal_range(
          writes, key, {}, [](const RecordWrite& each) { return std::pair(slot_of(each), each.record->number); });
      if (found.begin() != found.end()) ends.push_back(*std::prev(found.end()));
    });
    for (const RecordWrite& end : ends) {
      session_.run("DELETE FROM sched_older_runs WHERE id % 1000000000000 = $1 AND number = $2",
                   {end.job, end.record->number});
      count(end.job, *end.record);
      if (is_kept_apart(end.record->result.outcome)) insert("INSERT INTO sched_older_runs {rows}", {&end, 1});
    }
  }

  void count(JobId job, const RunRecord& record) {
    const Outcome outcome = record.result.outcome;
    if (outcome == Outcome::running) return;
    if (is_failure(outcome)) failing_.push_back(job);
    for (const QuarterCounts::Repeat& series : record.by_quarter.series) counts_.push_back({job, outcome, series});
    if (!record.by_quarter.series.empty()) return;
    const auto quarter = std::chrono::floor<runtime::QuarterHours>(record.due);
    counts_.push_back({job, outcome, {.first = quarter, .count = std::max<std::uint64_t>(record.count, 1)}});
  }

  void trim_failures() {
    sort_unique(failing_);
    // Without the first condition SQLite reads the whole table, for each job.
    session_.run_for(R"(
      DELETE FROM sched_older_runs WHERE id % 1000000000000 {any} AND (id % 1000000000000, number) IN (
        SELECT job, number FROM (
          SELECT id % 1000000000000 AS job, number,
            row_number() OVER (PARTITION BY id % 1000000000000 ORDER BY number DESC) AS place
          FROM sched_older_runs WHERE id % 1000000000000 {any} AND outcome <> 0) AS failures
        WHERE place > 100))",
                     failing_);
  }

  void write_latest_outcomes(std::vector<RecordWrite>& writes) {
    std::erase_if(writes, [](const RecordWrite& each) { return each.record->result.outcome == Outcome::running; });
    std::ranges::sort(writes, {}, [](const RecordWrite& each) { return std::pair(each.job, each.place); });
    session_.run_rows(R"(
      INSERT INTO sched_standings AS old
        (job, last_number, last_outcome, run_number, run_outcome, last_success, last_duration) {rows}
      ON CONFLICT (job) DO UPDATE SET
        last_number = CASE WHEN excluded.last_number < old.last_number THEN old.last_number ELSE excluded.last_number END,
        last_outcome = CASE WHEN excluded.last_number < old.last_number THEN old.last_outcome ELSE excluded.last_outcome END,
        run_number = CASE WHEN excluded.run_number < old.run_number THEN old.run_number ELSE excluded.run_number END,
        run_outcome = CASE WHEN excluded.run_number < old.run_number THEN old.run_outcome ELSE excluded.run_outcome END,
        last_duration = CASE WHEN excluded.run_number < old.run_number THEN old.last_duration ELSE excluded.last_duration END,
        last_success = CASE WHEN old.last_success IS NULL OR excluded.last_success > old.last_success
          THEN excluded.last_success ELSE old.last_success END)",
                      [&](const AddRow& add) {
                        for (auto next = writes.begin(); next != writes.end();) {
                          const JobId job = next->job;
                          runtime::LatestOutcomes latest;
                          for (; next != writes.end() && next->job == job; ++next) latest.note(*next->record);
                          std::optional<std::int64_t> duration;
                          if (latest.last_duration) duration = latest.last_duration->count();
                          add({job, latest.last.number, latest.last.outcome, latest.last_run.number,
                               latest.last_run.outcome, latest.last_success, duration});
                        }
                      });
  }

  void log_counts() {
    if (counts_.empty()) return;
    session_.run("INSERT INTO sched_count_log VALUES ($1)", {blob(pack(counts_))});
    if (session_.number("SELECT count(*) FROM sched_count_log") >= most_logged_batches) fold_count_log(session_);
  }

  Session& session_;
  const std::string& node_;
  std::vector<LoggedCount> counts_;
  std::vector<JobId> failing_;  ///< The jobs that have one more failure kept apart.
};

}  // namespace

std::vector<RunRecord> select_records(Session& session, const RecordSource& source, std::string_view condition,
                                      Parameters values) {
  std::vector<RunRecord> records;
  session.run(fmt::format(R"(
    SELECT j.id, j.name, r.number, r.due, r.last_due, r.count, r.cause, r.started, r.ended, r.outcome, r.exit,
      r.attempt, r.detail, {}, r.node, {}
    FROM {} AS r JOIN sched_jobs AS j ON j.id = r.id % 1000000000000 WHERE {})",
                          source.details ? "r.output, r.steps" : "NULL, NULL",
                          source.version > 1 ? "r.by_quarter, r.rest" : "NULL, NULL", source.table, condition),
              values, [&](Row& row) { records.push_back(read_record(row)); });
  return records;
}

std::vector<runtime::RunSummary> select_summaries(Session& session, const JobRow& job) {
  std::vector<runtime::RunSummary> runs;
  const auto add = [&](const std::vector<RunRecord>& records) {
    for (const RunRecord& record : records) runs.push_back(runtime::RunSummary::of(record));
  };
  add(select_records(session, {ring_table, false}, "r.id IN (SELECT base + $1 FROM sched_slots LIMIT $2)",
                     {job.id, job.progress.records + 1}));
  if (job.progress.records > runtime::kept_runs) {
    add(select_records(session, {older_table, false}, "r.id % 1000000000000 = $1", {job.id}));
  }
  return runs;
}

void interrupt(RunRecord& record) {
  record.result.outcome = Outcome::interrupted;
  record.result.detail = "the scheduler went away during the run";
  record.result.retry_at.reset();
  for (runtime::StepRecord& step : record.result.steps) {
    if (step.outcome == Outcome::running) step.outcome = Outcome::interrupted;
  }
}

void write_history(Session& session, std::vector<RecordWrite> writes, const std::string& node) {
  if (!writes.empty()) HistoryWriter(session, node).write(std::move(writes));
}

std::vector<RunRecord> interrupt_runs(Session& session, std::string_view condition, Parameters values) {
  std::vector<RunRecord> records;
  for (const std::string_view table : {older_table, ring_table}) {
    std::ranges::move(select_records(session, {table}, fmt::format("r.outcome = 0 {}", condition), values),
                      std::back_inserter(records));
  }
  std::vector<RecordWrite> writes;
  for (RunRecord& record : records) {
    interrupt(record);
    writes.push_back({record.job_id, &record, 0});
  }
  write_history(session, std::move(writes));
  return records;
}

void fold_count_log(Session& session) {
  if (!session.try_lock_counts()) return;
  std::map<std::int64_t, DayCounts> days;
  session.run("DELETE FROM sched_count_log RETURNING counts", {}, [&](Row& row) {
    for (const auto& [job, outcome, series] : unpack<std::vector<LoggedCount>>(row.bytes())) {
      for (std::uint32_t index = 0; index < series.length; ++index) {
        days[day_number(series.at(index))][{job, outcome}].add(series.at(index), series.count);
      }
    }
  });
  for (auto& [day, logged] : days) add_counts(session, day, logged);
}

void drop_history(Session& session, std::span<const JobExtent> jobs) {
  if (jobs.empty()) return;
  const auto ids = std::views::keys(jobs);
  std::vector<std::int64_t> slots;
  for (const auto& [job, latest] : jobs) {
    for (std::uint64_t slot = 0; slot < std::min(latest + 1, runtime::kept_runs); ++slot)
      slots.push_back(run_slot(job, slot));
  }
  fold_count_log(session);
  session.run_for("DELETE FROM sched_runs WHERE id {any}", slots);
  session.run_for("DELETE FROM sched_older_runs WHERE id % 1000000000000 {any}", ids);
  session.run_for("DELETE FROM sched_counts WHERE job {any}", ids);
  session.run_for("DELETE FROM sched_standings WHERE job {any}", ids);
}

}  // namespace sched::store
