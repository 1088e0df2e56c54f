#include "sqlite/transaction.hpp"

#include <fmt/format.h>

#include <unordered_map>
#include <utility>

#include "sched/text/names.hpp"
#include "sql/packing.hpp"

namespace sched::store::sqlite {
namespace {

class FileTransaction {
 public:
  FileTransaction(Database& database, WriterState& state) : database_(database), state_(state) {}

  Update apply(const Batch& batch) {
    const bool first = !std::exchange(state_.took_over, true);
    if (first) take_over();
    update_.adopted.reserve(batch.offers.size());
    for (const Offer& offer : batch.offers) take(offer);
    save_timings(database_, std::exchange(unsaved_timings_, {}));
    const Instant retired_at = batch.retired_at == Instant{} ? now_ : batch.retired_at;
    if (batch.whole_plan) retire_the_rest(retired_at);
    if (state_.adopted_up_to && (first || batch.renew)) adopt_added_jobs();
    update_.more = state_.adopted_up_to.has_value();
    for (const Change& change : batch.changes) apply(change);
    for (const RunRecord& record : batch.records) write(record);
    write_history(database_, writes_);
    for (const std::string& name : batch.retired) retire(id_of(database_, name), retired_at);
    for (const JobId id : state_.ownership.settle(batch)) {
      update_.adopted.push_back(std::move(reader_.select("id = $1", {id}).at(0)));
    }
    if (first || batch.whole_plan || batch.renew) {
      update_.unsettled = reader_.select("retired IS NOT NULL AND last_due < retired");
    }
    std::erase_if(update_.adopted, [&](const JobRow& row) { return !state_.ownership.owns(row.id); });
    report_interrupted();
    update_.looked_up = look_up_jobs(database_, batch.lookups);
    if (state_.pruner.due()) state_.pruner.drop(database_, state_.pruner.old_rows(database_, now_));
    return std::move(update_);
  }

 private:
  /// Whatever is running now was begun by a scheduler that is gone.
  void take_over() {
    state_.last_id = database_.number("SELECT max(id) FROM sched_jobs");
    state_.interrupted = interrupt_runs(database_, "ORDER BY r.due");
  }

  void report_interrupted() {
    const auto is_owned = [this](const RunRecord& record) { return state_.ownership.owns(record.job_id); };
    std::ranges::copy_if(state_.interrupted, std::back_inserter(update_.interrupted), is_owned);
    std::erase_if(state_.interrupted, is_owned);
  }

  /// With no id if there is none. Its timing is read only if it is not the one that is offered.
  JobRow row_for(const std::string& key, const std::shared_ptr<const Timing>& offered) {
    static const std::string sql =
        fmt::format("SELECT {}, timing FROM sched_rows WHERE key = $1", columns_before_timing);
    JobRow job;
    database_.run(sql, {key}, [&](Row& row) {
      job = read_but_for_timing(row);
      if (row.get<std::uint64_t>() == offered->hash) job.definition.timing = offered;
    });
    if (job.id == JobId{} || job.definition.timing) return job;
    if (state_.ownership.owns(job.id)) save_timings(database_, std::exchange(unsaved_timings_, {}));
    return std::move(reader_.select("id = $1", {job.id}).at(0));
  }

  void take(const Offer& offer) {
    const Definition& definition = offer.definition;
    const std::string key = lower_case(definition.name);
    JobRow job = row_for(key, definition.timing);
    const bool fresh = job.id == JobId{};
    if (fresh) job = runtime::first_row(JobId{++state_.last_id}, offer);
    const Offered offered = fresh ? Offered::restarted : take_offer(job, offer, update_);
    if (offered == Offered::refused) return;
    if (offered != Offered::unchanged) {
      // Not REPLACE, which first copies each page that it changes.
      if (!fresh) database_.run("DELETE FROM sched_jobs WHERE id = $1", {job.id});
      insert(key, job);
    }
    offered_.push_back(job.id);
    if (JobRow* earlier = state_.ownership.owns(job.id) ? adopted(job.id) : nullptr) {
      *earlier = std::move(job);
    } else if (state_.ownership.take(job.id, offered)) {
      update_.adopted.push_back(std::move(job));
    }
  }

  void insert(const std::string& key, const JobRow& job) {
    const Definition& definition = job.definition;
    const Timing& timing = *definition.timing;
    const Progress& progress = job.progress;
    database_.run(
        "INSERT INTO sched_jobs VALUES ($1, $2, $3, $4, $5, $6, NULL, $7, $8, $9, $10, $11, $12, $13, $14, $15)",
        {job.id, key, definition.name, timing.hash, blob(definition.added.bytes()), definition.since, progress.hash,
         progress.start, progress.last_due, blob(pack(progress.used)), progress.records, progress.paused,
         progress.finished, blob(pack(progress)), blob(pack(job.epochs))});
    unsaved_timings_.push_back(&timing);
    state_.pruner.count(1);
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
    constexpr std::size_t page = 2000;
    std::vector<JobRow> rows = reader_.select("id > $1 AND length(added) > 0 AND retired IS NULL ORDER BY id LIMIT $2",
                                              {*state_.adopted_up_to, page});
    state_.adopted_up_to = rows.size() == page ? std::optional{rows.back().id} : std::nullopt;
    update_.adopted.reserve(update_.adopted.size() + rows.size());
    for (JobRow& job : rows) {
      if (state_.ownership.take(job.id)) update_.adopted.push_back(std::move(job));
    }
  }

  void retire_the_rest(Instant at) {
    std::ranges::sort(offered_);
    const std::string_view planned = "SELECT id FROM sched_jobs WHERE length(added) = 0 AND retired IS NULL";
    for (const JobId id : database_.list(planned, {}, &Row::get<JobId>)) {
      if (!std::ranges::binary_search(offered_, id)) retire(id, at);
    }
  }

  void retire(JobId id, Instant at) {
    database_.run("UPDATE sched_jobs SET retired = $2 WHERE id = $1 AND retired IS NULL", {id, at});
    state_.ownership.retire(id);
    state_.pruner.count(1);
  }

  void apply(const Change& change) {
    const Progress& progress = change.progress;
    const Progress& expected = change.expected;
    const bool allowed = change.settles || state_.ownership.owns(change.id);
    if (allowed) {
      database_.run(R"(
        UPDATE sched_jobs SET hash = $2, start = $3, last_due = $4, used = $5, records = $6, paused = $7, finished = $8, rest = $9
        WHERE id = $1 AND timing = $2 AND hash = $10 AND last_due = $11 AND used = $12 AND records = $13
          AND (retired IS NOT NULL) = $14)",
                    {change.id, progress.hash, progress.start, progress.last_due, blob(pack(progress.used)),
                     progress.records, progress.paused, progress.finished, blob(pack(progress)), expected.hash,
                     expected.last_due, blob(pack(expected.used)), expected.records, change.settles});
    }
    if (!allowed || !database_.changed()) {
      update_.lost.push_back(change.id);
      return;
    }
    if (JobRow* row = adopted(change.id)) row->progress = progress;
    for (const RunRecord& record : change.records) writes_.push_back({change.id, &record});
  }

  /// The row of a run that outlasts its job may be gone.
  void write(const RunRecord& record) {
    const JobId id = record.job_id == JobId{} ? id_of(database_, record.job) : record.job_id;
    if (state_.ownership.owns(id) || database_.number("SELECT 1 FROM sched_jobs WHERE id = $1", {id}) != 0) {
      writes_.push_back({id, &record});
    }
  }

  Database& database_;
  WriterState& state_;
  const Instant now_ = std::chrono::floor<Duration>(std::chrono::system_clock::now());
  Update update_;
  RowReader reader_{database_};
  std::unordered_map<JobId, std::size_t> places_;  ///< In `update_.adopted`.
  std::vector<const Timing*> unsaved_timings_;
  std::vector<RecordWrite> writes_;
  std::vector<JobId> offered_;
};

}  // namespace

Update apply_batch(Database& database, WriterState& state, const Batch& batch) {
  return FileTransaction(database, state).apply(batch);
}

}  // namespace sched::store::sqlite
