#include "postgres/transaction.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "postgres/nodes.hpp"
#include "postgres/notify.hpp"
#include "postgres/share.hpp"
#include "sql/packing.hpp"

namespace sched::store::postgres {

Update NodeTransaction::apply(const Batch& batch) {
  // The lock on its own row keeps the lease from being ended under this transaction.
  update_.expired = true;
  std::int64_t version = state_version;
  connection_.run(R"(
    UPDATE sched_nodes SET batch = $2 WHERE id = $1
    RETURNING (SELECT version FROM sched_plan), ended OR until <= now())",
                  {node_.lease, batch.sequence}, into(version, update_.expired));
  check_version(connection_.shown(), version);
  node_.leaving = node_.leaving || batch.leaving;
  retired_at_ = batch.retired_at;
  // A new node's first read of the rows can take seconds, which other nodes' edits must not wait for.
  if (cache_.totals().revision == 0) cache_.catch_up(connection_);
  if (!batch.retired.empty() || std::ranges::any_of(batch.changes, &Change::settles)) begin_edit();
  take_offers(batch);
  if (!update_.expired) adopt_restarted();
  apply_changes(batch.changes);
  write_records(batch);
  retire(ids_of(connection_, batch.retired));
  release(batch.released);
  answer_commands(batch);
  write_inboxes(batch);
  look_up(batch.lookups);

  if (!update_.expired) {
    if (batch.renew) cache_.catch_up(connection_);
    if (!node_.leaving && (batch.renew || !batch.offers.empty())) balance(batch);
    std::erase_if(update_.adopted, [&](const JobRow& row) { return cache_[row.id].owned == 0; });
    report_interrupted();
    if (batch.renew || !batch.lookups.empty() || !update_.adopted.empty()) read_inboxes();
    if (batch.renew) report_changes();
    if (batch.renew || batch.whole_plan) {
      update_.unsettled =
          reader_.select("unsettled AND free AND last_due < retired ORDER BY id LIMIT $1", {rows_per_statement});
    }
  }
  prune();
  if (batch.places && !update_.expired) update_.places = exchange_places(connection_, node_.lease, *batch.places);
  notify_others_ = notify_others_ || update_.places.others_can_go;
  publish(batch);
  return std::move(update_);
}

/// To join so many rows to a table, the planner would rather read all of it, and so again for each chunk of them.
void NodeTransaction::expect_rows(std::size_t rows) {
  constexpr std::size_t many = 500;
  if (rows < many || std::exchange(joins_by_index_, true)) return;
  connection_.script("SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off");
}

/// An added job stays with the node that has just checked it.
void NodeTransaction::adopt_restarted() {
  std::vector<JobId> own;
  std::ranges::copy_if(restarted_, std::back_inserter(own), [&](JobId id) { return cache_[id].revoked(); });
  std::ranges::copy_if(reread_, std::back_inserter(own), [&](JobId id) { return cache_[id].owned != 0; });
  sort_unique(own);
  sort_unique(restarted_);
  expect_rows(own.size());
  hand_over(own);
  adopt(free_rows(&restarted_), restarted_.size());
}

void NodeTransaction::apply_changes(const std::vector<Change>& changes) {
  std::vector<JobId> won;
  const auto compare_and_set = [&](bool settling, const std::string& sql) {
    const auto rows = [&](const AddRow& add) {
      for (const auto& [id, expected, progress, records, settles] : changes) {
        if (settles != settling || update_.expired) continue;
        add({id, progress.hash, progress.start, progress.last_due, pack(progress.used), progress.records,
             progress.paused, progress.finished, pack(progress), expected.hash, expected.last_due, pack(expected.used),
             expected.records});
        notify_self_ = notify_self_ || settles || progress.finished != expected.finished;
      }
    };
    connection_.run_rows(sql, rows, {node_.lease}, [&](Row& row) { won.push_back(row.get<JobId>()); });
  };
  const std::string update = R"(
    UPDATE sched_progress AS p SET hash = c.hash, start = c.start, last_due = c.last_due, used = c.used,
      records = c.records, paused = c.paused, finished = c.finished, rest = c.rest, generation = j.generation
    FROM ({rows}) AS c (id, hash, start, last_due, used, records, paused, finished, rest,
      old_hash, old_due, old_used, old_records))";
  expect_rows(changes.size());
  // As one opaque test, so that the planner joins by id whatever it believes of the other columns.
  compare_and_set(false, update + R"( JOIN sched_jobs AS j USING (id)
    WHERE p.id = c.id AND (p.owner = $14 AND j.retired IS NULL AND j.timing = c.hash AND j.generation = p.generation
      AND p.hash = old_hash AND p.last_due = old_due AND p.used = old_used AND p.records = old_records) IS TRUE
    RETURNING p.id)");
  // The lock on sched_plan keeps a retired row as it is.
  compare_and_set(true, "WITH won AS (" + update + R"( JOIN sched_rows AS j USING (id)
      WHERE p.id = c.id AND (j.free AND j.retired IS NOT NULL AND j.timing = c.hash AND j.hash = old_hash
        AND j.last_due = old_due AND j.used = old_used AND j.records = old_records) IS TRUE
      RETURNING p.id, p.last_due)
    UPDATE sched_jobs AS j SET unsettled = last_due < retired FROM won WHERE j.id = won.id RETURNING j.id)");
  std::ranges::sort(won);
  for (const Change& change : changes) {
    if (!std::ranges::binary_search(won, change.id)) {
      update_.lost.push_back(change.id);
    } else if (std::ranges::binary_search(restarted_, change.id) || !reread_.empty()) {
      const auto row = std::ranges::find(update_.adopted, change.id, &JobRow::id);
      if (row != update_.adopted.end()) row->progress = change.progress;
    }
  }
  std::ranges::sort(update_.lost);
}

void NodeTransaction::write_records(const Batch& batch) {
  std::vector<RecordWrite> writes;
  const auto write = [&](JobId id, const RunRecord& record) {
    writes.push_back(
        {id, &record, record.result.outcome == Outcome::running ? std::optional(node_.lease) : std::nullopt});
  };
  for (const Change& change : batch.changes) {
    if (std::ranges::binary_search(update_.lost, change.id)) continue;
    for (const RunRecord& record : change.records) write(change.id, record);
  }
  for (const RunRecord& record : batch.records) {
    // Once the lease has run out, a run that was going counts as interrupted.
    if (update_.expired && record.result.outcome == Outcome::running) continue;
    // The row of a run that outlasts its job may be gone.
    const JobId id = cache_[record.job_id].live ? record.job_id : id_of(connection_, record.job);
    if (id != JobId{} && (record.job_id == id || record.job_id == JobId{})) write(id, record);
  }
  write_history(connection_, writes, node_.name);
}

void NodeTransaction::release(const std::vector<JobId>& ids) {
  std::vector<JobId> own = ids;
  std::erase_if(own, [&](JobId id) { return cache_[id].owned == 0; });
  connection_.run_for("UPDATE sched_progress SET owner = 0 WHERE id {any} AND owner = $2", own, {node_.lease});
  for (const JobId id : own) cache_.edit(id, [](CachedRow& row) { row.owned = 0; });
  if (!own.empty()) notify_others_ = notify_self_ = true;
}

void NodeTransaction::answer_commands(const Batch& batch) {
  for (const auto& [id, result] : batch.replies)
    connection_.run("UPDATE sched_letters SET reply = $2 WHERE id = $1", {id, pack(result)});
  if (!batch.replies.empty()) notify_senders(connection_);
  connection_.run_for("UPDATE sched_letters SET taker = NULL WHERE id {any}", batch.returned);
  notify_others_ = notify_others_ || !batch.returned.empty();
}

void NodeTransaction::balance(const Batch& batch) {
  std::vector<Peer> peers;
  std::int64_t departing = 0;
  connection_.run(R"(
    SELECT leaving OR until < now(), jobs, willing AND now() < renewed + (until - renewed) / 2
    FROM sched_nodes WHERE NOT ended AND id <> $1)",
                  {node_.lease}, [&](Row& row) {
                    if (row.get<bool>()) {
                      departing += row.get();
                    } else {
                      peers.push_back({row.get(), row.get<bool>()});
                    }
                  });
  // What this node cannot compile is revoked while another may do better. Else it keeps it, and takes its commands.
  last_resort_ = std::ranges::none_of(peers, &Peer::willing);
  for (const JobId id : batch.unusable) {
    if (!last_resort_ && cache_[id].owned != 0) cache_.edit(id, [](CachedRow& row) { row.declined = true; });
  }
  const Share share = share_out(cache_.totals().live - departing, cache_.totals().owned, peers);
  const std::int64_t surplus = share.surplus - std::ssize(cache_.revoked());
  if (batch.renew && surplus > 0) update_.surplus = static_cast<std::size_t>(surplus);
  if (share.take == 0) return;

  std::vector<JobId> released = batch.released;
  std::ranges::sort(released);
  std::vector<Candidate> candidates = free_rows(nullptr);
  std::erase_if(candidates, [&](const Candidate& row) { return std::ranges::binary_search(released, row.first); });
  adopt(candidates, static_cast<std::size_t>(share.take));
}

/// Those that this node can run.
std::vector<NodeTransaction::Candidate> NodeTransaction::free_rows(const std::vector<JobId>* among) {
  std::vector<Candidate> rows;
  std::size_t seen = 0;
  const EachRow collect = [&](Row& row) {
    const auto id = row.get<JobId>();
    ++seen;
    if (cache_[id].runnable() || (last_resort_ && cache_[id].declined)) rows.emplace_back(id, row.get());
  };
  const std::string free =
      "SELECT id, owner FROM sched_progress WHERE owner NOT IN (SELECT id FROM sched_nodes WHERE NOT ended)";
  if (among != nullptr) {
    connection_.run_for(free + " AND id {any}", *among, {}, collect);
    return rows;
  }
  // A batch reads at most so many free rows, unless under half of them are usable.
  constexpr std::size_t most = 50'000;
  connection_.run(free + " LIMIT $1", {most}, collect);
  if (seen == most && rows.size() < most / 2) {
    rows.clear();
    connection_.run(free, {}, collect);
  } else if (seen == most) {
    notify_self_ = true;
  }
  return rows;
}

void NodeTransaction::adopt(const std::vector<Candidate>& candidates, std::size_t most) {
  expect_rows(std::min(candidates.size(), most));
  in_chunks(candidates, rows_per_statement, [&](std::span<const Candidate> chunk) {
    if (most == 0) return;
    // A batch must end well within the lease. The rest comes with the next renewal, at once.
    if (chunk.data() != candidates.data() && std::chrono::steady_clock::now() - begun_ > node_.lease_length / 10) {
      notify_self_ = true;
      return;
    }
    // A lease that has ended never holds again, so a row that has the same owner is still free.
    std::vector<JobId> locked;
    const auto rows = [&](const AddRow& add) {
      for (const auto& [id, owner] : chunk) add({id, owner});
    };
    connection_.run_rows(R"(
      SELECT p.id FROM ({rows}) AS seen (id, owner) JOIN sched_progress AS p USING (id)
      WHERE (p.owner = seen.owner) IS TRUE LIMIT $3 FOR UPDATE OF p SKIP LOCKED)",
                         rows, {most}, [&](Row& row) { locked.push_back(row.get<JobId>()); });
    most -= locked.size();
    hand_over(locked);
  });
}

/// The rows are locked, or this node's own.
void NodeTransaction::hand_over(std::span<const JobId> ids) {
  const std::size_t first = update_.adopted.size();
  connection_.run_for("SELECT * FROM sched_rows WHERE id {any} ORDER BY id", ids, {}, [&](Row& row) {
    JobRow job = reader_.read(row);
    const std::int64_t generation = row.get();
    // Another node may have edited it in the last instant.
    if (job.retired || (!job.definition.added && cache_[job.id].offered != job.definition.timing->hash)) return;
    cache_.edit(job.id, [&](CachedRow& cached) {
      cached.owned = cached.generation = generation;
      cached.declined = false;
    });
    job.owner = node_.name;
    update_.adopted.push_back(std::move(job));
  });
  // The progress of an earlier generation starts over, as the view has shown it.
  connection_.run_rows(R"(
    UPDATE sched_progress AS p SET owner = $10, generation = new.generation, hash = new.hash, start = new.start,
      last_due = new.last_due, used = new.used, paused = new.paused, finished = new.finished, rest = new.rest
    FROM ({rows}) AS new (id, generation, hash, start, last_due, used, paused, finished, rest) WHERE p.id = new.id)",
                       [&](const AddRow& add) {
                         for (const JobRow& job : std::span(update_.adopted).subspan(first)) {
                           const Progress& progress = job.progress;
                           add({job.id, cache_[job.id].owned, progress.hash, progress.start, progress.last_due,
                                pack(progress.used), progress.paused, progress.finished, pack(progress)});
                         }
                       },
                       {node_.lease});
}

void NodeTransaction::report_interrupted() {
  if (std::ranges::all_of(update_.adopted, [](const JobRow& row) { return row.progress.records == 0; })) return;
  const std::string_view untold = R"(
    r.outcome = 4 AND r.lease = 0 AND (SELECT owner FROM sched_progress AS p WHERE p.id = j.id) = $1
    ORDER BY j.id, r.number FOR UPDATE OF r SKIP LOCKED)";
  for (const std::string_view table : {older_table, ring_table}) {
    std::vector<std::int64_t> told;
    for (RunRecord& record : select_records(connection_, {table}, untold, {node_.lease})) {
      told.push_back(run_slot(record.job_id, record.number));
      update_.interrupted.push_back(std::move(record));
    }
    connection_.run_for(fmt::format("UPDATE {} SET lease = NULL WHERE outcome = 4 AND id {{any}}", table), told);
  }
}

void NodeTransaction::report_changes() {
  update_.revoked.assign(cache_.revoked().begin(), cache_.revoked().end());
  std::ranges::copy_if(update_.revoked, std::back_inserter(update_.retired),
                       [&](JobId id) { return !cache_[id].live; });
  // An edited job that has not yet been moved to its new rule may have runs to come.
  update_.all_finished = connection_.number(R"(
    SELECT NOT EXISTS (SELECT FROM sched_progress AS p, LATERAL (SELECT * FROM sched_jobs WHERE id = p.id OFFSET 0) AS j
      WHERE retired IS NULL AND (finished = 0 OR p.generation <> j.generation OR hash <> timing)))") != 0;
  notify_others_ = notify_others_ || (update_.all_finished && !node_.all_finished);
  node_.all_finished = update_.all_finished;
  if (node_.leaving) return;

  const std::string sql = fmt::format(R"(
    WITH taken AS (
      UPDATE sched_letters SET taker = $1 WHERE id IN (
        SELECT id FROM sched_letters AS l WHERE taker IS NULL AND until > now() AND NOT EXISTS (
          SELECT FROM sched_jobs AS j JOIN sched_progress USING (id)
          WHERE j.key = l.key AND CASE
            WHEN for_runs THEN owner <> $1 AND owner IN (SELECT n.id FROM sched_nodes AS n WHERE NOT ended)
            ELSE retired IS NULL AND (owner <> $1 OR id = ANY('{{{}}}')) END)
        FOR UPDATE SKIP LOCKED)
      RETURNING id, content)
    SELECT * FROM taken ORDER BY id)",
                                      fmt::join(update_.revoked | std::views::transform(fmt::underlying<JobId>), ","));
  connection_.run(sql, {node_.lease},
                  [&](Row& row) { update_.commands.push_back({row.get(), unpack<runtime::Command>(row.bytes())}); });
}

/// Renews the lease, and tells the others what bears on their shares.
void NodeTransaction::publish(const Batch& batch) {
  const OwnershipCache::Totals& totals = cache_.totals();
  const bool willing = !node_.leaving && totals.runnable == totals.live;
  const bool changed = totals.owned != node_.jobs || willing != node_.willing;
  if (!update_.expired && (batch.renew || batch.leaving || changed)) {
    connection_.run(R"(
      UPDATE sched_nodes SET jobs = $2, willing = $3 = 1, leaving = $4 = 1, renewed = clock_timestamp(),
        until = clock_timestamp() + $5 * interval '1 ms'
      WHERE id = $1)",
                    {node_.lease, totals.owned, willing, node_.leaving, node_.lease_length});
    node_.jobs = totals.owned;
    node_.willing = willing;
    notify_others_ = notify_others_ || changed;
  }
  if (notify_others_) notify_nodes(connection_, node_.lease);
}

}  // namespace sched::store::postgres
