#include "sqlite/transaction.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "sched/text/names.hpp"
#include "sql/packing.hpp"

namespace sched::store::sqlite {
namespace {

class Transaction {
 public:
  Transaction(Database& database, Memory& memory) : database_(database), memory_(memory) {}

  Update apply(const Batch& batch) {
    const bool first = !memory_.interrupted;
    if (first) take_over();
    update_.adopted.reserve(batch.offers.size());
    for (const Offer& offer : batch.offers) take(offer);
    save_timings();
    if (batch.whole_plan) retire_the_rest();
    if (first) adopt_added_jobs();
    for (const Change& change : batch.changes) apply(change);
    for (const RunRecord& record : batch.records) write(record);
    for (const std::string& name : batch.retired) retire(id_of(database_, name));
    for (const JobId id : memory_.ownership.settle(batch)) {
      database_.run("SELECT * FROM sched_rows WHERE id = $1", {id},
                    [&](Row& row) { update_.adopted.push_back(reader_.read(row)); });
    }
    std::erase_if(update_.adopted, [&](const JobRow& row) { return !memory_.ownership.owns(row.id); });
    report_interrupted();
    if (memory_.tidying.due()) tidy();
    return std::move(update_);
  }

 private:
  /// Whatever is running now was begun by a scheduler that is gone.
  void take_over() {
    memory_.last_id = database_.number("SELECT max(id) FROM sched_jobs");
    auto interrupted = std::make_shared<std::multimap<JobId, RunRecord>>();
    for (RunRecord& record : select_records(database_, "r.outcome = 0 ORDER BY r.due", {}, true)) {
      interrupt(record);
      write(record.job_id, record);
      interrupted->emplace(record.job_id, record);
    }
    memory_.interrupted = std::move(interrupted);
  }

  void report_interrupted() {
    for (const JobRow& row : update_.adopted) {
      auto [at, end] = memory_.interrupted->equal_range(row.id);
      if (at == end || !memory_.reported.insert(row.id).second) continue;
      for (; at != end; ++at) update_.interrupted.push_back(at->second);
    }
  }

  /// With no id if there is none. An offer replaces the timing, so of another than its own only the hash is read.
  JobRow row_for(const std::string& key, const std::shared_ptr<const Timing>& offered) {
    JobRow job;
    database_.run(R"(
      SELECT id, NULL, name, added, since, retired, hash, start, last_due, used, records, paused, finished, owner, timing
      FROM sched_rows WHERE key = $1)",
                  {key}, [&](Row& row) {
                    job = read_but_for_timing(row);
                    const auto hash = row.get<std::uint64_t>();
                    job.definition.timing =
                        hash == offered->hash ? offered : std::make_shared<Timing>(Timing{.hash = hash});
                  });
    return job;
  }

  void take(const Offer& offer) {
    const Definition& definition = offer.definition;
    const std::string key = lower_case(definition.name);
    JobRow job = row_for(key, definition.timing);
    const bool fresh = job.id == JobId{};
    if (fresh) job = {JobId{++memory_.last_id}, definition, runtime::first_progress(definition)};
    const Offered offered = fresh ? Offered::restarted : take_offer(job, offer, update_);
    if (offered == Offered::refused) return;
    if (offered != Offered::unchanged) {
      // Not REPLACE, which first copies each page that it changes.
      if (!fresh) database_.run("DELETE FROM sched_jobs WHERE id = $1", {job.id});
      insert(key, job);
    }
    offered_.push_back(job.id);
    if (JobRow* earlier = memory_.ownership.owns(job.id) ? adopted(job.id) : nullptr) {
      *earlier = std::move(job);
    } else if (memory_.ownership.take(job.id, offered)) {
      update_.adopted.push_back(std::move(job));
    }
  }

  void insert(const std::string& key, const JobRow& job) {
    const Definition& definition = job.definition;
    const Timing& timing = *definition.timing;
    const Progress& progress = job.progress;
    database_.run("INSERT INTO sched_jobs VALUES ($1, $2, $3, $4, $5, $6, NULL, $7, $8, $9, $10, $11, $12, $13)",
                  {job.id, key, definition.name, timing.hash, blob(pack_added(definition)), definition.since,
                   progress.hash, progress.start, progress.last_due, blob(pack(progress.used)), progress.records,
                   progress.paused, progress.finished});
    unsaved_timings_.emplace_back(static_cast<std::int64_t>(timing.hash), &timing);
    memory_.tidying.count(1);
  }

  /// In the table's order. In any other, a large plan would write each of its pages many times.
  void save_timings() {
    std::ranges::sort(unsaved_timings_);
    unsaved_timings_.erase(std::ranges::unique(unsaved_timings_).begin(), unsaved_timings_.end());
    for (const auto& [hash, timing] : std::exchange(unsaved_timings_, {})) {
      const auto& [rules, zone, sets] = timing->schedule;
      database_.run("INSERT OR IGNORE INTO sched_timings VALUES ($1, $2, $3, $4, $5)",
                    {hash, rules, zone, sets, timing->jitter.count()});
    }
  }

  /// Rows are indexed only once one is looked for, which a first load never does.
  JobRow* adopted(JobId id) {
    for (std::size_t place = places_.size(); place < update_.adopted.size(); ++place) {
      places_.emplace(update_.adopted[place].id, place);
    }
    const auto found = places_.find(id);
    return found == places_.end() ? nullptr : &update_.adopted[found->second];
  }

  void adopt_added_jobs() {
    database_.run("SELECT * FROM sched_rows WHERE length(added) > 0 AND retired IS NULL", {}, [&](Row& row) {
      JobRow job = reader_.read(row);
      if (memory_.ownership.take(job.id)) update_.adopted.push_back(std::move(job));
    });
  }

  void retire_the_rest() {
    std::ranges::sort(offered_);
    std::vector<JobId> rest;
    database_.run("SELECT id FROM sched_jobs WHERE length(added) = 0 AND retired IS NULL", {}, [&](Row& row) {
      if (const auto id = row.get<JobId>(); !std::ranges::binary_search(offered_, id)) rest.push_back(id);
    });
    for (const JobId id : rest) retire(id);
  }

  void retire(JobId id) {
    database_.run("UPDATE sched_jobs SET retired = $2 WHERE id = $1 AND retired IS NULL", {id, now_});
    memory_.ownership.retire(id);
    memory_.tidying.count(1);
  }

  void apply(const Change& change) {
    const Progress& progress = change.progress;
    const Progress& expected = change.expected;
    const bool owned = memory_.ownership.owns(change.id);
    if (owned) {
      database_.run(
          R"(UPDATE sched_jobs
        SET hash = $2, start = $3, last_due = $4, used = $5, records = $6, paused = $7, finished = $8
        WHERE id = $1 AND timing = $2 AND hash = $9 AND last_due = $10 AND used = $11)",
          {change.id, progress.hash, progress.start, progress.last_due, blob(pack(progress.used)), progress.records,
           progress.paused, progress.finished, expected.hash, expected.last_due, blob(pack(expected.used))});
    }
    if (!owned || !database_.changed()) {
      update_.lost.push_back(change.id);
      return;
    }
    if (JobRow* row = adopted(change.id)) row->progress = progress;
    for (const RunRecord& record : change.records) write(change.id, record);
  }

  /// The row of a run that outlasts its job may be gone.
  void write(const RunRecord& record) {
    const JobId id = record.job_id == JobId{} ? id_of(database_, record.job) : record.job_id;
    if (memory_.ownership.owns(id) || database_.number("SELECT 1 FROM sched_jobs WHERE id = $1", {id}) != 0) {
      write(id, record);
    }
  }

  void write(JobId id, const RunRecord& record) {
    static const std::string run = fmt::format(
        "INSERT INTO sched_runs VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15) {} "
        "WHERE excluded.number >= number",
        replace_run);
    static const std::string summary =
        fmt::format("INSERT INTO sched_standings AS old VALUES ($1, $2, $3, $4) {}", merge_standing);
    with_columns(id, record, {}, [&](Values columns) { database_.run(run, columns); });
    runtime::Standing standing;
    standing.note(record);
    if (standing.last != 0) database_.run(summary, {id, standing.last, standing.last_run, standing.last_success});
  }

  void tidy() {
    for (const auto& [id, slots] : memory_.tidying.old_rows(database_, now_)) {
      for (std::uint64_t slot = 0; slot < slots; ++slot) {
        database_.run("DELETE FROM sched_runs WHERE id = $1", {run_slot(id, slot)});
      }
      database_.run("DELETE FROM sched_standings WHERE job = $1", {id});
      database_.run("DELETE FROM sched_jobs WHERE id = $1", {id});
    }
    memory_.tidying.drop_timings(database_);
  }

  Database& database_;
  Memory& memory_;
  const Instant now_ = std::chrono::floor<Duration>(std::chrono::system_clock::now());
  Update update_;
  RowReader reader_;
  std::unordered_map<JobId, std::size_t> places_;                        ///< In `update_.adopted`.
  std::vector<std::pair<std::int64_t, const Timing*>> unsaved_timings_;  ///< Each with its hash, as SQLite sorts it.
  std::vector<JobId> offered_;
};

}  // namespace

Update apply_batch(Database& database, Memory& memory, const Batch& batch) {
  return Transaction(database, memory).apply(batch);
}

}  // namespace sched::store::sqlite
