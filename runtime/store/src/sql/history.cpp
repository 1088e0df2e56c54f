#include "sql/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "sql/packing.hpp"

namespace sched::store {
namespace {

using runtime::QuarterCounts;

/// The log is folded when it has so many batches, so that a job's row of counts is seldom rewritten.
constexpr std::int64_t most_logged_batches = 128;

RunRecord read_record(Row& row) {
  RunRecord columns{.job_id = row.get<JobId>(),
                    .job = row.text(),
                    .number = row.get<std::uint64_t>(),
                    .due = row.get<Instant>(),
                    .last_due = row.get<Instant>(),
                    .count = row.get<std::uint64_t>(),
                    .cause = row.get<runtime::Cause>(),
                    .started = row.maybe<Timestamp>(),
                    .ended = row.maybe<Timestamp>(),
                    .result = {.outcome = row.get<Outcome>(),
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

/// By slot and number.
using Writes = std::map<std::pair<std::int64_t, std::uint64_t>, RecordWrite>;

/// Each round writes to a slot once.
std::vector<std::vector<RecordWrite>> in_rounds(const Writes& writes) {
  std::vector<std::vector<RecordWrite>> rounds(1);
  for (std::size_t round = 0; const auto& [key, write] : writes) {
    round = !rounds[0].empty() && slot_of(rounds[0].back()) == key.first ? round + 1 : 0;
    if (round == rounds.size()) rounds.emplace_back();
    rounds[round].push_back(write);
  }
  return rounds;
}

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

  void write(std::span<const RecordWrite> given) {
    Writes writes;
    for (const RecordWrite& each : given) writes.insert_or_assign({slot_of(each), each.record->number}, each);
    end_older_runs(writes);
    for (const std::vector<RecordWrite>& round : in_rounds(writes)) {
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
      for (const auto& [job, record, lease] : writes) {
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
      held.result.outcome = row.get<Outcome>();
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

  /// Writes the ends of the runs that left the ring while they were going.
  void end_older_runs(const Writes& writes) {
    std::vector<RecordWrite> ends;
    session_.run("SELECT id, number FROM sched_older_runs WHERE outcome = 0", {}, [&](Row& row) {
      if (const auto end = writes.find({row.get(), row.get<std::uint64_t>()}); end != writes.end())
        ends.push_back(end->second);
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
    if (is_failure(outcome)) failing_.insert(job);
    for (const QuarterCounts::Repeat& series : record.by_quarter.series) counts_.push_back({job, outcome, series});
    if (!record.by_quarter.series.empty()) return;
    const auto quarter = std::chrono::floor<runtime::QuarterHours>(record.due);
    counts_.push_back({job, outcome, {.first = quarter, .count = std::max<std::uint64_t>(record.count, 1)}});
  }

  void trim_failures() {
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

  void write_latest_outcomes(const Writes& writes) {
    std::map<JobId, runtime::LatestOutcomes> jobs;
    for (const auto& [key, write] : writes) {
      if (write.record->result.outcome != Outcome::running) jobs[write.job].note(*write.record);
    }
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
                        for (const auto& [job, latest] : jobs) {
                          add({job, latest.last.number, latest.last.outcome, latest.last_run.number,
                               latest.last_run.outcome, latest.last_success, latest.last_duration});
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
  std::set<JobId> failing_;  ///< The jobs that have one more failure kept apart.
};

}  // namespace

std::vector<RunRecord> select_records(Session& session, const RecordSource& source, std::string_view condition,
                                      SqlValues values) {
  return session.list(fmt::format(R"(
    SELECT j.id, j.name, r.number, r.due, r.last_due, r.count, r.cause, r.started, r.ended, r.outcome, r.exit,
      r.attempt, r.detail, {}, r.node, {}
    FROM {} AS r JOIN sched_jobs AS j ON j.id = r.id % 1000000000000 WHERE {})",
                                  source.details ? "r.output, r.steps" : "NULL, NULL",
                                  source.version > 1 ? "r.by_quarter, r.rest" : "NULL, NULL", source.table, condition),
                      values, read_record);
}

std::vector<runtime::RunSummary> select_summaries(Session& session, const JobRow& job) {
  std::vector<runtime::RunSummary> runs;
  const auto add = [&](std::string_view table, std::string_view condition, SqlValues values) {
    std::ranges::transform(select_records(session, {table, false}, condition, values), std::back_inserter(runs),
                           runtime::RunSummary::of);
  };
  add(ring_table, "r.id IN (SELECT base + $1 FROM sched_slots LIMIT $2)", {job.id, job.progress.records + 1});
  if (job.progress.records > runtime::kept_runs) add(older_table, "r.id % 1000000000000 = $1", {job.id});
  return runs;
}

std::vector<runtime::RunSummary> select_recent(Session& session, JobId job, std::uint64_t until) {
  // The first slots serve to count back from `until`.
  const std::string_view condition = R"(
    r.id IN (SELECT ($2 - base / 1000000000000) % 1000 * 1000000000000 + $1 FROM sched_slots LIMIT $3)
    AND r.number BETWEEN $2 - $3 + 1 AND $2 ORDER BY r.number)";
  const std::uint64_t count = std::min(until, runtime::Lookup::recent_runs);
  std::vector<runtime::RunSummary> runs;
  std::ranges::transform(select_records(session, {ring_table, false}, condition, {job, until, count}),
                         std::back_inserter(runs), runtime::RunSummary::of);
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

void write_history(Session& session, std::span<const RecordWrite> writes, const std::string& node) {
  if (!writes.empty()) HistoryWriter(session, node).write(writes);
}

std::vector<RunRecord> interrupt_runs(Session& session, std::string_view condition, SqlValues values) {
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
  write_history(session, writes);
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
