// The part of a batch that says which jobs there are. Only one node at a time is in it.
#include "postgres/transaction.hpp"
#include "sched/text/names.hpp"

namespace sched::store::postgres {

void Transaction::begin_edit() {
  if (revision_ != 0) return;
  connection_.run(R"(UPDATE sched_plan SET revision = revision + 1
                     RETURNING revision, last_job, (extract(epoch FROM clock_timestamp()) * 1000)::bigint)",
                  {}, [&](Row& row) {
                    revision_ = row.get();
                    last_job_ = row.get();
                    now_ = row.get<Instant>();
                  });
}

void Transaction::take_offers(const Batch& batch) {
  if (batch.offers.empty() && !batch.whole_plan) return;
  begin_edit();
  const std::int64_t last_job = last_job_;
  std::vector<JobId> offered;
  // A plan that is loaded again is mostly as it was, which takes no statement to see.
  if (batch.whole_plan) holdings_.catch_up(connection_);
  std::vector<const Offer*> novel;
  for (const Offer& offer : batch.offers) {
    const JobId id =
        batch.whole_plan && offer.mode == Offer::Mode::keep ? holdings_.matching(offer.definition) : JobId{};
    if (id == JobId{}) {
      novel.push_back(&offer);
    } else {
      holdings_.edit(offered.emplace_back(id), [](Holding& row) { row.offered = row.hash; });
    }
  }
  in_chunks(novel, [&](std::span<const Offer* const> chunk) {
    const std::vector<JobId> ids = take_chunk(chunk);
    offered.insert(offered.end(), ids.begin(), ids.end());
  });
  if (last_job_ != last_job) connection_.run("UPDATE sched_plan SET last_job = $1", {last_job_});
  holdings_.catch_up(connection_);
  if (!batch.whole_plan) return;

  std::ranges::sort(offered);
  std::vector<JobId> rest = holdings_.where([](const Holding& row) { return row.offered || (row.live && !row.added); });
  std::erase_if(rest, [&](JobId id) { return std::ranges::binary_search(offered, id); });
  for (const JobId id : rest) holdings_.edit(id, [](Holding& row) { row.offered.reset(); });
  std::erase_if(rest, [&](JobId id) { return holdings_[id].added; });
  retire(rest);
}

/// Returns the rows of the offers that were taken.
std::vector<JobId> Transaction::take_chunk(std::span<const Offer* const> offers) {
  std::map<std::string, Draft> drafts;
  Column keys;
  for (const Offer* offer : offers) keys.add(lower_case(offer->definition.name));
  connection_.run("SELECT * FROM sched_rows WHERE key IN (SELECT unnest($1))", {keys}, [&](Row& row) {
    Draft draft{reader_.read(row), row.get()};
    std::string key = lower_case(draft.row.definition.name);
    drafts.emplace(std::move(key), std::move(draft));
  });

  std::vector<JobId> ids;
  for (const Offer* offer : offers) {
    const Definition& definition = offer->definition;
    Draft& draft = drafts[lower_case(definition.name)];
    Offered offered = Offered::restarted;
    if (draft.row.id == JobId{}) {
      draft = {.row = {JobId{++last_job_}, definition, runtime::first_progress(definition)}, .born = true};
    } else {
      offered = take_offer(draft.row, *offer, update_);
    }
    if (offered == Offered::refused) continue;
    const JobId id = ids.emplace_back(draft.row.id);
    if (offered == Offered::restarted) draft.generation = revision_;
    if (definition.added || (offered == Offered::restarted && holdings_[id].owned != 0)) restarted_.push_back(id);
    draft.changed = draft.changed || offered != Offered::unchanged;
    holdings_.edit(id, [&](Holding& row) {
      row.offered = definition.added ? std::nullopt : std::optional(definition.timing->hash);
    });
  }
  save_drafts(drafts);
  return ids;
}

/// `drafts` are by key.
void Transaction::save_drafts(const std::map<std::string, Draft>& drafts) {
  Columns jobs;
  Columns timings;
  Columns births;
  std::set<std::uint64_t> hashes;
  for (const auto& [key, draft] : drafts) {
    if (!draft.changed) continue;
    const Definition& definition = draft.row.definition;
    const auto& [schedule, jitter, hash, language] = *definition.timing;
    jobs.add({draft.row.id, hash, definition.since, draft.generation, key, definition.name, pack_added(definition)});
    if (hashes.insert(hash).second) timings.add({hash, schedule.rules, schedule.zone, schedule.sets, jitter.count()});
    if (draft.born) births.add({draft.row.id, draft.row.progress.hash, draft.row.progress.start});
    node_.tidying.count(1);
    news_ = true;
  }
  connection_.run_on("INSERT INTO sched_timings SELECT * FROM unnest($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
                     timings);
  connection_.run_on(R"(
    INSERT INTO sched_jobs (id, timing, since, generation, key, name, added, revision)
    SELECT *, $8 FROM unnest($1, $2, $3, $4, $5, $6, $7)
    ON CONFLICT (id) DO UPDATE SET timing = excluded.timing, since = excluded.since, generation = excluded.generation,
      name = excluded.name, added = excluded.added, revision = excluded.revision, retired = NULL)",
                     jobs, {revision_});
  connection_.run_on(R"(
    INSERT INTO sched_progress
    SELECT id, 0, $4, hash, since, since, 0, 0, 0, '' FROM unnest($1, $2, $3) AS born (id, hash, since))",
                     births, {revision_});
}

void Transaction::retire_names(const std::vector<std::string>& names) {
  std::vector<JobId> ids;
  in_chunks(names, [&](std::span<const std::string> chunk) {
    Column keys;
    for (const std::string& name : chunk) keys.add(lower_case(name));
    connection_.run("SELECT id FROM sched_jobs WHERE key IN (SELECT unnest($1))", {keys},
                    [&](Row& row) { ids.push_back(row.get<JobId>()); });
  });
  for (const JobId id : ids) holdings_.edit(id, [](Holding& row) { row.offered.reset(); });
  retire(ids);
}

void Transaction::retire(const std::vector<JobId>& ids) {
  if (ids.empty()) return;
  in_chunks(ids, [&](std::span<const JobId> chunk) {
    connection_.run("UPDATE sched_jobs SET retired = $2, revision = $3 WHERE id = ANY($1) AND retired IS NULL",
                    {Column::of(chunk), now_, revision_});
  });
  release(ids);
  holdings_.catch_up(connection_);
  node_.tidying.count(ids.size());
  news_ = own_news_ = true;
}

void Transaction::tidy() {
  if (revision_ == 0 || !node_.tidying.due()) return;
  Columns rows;
  for (const auto& [id, slots] : node_.tidying.old_rows(connection_, now_)) rows.add({id, slots});
  // A row that a node still owns has a run going, and stays for now.
  connection_.run_on(R"(
    WITH old AS (
      SELECT id, slots FROM unnest($1, $2) AS given (id, slots) JOIN sched_progress AS p USING (id)
      WHERE owner NOT IN (SELECT id FROM sched_nodes WHERE NOT ended) FOR UPDATE OF p SKIP LOCKED),
    runs AS (DELETE FROM sched_runs
      WHERE id = ANY(ARRAY(SELECT generate_series(0, slots - 1) * 1000000000000 + id FROM old))),
    standings AS (DELETE FROM sched_standings USING old WHERE job = old.id),
    progress AS (DELETE FROM sched_progress AS p USING old WHERE p.id = old.id)
    DELETE FROM sched_jobs AS j USING old WHERE j.id = old.id)",
                     rows);
  node_.tidying.drop_timings(connection_);
}

}  // namespace sched::store::postgres
