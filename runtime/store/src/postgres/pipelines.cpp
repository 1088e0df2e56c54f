// What the nodes tell each other about jobs that are `after` other jobs.
#include <algorithm>
#include <utility>

#include "postgres/transaction.hpp"
#include "sched/text/names.hpp"
#include "sql/packing.hpp"

namespace sched::store::postgres {

void NodeTransaction::write_inboxes(const Batch& batch) {
  notify_others_ = notify_others_ || batch.wakes_others;
  const auto lost = [&](JobId row) { return std::ranges::binary_search(update_.lost, row); };
  connection_.run_rows(R"(
    INSERT INTO sched_inbox (job, run) SELECT j.id, given.run
    FROM ({rows}) AS given (place, key, run) JOIN sched_jobs AS j USING (key) WHERE retired IS NULL ORDER BY place)",
                       [&](const AddRow& add) {
                         for (std::size_t place = 0; const auto& [id, row, run] : batch.carried) {
                           if (row != JobId{} && !lost(row)) continue;
                           add({place++, lower_case(run.job), pack(run)});
                           notify_others_ = notify_self_ = true;
                         }
                       });
  std::vector<std::int64_t> taken;
  for (const runtime::InboxItem& item : batch.received) {
    if (!lost(item.row)) taken.push_back(item.id);
  }
  connection_.run_for("DELETE FROM sched_inbox WHERE id {any}", taken);
}

void NodeTransaction::look_up(const std::vector<runtime::Lookup>& lookups) {
  NameMap<std::vector<runtime::CarriedRun>> inboxes;
  const auto key = [](const runtime::Lookup& lookup) { return lower_case(lookup.job); };
  connection_.run_for("SELECT run FROM sched_inbox AS i JOIN sched_jobs AS j ON j.id = i.job WHERE key IN ({rows})",
                      lookups | std::views::transform(key), {}, [&](Row& row) {
                        const auto run = unpack<runtime::CarriedRun>(row.bytes());
                        inboxes[run.job].push_back(run);
                      });
  update_.looked_up = look_up_jobs(connection_, lookups);
  for (runtime::LookupResult& result : update_.looked_up) result.inbox = std::move(inboxes[result.job]);
}

void NodeTransaction::read_inboxes() {
  connection_.run(R"(
    SELECT id, job, run FROM sched_inbox WHERE (SELECT owner FROM sched_progress AS p WHERE p.id = job) = $1 ORDER BY id)",
                  {node_.lease}, [&](Row& row) {
                    update_.inbox.push_back({row.get(), row.get<JobId>(), unpack<runtime::CarriedRun>(row.bytes())});
                  });
}

}  // namespace sched::store::postgres
