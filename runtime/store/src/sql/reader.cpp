#include "sql/reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>

#include "sched/text/names.hpp"
#include "sql/packing.hpp"
#include "sql/tables.hpp"

namespace sched::store {
namespace {

using runtime::has_run;
using runtime::QuarterCounts;

std::vector<int> outcomes_of(const HistoryQuery& query) {
  if (query.going) return {static_cast<int>(Outcome::running)};
  std::vector<int> outcomes;
  for (int outcome = 0; outcome < runtime::outcome_count; ++outcome) {
    if (!query.failures || runtime::is_kept_apart(static_cast<Outcome>(outcome))) outcomes.push_back(outcome);
  }
  return outcomes;
}

/// A condition on `table` AS r. Its parameters are the query's from, until, number and most, and any job's id.
std::string newest_records(std::string_view table, const HistoryQuery& query) {
  const std::string_view filter = "last_due >= $1 AND due <= $2 AND ($3 IS NULL OR number = $3)";
  if (query.job) {
    // The sum keeps the planner from walking the ring's index by outcome, which holds every job's records.
    const std::string newest = fmt::format("{} AND outcome{} IN ({}) ORDER BY number DESC LIMIT $4", filter,
                                           table == ring_table ? " + 0" : "", fmt::join(outcomes_of(query), ", "));
    if (table == ring_table) {
      return fmt::format("r.id IN (SELECT id FROM sched_runs WHERE id IN (SELECT base + $5 FROM sched_slots) AND {})",
                         newest);
    }
    return fmt::format("r.{0} AND r.number IN (SELECT number FROM {1} WHERE {0} AND {2})", "id % 1000000000000 = $5",
                       table, newest);
  }
  // The index is by outcome and then due time, so the newest of all are among the newest of each outcome.
  std::vector<std::string> parts;
  for (const int outcome : outcomes_of(query)) {
    parts.push_back(
        fmt::format("SELECT * FROM (SELECT outcome, due, id FROM {} WHERE outcome = {} AND {} {} ORDER BY due DESC, id "
                    "DESC LIMIT $4) AS part",
                    table, outcome, filter, has_run(static_cast<Outcome>(outcome)) ? "AND due >= $1" : ""));
  }
  const std::string_view key = table == ring_table ? "id" : "outcome, due, id";
  return fmt::format("({}) IN (SELECT {} FROM ({}) AS parts ORDER BY due DESC, id DESC LIMIT $4)",
                     table == ring_table ? "r.id" : "r.outcome, r.due, r.id", key, fmt::join(parts, " UNION ALL "));
}

}  // namespace

class SqlReader::Snapshot {
 public:
  Session& session;
  std::int64_t version;
  bool down;  ///< No scheduler was up, just before it was taken or just after.

  [[nodiscard]] JobId id(const std::string& name) const {
    if (version > 1) return id_of(session, name);
    // Version 1 folded fewer letters in its keys.
    JobId found{
        session.number("SELECT id FROM sched_jobs WHERE key IN ($1, $2) AND name = $2", {lower_case(name), name})};
    if (found != JobId{}) return found;
    session.run("SELECT id, name FROM sched_jobs ORDER BY name = $1", {name}, [&](Row& row) {
      if (const auto id = row.get<JobId>(); same_name(row.bytes(), name)) found = id;
    });
    return found;
  }

  [[nodiscard]] std::vector<JobId> ids(std::span<const std::string> names) const {
    if (version > 1) return ids_of(session, names);
    std::vector<JobId> found;
    for (const std::string& name : names) found.push_back(id(name));
    return found;
  }

  [[nodiscard]] Outcome shown(Outcome stored) const {
    return down && stored == Outcome::running ? Outcome::interrupted : stored;
  }

  [[nodiscard]] std::vector<RunRecord> records(std::string_view table, const HistoryQuery& query) const {
    if (table == older_table && version == 1) return {};
    const RecordSource source{table, query.details, version};
    const std::string condition = newest_records(table, query);
    const Instant from = query.from.value_or(Instant::min());
    const Instant until = query.until.value_or(Instant::max());
    // Runs that are going are left out afterwards, unless they turn out to be interrupted.
    const std::int64_t spare = query.failures ? session.number("SELECT count(*) FROM sched_runs WHERE outcome = 0") : 0;
    const auto most =
        static_cast<std::int64_t>(std::min<std::size_t>(query.most, std::numeric_limits<std::int32_t>::max())) + spare;
    std::vector<RunRecord> found =
        query.job ? select_records(session, source, condition, {from, until, query.number, most, id(*query.job)})
                  : select_records(session, source, condition, {from, until, query.number, most});
    for (RunRecord& record : found) {
      if (down && record.result.outcome == Outcome::running) interrupt(record);
    }
    return found;
  }

  /// From the index alone, but for the stretches that have counts of their own.
  void count_ring(const std::vector<Instant>& bounds, runtime::SpanCounter& counter) const {
    std::vector<std::string> columns;
    for (const int outcome : outcomes_of({})) {
      const bool single = has_run(static_cast<Outcome>(outcome));
      columns.push_back(
          fmt::format("(SELECT {} FROM sched_runs WHERE outcome = {} AND due >= $1 AND due < $2 {})",
                      single ? "count(*)" : "CAST(sum(CASE count WHEN 0 THEN 1 ELSE count END) AS bigint)", outcome,
                      single || version == 1 ? "" : "AND (count = 1 OR by_quarter IS NULL)"));
    }
    const std::string sql = fmt::format("SELECT {}", fmt::join(columns, ", "));
    for (std::size_t span = 0; span + 1 < bounds.size(); ++span) {
      session.run(sql, {bounds[span], bounds[span + 1]}, [&](Row& row) {
        for (const int outcome : outcomes_of({}))
          counter.add(shown(static_cast<Outcome>(outcome)), bounds[span], row.get<std::uint64_t>());
      });
    }
    if (version == 1) return;
    session.run(
        "SELECT outcome, by_quarter FROM sched_runs WHERE by_quarter IS NOT NULL AND last_due >= $1 AND due < $2 AND "
        "count <> 1",
        {bounds.front(), bounds.back()}, adding_to(counter));
  }

  /// The records that have left the ring: of one job, or of all.
  void count_older(const std::vector<Instant>& bounds, std::optional<JobId> job, runtime::SpanCounter& counter) const {
    if (version == 1) return;
    session.run(fmt::format("SELECT outcome, counts FROM sched_counts WHERE day BETWEEN $1 AND $2 AND {}",
                            job ? "job = $3" : "$3 IS NULL"),
                {day_number(bounds.front()), day_number(bounds.back()), job}, adding_to(counter));
    session.run("SELECT counts FROM sched_count_log", {}, [&](Row& row) {
      for (const LoggedCount& each : unpack<std::vector<LoggedCount>>(row.bytes())) {
        if (each.job == job.value_or(each.job)) counter.add(each.outcome, QuarterCounts{{each.series}});
      }
    });
    session.run("SELECT due FROM sched_older_runs WHERE outcome = 0 AND ($1 IS NULL OR id % 1000000000000 = $1)", {job},
                [&](Row& row) { counter.add(shown(Outcome::running), row.get<Instant>(), 1); });
  }

 private:
  static EachRow adding_to(runtime::SpanCounter& counter) {
    return [&counter](Row& row) {
      const auto outcome = row.get<Outcome>();
      counter.add(outcome, unpack<QuarterCounts>(row.bytes()));
    };
  }
};

SqlReader::Loan::Loan(SqlReader& from) : lender(from) {
  std::unique_lock lock(lender.mutex_);
  lender.returned_.wait(lock, [this] { return !lender.idle_.empty(); });
  session = std::move(lender.idle_.back());
  lender.idle_.pop_back();
}

SqlReader::Loan::~Loan() {
  const std::scoped_lock lock(lender.mutex_);
  lender.idle_.push_back(std::move(session));
  lender.returned_.notify_one();
}

template <class Read>
std::invoke_result_t<Read, const SqlReader::Snapshot&> SqlReader::with_snapshot(const Read& read) {
  return with_session([&](Session& session) {
    const bool was_up = scheduler_up(session);
    std::invoke_result_t<Read, const Snapshot&> answer;
    // Reading the version takes the snapshot.
    session.snapshot([&] { answer = read(Snapshot{session, version_of(session), !was_up && !scheduler_up(session)}); });
    return answer;
  });
}

std::vector<JobRow> SqlReader::rows_where(std::string_view condition) {
  return with_snapshot([&](const Snapshot& state) {
    std::vector<JobRow> rows;
    // In pages, so that no statement takes long.
    constexpr std::size_t page = 50'000;
    const std::string sql = fmt::format("id > $1 AND retired IS NULL AND {} ORDER BY id LIMIT $2", condition);
    RowReader reader(state.session, state.version);
    for (std::size_t full = 0; rows.size() == full; full += page) {
      std::ranges::move(reader.select(sql, {rows.empty() ? JobId{} : rows.back().id, page}), std::back_inserter(rows));
    }
    return rows;
  });
}

std::optional<JobRow> SqlReader::job(const std::string& name) {
  std::vector<JobRow> rows = jobs_named({&name, 1});
  return rows.empty() ? std::nullopt : std::optional(std::move(rows.front()));
}

std::vector<JobRow> SqlReader::jobs_named(std::span<const std::string> names) {
  return with_snapshot(
      [&](const Snapshot& state) { return RowReader(state.session, state.version).select(state.ids(names)); });
}

std::optional<std::vector<JobRow>> SqlReader::jobs_in(const runtime::NameRange& range) {
  const std::string prefix = lower_case(range.prefix);
  // No name has a NUL, and no UTF-8 has the byte 255.
  const std::string from = range.after ? std::max(prefix, lower_case(*range.after) + '\1') : prefix;
  const std::string sql = fmt::format(
      "SELECT id FROM sched_jobs WHERE {0} >= $1 AND {0} < $2 AND retired IS NULL {1} ORDER BY {0} LIMIT $3",
      ordered_key(), range.added_only ? "AND length(added) > 0" : "");
  return with_snapshot([&](const Snapshot& state) -> std::optional<std::vector<JobRow>> {
    if (state.version < 3) return std::nullopt;
    return RowReader(state.session)
        .select(state.session.list(sql, {from, prefix + '\xff', range.most}, &Row::get<JobId>));
  });
}

std::vector<RunRecord> SqlReader::history(const HistoryQuery& query) {
  std::vector<RunRecord> records = with_snapshot([&](const Snapshot& state) {
    std::vector<RunRecord> found = state.records(ring_table, query);
    if (query.job && found.size() >= query.most && !query.failures) return found;
    std::ranges::move(state.records(older_table, query), std::back_inserter(found));
    return found;
  });
  std::erase_if(records, [&](const RunRecord& record) {
    return (query.failures && !is_failure(record.result.outcome)) ||
           (query.going && record.result.outcome != Outcome::running);
  });
  runtime::keep_newest(records, query);
  return records;
}

std::vector<runtime::JobSummary> SqlReader::summarise(std::optional<std::span<const std::string>> names) {
  return with_snapshot([&](const Snapshot& state) {
    const bool old = state.version == 1;
    const std::string sql = fmt::format(
        R"(
      SELECT {}, busy.number, j.name
      FROM sched_jobs AS j LEFT JOIN sched_standings AS s ON s.job = j.id
        LEFT JOIN (SELECT id % 1000000000000 AS job, max(number) AS number
                   FROM (SELECT id, number FROM sched_runs WHERE outcome = 0 {}) AS runs GROUP BY 1) AS busy ON busy.job = j.id
      WHERE (s.job IS NOT NULL OR busy.job IS NOT NULL) {} ORDER BY j.id)",
        old ? "last / 8, last % 8, last_run / 8, last_run % 8, last_success, NULL"
            : "last_number, last_outcome, run_number, run_outcome, last_success, last_duration",
        old ? "" : "UNION ALL SELECT id, number FROM sched_older_runs WHERE outcome = 0",
        names ? "AND j.id {any}" : "");
    std::vector<runtime::JobSummary> found;
    const EachRow take = [&](Row& row) {
      runtime::LatestOutcomes latest{{row.get<std::uint64_t>(), row.get<Outcome>()},
                                     {row.get<std::uint64_t>(), row.get<Outcome>()},
                                     row.maybe<Timestamp>(),
                                     row.maybe<Timestamp::duration>()};
      const auto running = row.maybe<std::uint64_t>();
      if (running && state.down) latest.note({.number = *running, .result = {.outcome = Outcome::interrupted}});
      found.push_back(latest.summary(row.text(), running && !state.down));
    };
    names ? state.session.run_for(sql, state.ids(*names), {}, take) : state.session.run(sql, {}, take);
    return found;
  });
}

std::vector<runtime::SpanCount> SqlReader::tally(const std::vector<Instant>& bounds,
                                                 const std::optional<std::string>& job) {
  if (bounds.empty()) return {};
  return with_snapshot([&](const Snapshot& state) {
    runtime::SpanCounter counter(bounds);
    state.count_older(bounds, job ? std::optional(state.id(*job)) : std::nullopt, counter);
    if (job) {
      const HistoryQuery query{.job = job, .from = bounds.front(), .until = bounds.back(), .most = runtime::kept_runs};
      for (const RunRecord& record : state.records(ring_table, query)) counter.add(record);
    } else {
      state.count_ring(bounds, counter);
    }
    return counter.list();
  });
}

}  // namespace sched::store
