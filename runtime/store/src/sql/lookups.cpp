#include "sql/lookups.hpp"

#include <utility>

#include "sched/text/names.hpp"
#include "sql/tables.hpp"

namespace sched::store {
namespace {

std::vector<runtime::RunSummary> run_summaries(Session& session, const JobRow& job) {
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

}  // namespace

std::vector<runtime::LookupResult> look_up_jobs(Session& session, const std::vector<runtime::Lookup>& lookups) {
  if (lookups.empty()) return {};
  NameMap<JobRow> rows;
  RowReader reader(session);
  const auto key = [](const runtime::Lookup& lookup) { return lower_case(lookup.job); };
  session.run_for("SELECT * FROM sched_rows WHERE key IN ({rows})", lookups | std::views::transform(key), {},
                  [&](Row& row) {
                    JobRow job = reader.read(row);
                    JobRow& place = rows[job.definition.name];
                    place = std::move(job);
                  });
  std::vector<runtime::LookupResult> results;
  for (const runtime::Lookup& lookup : lookups) {
    runtime::LookupResult& result = results.emplace_back(runtime::LookupResult{.job = lookup.job});
    if (const auto row = rows.find(lookup.job); row != rows.end()) result.row = std::move(row->second);
    if (!lookup.history) continue;
    result.history = result.row ? run_summaries(session, *result.row) : std::vector<runtime::RunSummary>{};
  }
  return results;
}

}  // namespace sched::store
