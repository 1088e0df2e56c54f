#include "sql/tables.hpp"

#include <fmt/format.h>

#include "sched/text/names.hpp"
#include "sql/packing.hpp"

namespace sched::store {
namespace {

template <class Enum>
Enum read_enum(Row& row, Enum last) {
  const auto number = row.get<std::uint64_t>();
  if (number > static_cast<std::uint64_t>(last)) {
    throw StoreError(StoreError::Kind::lasting, "the state is damaged: a run has an unknown outcome or cause");
  }
  return static_cast<Enum>(number);
}

RunRecord read_record(Row& row) {
  return {.job_id = row.get<JobId>(),
          .job = row.text(),
          .number = row.get<std::uint64_t>(),
          .due = row.get<Instant>(),
          .last_due = row.get<Instant>(),
          .count = row.get<std::uint64_t>(),
          .cause = read_enum(row, runtime::Cause::removed),
          .started = row.maybe<Timestamp>(),
          .ended = row.maybe<Timestamp>(),
          .result = {.outcome = read_enum(row, Outcome::missed),
                     .exit = row.maybe<int>(),
                     .attempt = row.get<std::uint32_t>(),
                     .detail = row.text(),
                     .output = row.text(),
                     .steps = unpack<std::vector<runtime::StepRecord>>(row.bytes())},
          .node = row.text()};
}

}  // namespace

JobId id_of(Session& session, std::string_view name) {
  return JobId{session.number("SELECT id FROM sched_jobs WHERE key = $1", {lower_case(name)})};
}

void with_columns(JobId job, const RunRecord& record, const std::string& node, const std::function<void(Values)>& use) {
  const runtime::RunResult& result = record.result;
  use({run_slot(job, record.number), record.number, record.due, record.last_due, record.count, record.cause,
       record.started, record.ended, result.outcome, result.exit, result.attempt, node, result.detail,
       blob(pack(result.steps)), blob(result.output)});
}

std::vector<RunRecord> select_records(Session& session, std::string_view condition, Values values, bool details) {
  std::vector<RunRecord> records;
  session.run(fmt::format(R"(
    SELECT j.id, j.name, r.number, r.due, r.last_due, r.count, r.cause, r.started, r.ended, r.outcome, r.exit,
      r.attempt, r.detail, {}, r.node
    FROM sched_runs AS r JOIN sched_jobs AS j ON j.id = r.id % 1000000000000 WHERE {})",
                          details ? "r.output, r.steps" : "NULL, NULL", condition),
              values, [&](Row& row) { records.push_back(read_record(row)); });
  return records;
}

void interrupt(RunRecord& record) {
  record.result.outcome = Outcome::interrupted;
  record.result.detail = "the scheduler went away during the run";
}

JobRow read_but_for_timing(Row& row) {
  JobRow job{.id = row.get<JobId>()};
  row.skip(1);
  Definition& definition = job.definition;
  definition.name = row.text();
  if (const std::string_view added = row.bytes(); !added.empty()) {
    definition.added = std::make_shared<AddedJob>(unpack<AddedJob>(added));
  }
  definition.since = row.get<Instant>();
  job.retired = row.maybe().has_value();
  job.progress = {row.get<std::uint64_t>(), row.get<Instant>(), row.get<Instant>(), unpack<Usage>(row.bytes()),
                  row.get<std::uint64_t>(), row.get<bool>(),    row.get<bool>()};
  job.owner = row.text();
  return job;
}

JobRow RowReader::read(Row& row) {
  JobRow job = read_but_for_timing(row);
  const auto hash = row.get<std::uint64_t>();
  std::shared_ptr<const Timing>& timing = timings_[hash];
  if (timing) {
    row.skip(4);
  } else {
    timing = std::make_shared<Timing>(Timing{{row.text(), row.text(), row.text()}, Duration(row.get()), hash});
  }
  job.definition.timing = timing;
  return job;
}

std::string pack_added(const Definition& definition) { return definition.added ? pack(*definition.added) : ""; }

std::vector<OldRow> Tidying::old_rows(Session& session, Instant now) {
  constexpr std::size_t most_rows = 1000;
  constexpr std::size_t most_slots = 100'000;
  std::vector<OldRow> rows;
  std::size_t slots = 0;
  session.run(R"(
    SELECT id, records, (SELECT last / 8 FROM sched_standings WHERE job = id) FROM sched_rows WHERE id IN (
      SELECT * FROM (SELECT id FROM sched_jobs WHERE retired IS NOT NULL AND (length(added) > 0) = true
                     ORDER BY retired DESC, id DESC LIMIT $1 OFFSET $2) AS added
      UNION ALL
      SELECT * FROM (SELECT id FROM sched_jobs WHERE retired < $3 AND (length(added) > 0) = false LIMIT $1) AS planned))",
              {most_rows, runtime::kept_retired_added, now - runtime::kept_retired_planned}, [&](Row& row) {
                if (slots >= most_slots) return;
                const auto id = row.get<JobId>();
                const std::uint64_t latest = std::max({row.get<std::uint64_t>(), row.get<std::uint64_t>()});
                slots += rows.emplace_back(OldRow{id, std::min(latest + 1, runtime::kept_runs)}).slots;
              });
  if (changed_since_timings_) *changed_since_timings_ += changed_;
  changed_ = rows.size() >= most_rows || slots >= most_slots ? interval : 0;
  return rows;
}

void Tidying::drop_timings(Session& session) {
  // It reads every job: once at the start, and then seldom.
  if (changed_since_timings_ && *changed_since_timings_ < 100 * interval) return;
  changed_since_timings_ = 0;
  if (session.number("SELECT (SELECT count(*) FROM sched_timings) > (SELECT count(*) FROM sched_jobs)") == 0) return;
  session.run(
      "DELETE FROM sched_timings WHERE hash IN (SELECT hash FROM sched_timings EXCEPT SELECT timing FROM sched_jobs)");
}

StoreError newer_state(std::string_view location, std::int64_t version, std::size_t known) {
  return {StoreError::Kind::lasting,
          fmt::format("{} was written by a newer sched (state version {}; this one knows up to {})", location, version,
                      known)};
}

}  // namespace sched::store
