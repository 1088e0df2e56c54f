// The part of a batch that says which jobs there are. Only one node at a time is in it.
#include "postgres/transaction.hpp"
#include "sched/text/names.hpp"
#include "sql/packing.hpp"

namespace sched::store::postgres {

void Transaction::begin_edit() {
  if (revision_ != 0) return;
  connection_.run(R"(UPDATE sched_plan SET revision = revision + 1
                     RETURNING revision, last_job, replaced, (extract(epoch FROM clock_timestamp()) * 1000)::bigint)",
                  {}, [&](Row& row) {
                    revision_ = row.get();
                    last_job_ = row.get();
                    plan_ = row.get();
                    now_ = row.get<Instant>();
                  });
}

/// At a node's first load, and at its next after another plan has taken the place of its own.
void Transaction::admit(const Batch& batch) {
  Options options = options_;
  options.replace_plan = options.replace_plan && node_.plan < 0;
  if (!std::exchange(node_.zone_admitted, true) || (batch.whole_plan && node_.plan != plan_))
    admit_zone(connection_, options, node_.lease);
  if (!batch.whole_plan || node_.plan == plan_) return;
  admit_plan(connection_, holdings_, batch.offers, options.plan, options.replace_plan);
  node_.plan = connection_.number("SELECT replaced FROM sched_plan");
}

void Transaction::take_offers(const Batch& batch) {
  if (batch.offers.empty() && !batch.whole_plan) return;
  begin_edit();
  const std::int64_t last_job = last_job_;
  std::vector<JobId> offered;
  // A plan that is loaded again is mostly as it was, which takes no statement to see.
  if (batch.whole_plan) holdings_.catch_up(connection_);
  admit(batch);
  std::vector<const Offer*> novel;
  for (const Offer& offer : batch.offers) {
    const JobId id = batch.whole_plan && offer.mode == Offer::Mode::keep && !offer.reread
                         ? holdings_.matching(offer.definition)
                         : JobId{};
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
      draft = {.row = new_row(JobId{++last_job_}, *offer), .born = true};
    } else {
      draft.pauses = draft.pauses || (draft.row.retired && offer->paused);
      offered = take_offer(draft.row, *offer, update_);
    }
    if (offered == Offered::refused) continue;
    const JobId id = ids.emplace_back(draft.row.id);
    if (offered == Offered::restarted) draft.generation = revision_;
    if (definition.added || (offered == Offered::restarted && holdings_[id].owned != 0)) restarted_.push_back(id);
    if (offer->reread) reread_.push_back(id);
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
  Columns births;
  std::vector<const Timing*> timings;
  std::vector<std::int64_t> paused;
  for (const auto& [key, draft] : drafts) {
    if (!draft.changed) continue;
    const JobRow& row = draft.row;
    const Definition& definition = row.definition;
    jobs.add({row.id, definition.timing->hash, definition.since, draft.generation, key, definition.name,
              pack_added(definition), pack(row.epochs)});
    timings.push_back(definition.timing.get());
    if (draft.born) births.add({row.id, row.progress.hash, row.progress.start, row.progress.paused});
    if (draft.pauses) paused.push_back(static_cast<std::int64_t>(row.id));
    node_.pruner.count(1);
    news_ = true;
  }
  save_timings(connection_, std::move(timings));
  connection_.run_for("UPDATE sched_progress SET paused = 1 WHERE id {}", paused);
  connection_.run_on(R"(
    INSERT INTO sched_jobs (id, timing, since, generation, key, name, added, epochs, revision)
    SELECT *, $9 FROM unnest($1, $2, $3, $4, $5, $6, $7, $8)
    ON CONFLICT (id) DO UPDATE SET timing = excluded.timing, since = excluded.since, generation = excluded.generation,
      name = excluded.name, added = excluded.added, epochs = excluded.epochs, revision = excluded.revision,
      retired = NULL, unsettled = false)",
                     jobs, {revision_});
  connection_.run_on(R"(
    INSERT INTO sched_progress
    SELECT id, 0, $5, hash, since, since, 0, paused, 0, '' FROM unnest($1, $2, $3, $4) AS born (id, hash, since, paused))",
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
    connection_.run(R"(
      UPDATE sched_jobs AS j SET retired = $2, revision = $3, unsettled = (SELECT last_due < $2 FROM sched_rows WHERE id = j.id)
      WHERE id = ANY($1) AND retired IS NULL)",
                    {Column::of(chunk), retired_at_ == Instant{} ? now_ : retired_at_, revision_});
  });
  holdings_.catch_up(connection_);
  node_.pruner.count(ids.size());
  news_ = own_news_ = true;
}

void Transaction::tidy() {
  if (revision_ == 0 || !node_.pruner.due()) return;
  std::vector<JobExtent> rows = node_.pruner.old_rows(connection_, now_);
  std::vector<std::int64_t> ids;
  for (const auto& [id, latest] : rows) ids.push_back(static_cast<std::int64_t>(id));
  // A row that a node still owns has a run going, and stays for now.
  std::set<JobId> gone;
  connection_.run_for(R"(
    DELETE FROM sched_progress WHERE id IN (SELECT id FROM sched_progress
      WHERE id {} AND owner NOT IN (SELECT id FROM sched_nodes WHERE NOT ended) FOR UPDATE SKIP LOCKED)
    RETURNING id)",
                      ids, {}, [&](Row& row) { gone.insert(row.get<JobId>()); });
  std::erase_if(rows, [&](const JobExtent& row) { return !gone.contains(row.first); });
  node_.pruner.drop(connection_, rows);
}

}  // namespace sched::store::postgres
