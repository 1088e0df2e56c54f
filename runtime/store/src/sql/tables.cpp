#include "sql/tables.hpp"

#include <fmt/format.h>

#include <utility>

#include "sched/text/names.hpp"
#include "sql/packing.hpp"

namespace sched::store {

JobId id_of(Session& session, std::string_view name) {
  return JobId{session.number("SELECT id FROM sched_jobs WHERE key = $1", {lower_case(name)})};
}

std::vector<JobId> ids_of(Session& session, std::span<const std::string> names) {
  std::vector<JobId> ids;
  session.run_for("SELECT id FROM sched_jobs WHERE key IN ({rows})", names | std::views::transform(lower_case), {},
                  [&](Row& row) { ids.push_back(row.get<JobId>()); });
  return ids;
}

JobRow read_but_for_timing(Row& row) {
  JobRow job{.id = row.get<JobId>()};
  Definition& definition = job.definition;
  definition.name = row.text();
  definition.added = stored_job(row.bytes());
  definition.since = row.get<Instant>();
  const auto retired = row.maybe<Instant>();
  job.retired = retired.has_value();
  job.retired_at = retired.value_or(Instant{});
  Progress columns{row.get<std::uint64_t>(), row.get<Instant>(), row.get<Instant>(), unpack<Usage>(row.bytes()),
                   row.get<std::uint64_t>(), row.get<bool>(),    row.get<bool>()};
  job.progress = unpack(row.bytes(), std::move(columns));
  job.owner = row.text();
  job.epochs = unpack<std::vector<runtime::Epoch>>(row.bytes());
  return job;
}

RowReader::RowReader(Session& session, std::int64_t version) : session_(session) {
  if (version >= 3) return;
  columns_ = version == 2 ? std::string(columns_before_timing) + ", timing, rules, zone, sets, jitter, language, ''"
                          : "id, name, added, since, retired, hash, start, last_due, used, records, paused, finished, "
                            "NULL, owner, NULL, timing, rules, zone, sets, jitter, 1, ''";
}

JobRow RowReader::read(Row& row) {
  JobRow job = read_but_for_timing(row);
  const auto hash = row.get<std::uint64_t>();
  std::shared_ptr<const Timing>& timing = timings_[hash];
  if (timing) {
    row.skip(6);
  } else {
    timing = std::make_shared<Timing>(
        Timing{{row.text(), row.text(), row.text()}, Duration(row.get()), hash, row.get<std::uint32_t>(), row.text()});
  }
  job.definition.timing = timing;
  return job;
}

std::vector<JobRow> RowReader::select(std::string_view condition, SqlValues values) {
  return session_.list(fmt::format("SELECT {} FROM sched_rows WHERE {}", columns_, condition), values,
                       [this](Row& row) { return read(row); });
}

std::vector<JobRow> RowReader::select(std::span<const JobId> ids) {
  std::vector<JobRow> rows;
  session_.run_for("SELECT " + columns_ + " FROM sched_rows WHERE id {any}", ids, {},
                   [&](Row& row) { rows.push_back(read(row)); });
  return rows;
}

std::vector<runtime::LookupResult> look_up_jobs(Session& session, const std::vector<runtime::Lookup>& lookups) {
  NameMap<JobRow> rows;
  RowReader reader(session);
  const auto key = [](const runtime::Lookup& lookup) { return lower_case(lookup.job); };
  session.run_for("SELECT * FROM sched_rows WHERE key IN ({rows})", lookups | std::views::transform(key), {},
                  [&](Row& row) {
                    const JobRow job = reader.read(row);
                    rows.emplace(job.definition.name, job);
                  });
  std::vector<runtime::LookupResult> results;
  for (const runtime::Lookup& lookup : lookups) {
    runtime::LookupResult& result = results.emplace_back(runtime::LookupResult{.job = lookup.job});
    if (const auto row = rows.find(lookup.job); row != rows.end()) result.row = std::move(row->second);
    if (lookup.history) result.history.emplace();
    if (lookup.history && result.row) result.history = select_summaries(session, *result.row);
    if (lookup.recent_until != 0 && result.row)
      result.recent = select_recent(session, result.row->id, lookup.recent_until);
  }
  return results;
}

void save_timings(Session& session, std::vector<const Timing*> timings) {
  // In the table's order. In any other, a large plan would write each of its pages many times.
  const auto key = [](const Timing* timing) { return static_cast<std::int64_t>(timing->hash); };
  std::ranges::sort(timings, {}, key);
  timings.erase(std::ranges::unique(timings, {}, key).begin(), timings.end());
  session.run_rows("INSERT INTO sched_timings {rows} ON CONFLICT DO NOTHING", [&](const AddRow& add) {
    for (const Timing* timing : timings) {
      const ScheduleText& text = timing->schedule;
      add({timing->hash, text.rules, text.zone, text.sets, timing->jitter, timing->language, timing->user});
    }
  });
}

std::vector<JobExtent> Pruner::old_rows(Session& session, Instant now) {
  constexpr std::size_t most_rows = 1000;
  constexpr std::size_t most_slots = 100'000;
  std::vector<JobExtent> rows;
  std::size_t slots = 0;
  session.run(R"(
    SELECT id, records, (SELECT last_number FROM sched_standings WHERE job = id) FROM sched_rows WHERE id IN (
      SELECT * FROM (SELECT id FROM sched_jobs WHERE retired IS NOT NULL AND (length(added) > 0) = true
                     ORDER BY retired DESC, id DESC LIMIT $1 OFFSET $2) AS added
      UNION ALL
      SELECT * FROM (SELECT id FROM sched_jobs WHERE retired < $3 AND (length(added) > 0) = false LIMIT $1) AS planned))",
              {most_rows, runtime::kept_retired_added, now - runtime::kept_retired_planned}, [&](Row& row) {
                if (slots >= most_slots) return;
                const auto id = row.get<JobId>();
                const std::uint64_t latest = std::max({row.get<std::uint64_t>(), row.get<std::uint64_t>()});
                rows.emplace_back(id, latest);
                slots += std::min(latest + 1, runtime::kept_runs);
              });
  if (changed_since_timings_) *changed_since_timings_ += changed_;
  changed_ = rows.size() >= most_rows || slots >= most_slots ? interval : 0;
  return rows;
}

void Pruner::drop(Session& session, std::span<const JobExtent> rows) {
  drop_history(session, rows);
  session.run_for("DELETE FROM sched_jobs WHERE id {any}", std::views::keys(rows));
  // It reads every job: once at the start, and then once as many rows have changed as there were.
  if (changed_since_timings_ && *changed_since_timings_ < std::max(100 * interval, jobs_)) return;
  changed_since_timings_ = 0;
  jobs_ = static_cast<std::size_t>(session.number("SELECT count(*) FROM sched_jobs"));
  if (std::cmp_less_equal(session.number("SELECT count(*) FROM sched_timings"), jobs_)) return;
  session.run(
      "DELETE FROM sched_timings WHERE hash IN (SELECT hash FROM sched_timings EXCEPT SELECT timing FROM sched_jobs)");
}

}  // namespace sched::store
