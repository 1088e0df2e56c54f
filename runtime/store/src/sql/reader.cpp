#include "sql/reader.hpp"

#include <fmt/format.h>

#include <array>
#include <limits>

#include "sched/text/names.hpp"
#include "sql/tables.hpp"

namespace sched::store {
namespace {

/// Only such a record can stand for more than one occurrence.
constexpr bool is_stretch(int outcome) { return outcome >= static_cast<int>(Outcome::skipped); }

/// The index is by outcome and then due time, so the newest of all are among the newest of each outcome.
std::string newest_of_all_jobs(std::string_view filter) {
  std::string parts;
  for (int outcome = 0; outcome < runtime::outcome_count; ++outcome) {
    parts +=
        fmt::format(R"({}SELECT * FROM (SELECT id, due FROM sched_runs WHERE outcome = {} AND {} {}
                            ORDER BY due DESC, id DESC LIMIT $4) AS part)",
                    outcome == 0 ? "" : " UNION ALL ", outcome, filter, is_stretch(outcome) ? "" : "AND due >= $1");
  }
  return fmt::format("r.id IN (SELECT id FROM ({}) AS parts ORDER BY due DESC, id DESC LIMIT $4)", parts);
}

/// One column for each outcome, from the index alone.
std::string counts_of_span() {
  std::string sql = "SELECT ";
  for (int outcome = 0; outcome < runtime::outcome_count; ++outcome) {
    sql += fmt::format(
        "{}(SELECT {} FROM sched_runs WHERE outcome = {} AND due >= $1 AND due < $2)", outcome == 0 ? "" : ", ",
        is_stretch(outcome) ? "CAST(sum(CASE count WHEN 0 THEN 1 ELSE count END) AS bigint)" : "count(*)", outcome);
  }
  return sql;
}

}  // namespace

bool SqlArchive::deserted_during(Session& session, const std::function<void()>& read) {
  const bool before = deserted(session);
  read();
  return before && deserted(session);
}

std::vector<JobRow> SqlArchive::jobs() {
  std::vector<JobRow> rows;
  const auto sql = sessions.borrow();
  if (sql == nullptr) return rows;
  // In pages, so that no statement takes long.
  constexpr std::size_t page = 50'000;
  RowReader reader;
  for (std::size_t full = 0; rows.size() == full; full += page) {
    sql->run("SELECT * FROM sched_rows WHERE id > $1 AND retired IS NULL ORDER BY id LIMIT $2",
             {rows.empty() ? JobId{} : rows.back().id, page}, [&](Row& row) { rows.push_back(reader.read(row)); });
  }
  return rows;
}

std::optional<JobRow> SqlArchive::job(const std::string& name) {
  std::optional<JobRow> found;
  if (const auto sql = sessions.borrow()) {
    sql->run("SELECT * FROM sched_rows WHERE key = $1", {lower_case(name)},
             [&](Row& row) { found = RowReader().read(row); });
  }
  return found;
}

std::vector<RunRecord> SqlArchive::history(const HistoryQuery& query) {
  const auto sql = sessions.borrow();
  if (sql == nullptr) return {};
  const std::string_view filter = "last_due >= $1 AND due <= $2 AND ($3 IS NULL OR number = $3)";
  const Instant from = query.from.value_or(Instant::min());
  const Instant until = query.until.value_or(Instant::max());
  const std::size_t most = std::min<std::size_t>(query.most, std::numeric_limits<std::int64_t>::max());
  std::vector<RunRecord> records;
  const bool left = deserted_during(*sql, [&] {
    if (query.job) {
      const JobId id = id_of(*sql, *query.job);
      const std::string newest = fmt::format(R"(
      r.id IN (SELECT id FROM sched_runs WHERE {} AND id IN (SELECT base + $5 FROM sched_slots)
               ORDER BY number DESC LIMIT $4))",
                                             filter);
      records = select_records(*sql, newest, {from, until, query.number, most, id}, query.details);
    } else {
      records = select_records(*sql, newest_of_all_jobs(filter), {from, until, query.number, most}, query.details);
    }
  });
  runtime::keep_newest(records, query);
  for (RunRecord& record : records) {
    if (left && record.result.outcome == Outcome::running) interrupt(record);
  }
  return records;
}

std::vector<runtime::JobSummary> SqlArchive::summaries() {
  std::vector<runtime::JobSummary> found;
  const auto sql = sessions.borrow();
  if (sql == nullptr) return found;
  struct Listed {
    runtime::Standing standing;
    std::string job;
    std::optional<std::uint64_t> running;  ///< The number of its latest run that has not ended.
  };
  std::vector<Listed> listed;
  const bool left = deserted_during(*sql, [&] {
    sql->run(R"(
      SELECT s.last, s.last_run, s.last_success, j.name, busy.number
      FROM sched_jobs AS j LEFT JOIN sched_standings AS s ON s.job = j.id
        LEFT JOIN (SELECT id % 1000000000000 AS job, max(number) AS number FROM sched_runs WHERE outcome = 0 GROUP BY 1)
          AS busy ON busy.job = j.id
      WHERE s.job IS NOT NULL OR busy.job IS NOT NULL ORDER BY j.id)",
             {}, [&](Row& row) {
               listed.push_back({{row.get<std::uint64_t>(), row.get<std::uint64_t>(), row.maybe<Timestamp>()},
                                 row.text(),
                                 row.maybe<std::uint64_t>()});
             });
  });
  found.reserve(listed.size());
  for (auto& [standing, job, running] : listed) {
    if (running && left) standing.note({.number = *running, .result = {.outcome = Outcome::interrupted}});
    found.push_back(standing.summary(std::move(job), running && !left));
  }
  return found;
}

std::vector<runtime::Tally> SqlArchive::tally(const std::vector<Instant>& bounds,
                                              const std::optional<std::string>& job) {
  if (job) {
    runtime::Tallies tallies(bounds);
    for (const RunRecord& record : history({.job = job, .most = runtime::kept_runs})) tallies.note(record);
    return tallies.list();
  }
  std::vector<runtime::Tally> found;
  const auto sql = sessions.borrow();
  if (sql == nullptr || bounds.empty()) return found;
  const std::string statement = counts_of_span();
  std::vector<std::array<std::uint64_t, runtime::outcome_count>> counts(bounds.size() - 1);
  const bool left = deserted_during(*sql, [&] {
    for (std::size_t span = 0; span < counts.size(); ++span) {
      sql->run(statement, {bounds[span], bounds[span + 1]}, [&](Row& row) {
        for (std::uint64_t& count : counts[span]) count = row.get<std::uint64_t>();
      });
    }
  });
  for (std::size_t span = 0; span < counts.size(); ++span) {
    const auto count = [&](Outcome outcome) -> std::uint64_t& {
      return counts[span][static_cast<std::size_t>(outcome)];
    };
    if (left) count(Outcome::interrupted) += std::exchange(count(Outcome::running), 0);
    for (int number = 0; number < runtime::outcome_count; ++number) {
      const auto outcome = static_cast<Outcome>(number);
      if (count(outcome) != 0) found.push_back({span, outcome, count(outcome)});
    }
  }
  return found;
}

}  // namespace sched::store
