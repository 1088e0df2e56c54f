// The part of a batch that says which jobs there are. Only one node at a time is in it.
#include "postgres/transaction.hpp"
#include "sched/text/names.hpp"
#include "sql/packing.hpp"

namespace sched::store::postgres {

void NodeTransaction::begin_edit() {
  if (revision_ != 0) return;
  connection_.run(R"(UPDATE sched_plan SET revision = revision + 1
                     RETURNING revision, last_job, replaced, (extract(epoch FROM clock_timestamp()) * 1000)::bigint)",
                  {}, into(revision_, last_job_, plan_, now_));
}

/// At a node's first load, and at its next after another plan has taken the place of its own.
void NodeTransaction::admit(const Batch& batch) {
  OpenOptions options = options_;
  options.replace_plan = options.replace_plan && node_.plan < 0;
  const bool new_plan = batch.whole_plan && node_.plan != plan_;
  if (!std::exchange(node_.zone_admitted, true) || new_plan) admit_zone(connection_, options, node_.lease);
  if (new_plan) node_.plan = admit_plan(connection_, cache_, batch.offers, options);
}

void NodeTransaction::take_offers(const Batch& batch) {
  if (batch.offers.empty() && !batch.whole_plan) return;
  begin_edit();
  const std::int64_t last_job = last_job_;
  std::vector<JobId> offered;
  // A plan that is loaded again is mostly as it was, which takes no statement to see.
  if (batch.whole_plan) cache_.catch_up(connection_);
  admit(batch);
  std::vector<const Offer*> novel;
  for (const Offer& offer : batch.offers) {
    const JobId id = batch.whole_plan && offer.mode == Offer::Mode::keep && !offer.reread
                         ? cache_.matching(offer.definition)
                         : JobId{};
    if (id == JobId{}) {
      novel.push_back(&offer);
    } else {
      cache_.edit(offered.emplace_back(id), [](CachedRow& row) { row.offered = row.hash; });
    }
  }
  expect_rows(novel.size());
  in_chunks(novel, batch.all_or_none ? novel.size() : rows_per_statement,
            [&](std::span<const Offer* const> chunk) { take_chunk(chunk, batch.all_or_none, offered); });
  if (last_job_ != last_job) connection_.run("UPDATE sched_plan SET last_job = $1", {last_job_});
  cache_.catch_up(connection_);
  if (!batch.whole_plan) return;

  std::ranges::sort(offered);
  for (const JobId id : cache_.where(std::mem_fn(&CachedRow::declined)))
    cache_.edit(id, [](CachedRow& row) { row.declined = false; });
  std::vector<JobId> rest = cache_.where([](const CachedRow& row) { return row.offered || (row.live && !row.added); });
  std::erase_if(rest, [&](JobId id) { return std::ranges::binary_search(offered, id); });
  for (const JobId id : rest) cache_.edit(id, [](CachedRow& row) { row.offered.reset(); });
  std::erase_if(rest, [&](JobId id) { return cache_[id].added; });
  retire(rest);
}

/// Adds the rows of the offers that were taken to `ids`.
void NodeTransaction::take_chunk(std::span<const Offer* const> offers, bool all_or_none, std::vector<JobId>& ids) {
  std::map<std::string, Draft> drafts;
  const auto key_of = [](const Offer* offer) { return lower_case(offer->definition.name); };
  const EachRow read = [&](Row& row) {
    Draft draft{reader_.read(row), row.get()};
    std::string key = lower_case(draft.row.definition.name);
    drafts.emplace(std::move(key), std::move(draft));
  };
  connection_.run_for("SELECT * FROM sched_rows WHERE key IN ({rows})", offers | std::views::transform(key_of), {},
                      read);

  const auto is_refused = [&](const Offer* offer) {
    const auto held = drafts.find(key_of(offer));
    return held != drafts.end() && refuses(held->second.row, *offer);
  };
  if (all_or_none && !drafts.empty() && std::ranges::any_of(offers, is_refused)) {
    for (const Offer* offer : offers) update_.refused.push_back(offer->definition.name);
    return;
  }

  for (const Offer* offer : offers) {
    const Definition& definition = offer->definition;
    Draft& draft = drafts[key_of(offer)];
    Offered offered = Offered::restarted;
    if (draft.row.id == JobId{}) {
      draft = {.row = runtime::first_row(JobId{++last_job_}, *offer), .born = true, .pauses = offer->paused};
      draft.own = definition.added && !update_.expired;
    } else {
      draft.pauses = draft.pauses || (draft.row.retired && offer->paused);
      offered = take_offer(draft.row, *offer, update_);
    }
    if (offered == Offered::refused) continue;
    const JobId id = ids.emplace_back(draft.row.id);
    if (offered == Offered::restarted) draft.generation = revision_;
    if (!draft.own && (definition.added || (offered == Offered::restarted && cache_[id].owned != 0)))
      restarted_.push_back(id);
    if (offer->reread) reread_.push_back(id);
    draft.changed = draft.changed || offered != Offered::unchanged;
    cache_.edit(id, [&](CachedRow& row) {
      row.offered = definition.added ? std::nullopt : std::optional(definition.timing->hash);
    });
  }
  save_drafts(drafts);
  // This saves finding, locking, reading and writing each row again.
  for (auto& [key, draft] : drafts) {
    if (!draft.own) continue;
    cache_.edit(draft.row.id, [this](CachedRow& row) {
      row.live = row.added = true;
      row.owned = row.generation = revision_;
    });
    draft.row.owner = node_.name;
    update_.adopted.push_back(std::move(draft.row));
  }
}

/// `drafts` are by key.
void NodeTransaction::save_drafts(std::map<std::string, Draft>& drafts) {
  std::erase_if(drafts, [](const auto& entry) { return !entry.second.changed; });
  node_.pruner.count(drafts.size());
  notify_others_ = notify_others_ || !drafts.empty();
  std::vector<const Timing*> timings;
  timings.reserve(drafts.size());
  for (const auto& [key, draft] : drafts) timings.push_back(draft.row.definition.timing.get());
  save_timings(connection_, std::move(timings));
  connection_.run_rows(
      R"(
    WITH given (id, timing, since, generation, key, name, added, epochs, born, paused, start, hash, owner) AS ({rows}),
    births AS (INSERT INTO sched_progress SELECT id, owner, $14, hash, start, start, 0, paused, 0, '' FROM given WHERE born = 1)
    INSERT INTO sched_jobs (id, timing, since, generation, key, name, added, epochs, revision)
    SELECT id, timing, since, generation, key, name, added, epochs, $14 FROM given
    ON CONFLICT (id) DO UPDATE SET timing = excluded.timing, since = excluded.since, generation = excluded.generation,
      name = excluded.name, added = excluded.added, epochs = excluded.epochs, revision = excluded.revision,
      retired = NULL, unsettled = false)",
      [&](const AddRow& add) {
        for (const auto& [key, draft] : drafts) {
          const JobRow& row = draft.row;
          const Definition& definition = row.definition;
          add({row.id, definition.timing->hash, definition.since, draft.generation, key, definition.name,
               blob(definition.added.bytes()), pack(row.epochs), draft.born, row.progress.paused, row.progress.start,
               row.progress.hash, draft.own ? node_.lease : 0});
        }
      },
      {revision_});
  connection_.run_rows(
      "UPDATE sched_progress AS p SET paused = 1, rest = new.rest FROM ({rows}) AS new (id, rest) WHERE p.id = new.id",
      [&](const AddRow& add) {
        for (const auto& [key, draft] : drafts) {
          if (draft.pauses) add({draft.row.id, pack(draft.row.progress)});
        }
      });
}

void NodeTransaction::retire(const std::vector<JobId>& ids) {
  if (ids.empty()) return;
  connection_.run_for(R"(
    UPDATE sched_jobs AS j SET retired = $2, revision = $3,
      unsettled = (SELECT last_due < $2 FROM sched_rows WHERE id = j.id)
    WHERE id {any} AND retired IS NULL)",
                      ids, {retired_at_ == Instant{} ? now_ : retired_at_, revision_});
  // Not by catching up: the cache may have read this revision already.
  for (const JobId id : ids) {
    cache_.edit(id, [](CachedRow& row) {
      row.live = false;
      row.offered.reset();
    });
  }
  node_.pruner.count(ids.size());
  notify_others_ = notify_self_ = true;
}

void NodeTransaction::prune() {
  if (revision_ == 0 || !node_.pruner.due()) return;
  std::vector<JobExtent> rows = node_.pruner.old_rows(connection_, now_);
  // A row that a node still owns has a run going, and stays for now.
  std::set<JobId> gone;
  connection_.run_for(R"(
    DELETE FROM sched_progress WHERE id IN (SELECT id FROM sched_progress
      WHERE id {any} AND owner NOT IN (SELECT id FROM sched_nodes WHERE NOT ended) FOR UPDATE SKIP LOCKED)
    RETURNING id)",
                      std::views::keys(rows), {}, [&](Row& row) { gone.insert(row.get<JobId>()); });
  std::erase_if(rows, [&](const JobExtent& row) { return !gone.contains(row.first); });
  node_.pruner.drop(connection_, rows);
}

}  // namespace sched::store::postgres
