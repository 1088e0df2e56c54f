// The store that ends with the process.
#include <algorithm>
#include <list>
#include <map>
#include <mutex>
#include <set>
#include <unordered_map>
#include <utility>

#include "sched/runtime/row_rules.hpp"
#include "sched/text/names.hpp"

namespace sched::runtime {
namespace {

constexpr std::size_t history_budget = std::size_t{64} << 20;

/// The memory that a record takes, with the allocator's share.
std::size_t weight(const RunRecord& record) {
  const RunResult& result = record.result;
  std::size_t bytes = sizeof record + 48 + record.job.size() + result.detail.size() + result.output.size();
  for (const StepRecord& step : result.steps) bytes += sizeof step + step.step.size() + step.detail.size();
  return bytes;
}

/// One job's records, by number, and their summary, which outlasts them.
class KeptHistory {
 public:
  using Records = std::vector<std::unique_ptr<RunRecord>>;

  [[nodiscard]] const Records& records() const { return records_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] bool written() const { return latest_ != 0; }
  [[nodiscard]] JobSummary summary(const std::string& name) const { return standing_.summary(name, running_ != 0); }

  void write(const RunRecord& record) {
    standing_.note(record);
    latest_ = std::max(latest_, record.number);
    if (record.number + kept_runs <= latest_) return;
    // Nearly always at the end.
    auto at = records_.end();
    while (at != records_.begin() && at[-1]->number >= record.number) --at;
    if (at != records_.end() && (*at)->number == record.number) {
      forget(**at);
      **at = record;
    } else {
      records_.insert(at, std::make_unique<RunRecord>(record));
    }
    bytes_ += weight(record);
    running_ += record.result.outcome == Outcome::running ? 1 : 0;
    while (records_.front()->number + kept_runs <= latest_) drop_oldest();
  }

  void drop_oldest() {
    forget(*records_.front());
    records_.erase(records_.begin());
    if (records_.size() * 4 < records_.capacity()) records_.shrink_to_fit();
  }

 private:
  void forget(const RunRecord& record) {
    bytes_ -= weight(record);
    running_ -= record.result.outcome == Outcome::running ? 1 : 0;
  }

  Records records_;
  std::size_t bytes_ = 0;
  std::uint64_t latest_ = 0;
  Standing standing_;
  std::uint32_t running_ = 0;
};

class MemoryStore final : public Store, StoreReader {
 public:
  Update commit(const Batch& batch) override {
    const std::scoped_lock lock(mutex_);
    if (batch.sequence != 0 && batch.sequence == sequence_) return answer_;
    sequence_ = batch.sequence;

    Update update;
    std::set<JobId> handed;
    for (const Offer& offer : batch.offers) take(offer, handed, update);
    if (batch.whole_plan) retire_all_but(batch.offers);
    for (const Change& change : batch.changes) {
      if (!apply(change)) update.lost.push_back(change.id);
    }
    for (const RunRecord& record : batch.records) write(enter(record.job), record);
    for (const std::string& name : batch.retired) {
      // Without a row there is no progress to come back to, and the name's records will count from 1 again.
      if (Entry* entry = find(name)) entry->row ? retire(*entry) : drop(*entry);
    }
    for (const JobId id : ownership_.settle(batch)) handed.insert(id);
    for (const JobId id : handed) {
      if (ownership_.owns(id)) update.adopted.push_back(*entries_.at(id).row);
    }
    drop_old_rows();
    return answer_ = std::move(update);
  }

  StoreReader& reader() override { return *this; }
  [[nodiscard]] bool durable() const override { return false; }

 private:
  struct Entry;
  using Retirements = std::list<std::pair<Entry*, std::chrono::steady_clock::time_point>>;

  /// A job with history, a row, or both.
  struct Entry {
    JobId id{};
    std::string name;
    std::unique_ptr<JobRow> row;
    KeptHistory history;
    Retirements::iterator retirement;  ///< While the row is retired.
  };

  std::vector<JobRow> jobs() override {
    std::vector<JobRow> rows;
    visit({}, [&](const Entry& entry) {
      if (entry.row && !entry.row->retired) rows.push_back(*entry.row);
    });
    return rows;
  }

  std::optional<JobRow> job(const std::string& name) override {
    const std::scoped_lock lock(mutex_);
    const Entry* entry = find(name);
    return entry != nullptr && entry->row ? std::optional(*entry->row) : std::nullopt;
  }

  std::vector<RunRecord> history(const HistoryQuery& query) override {
    std::vector<RunRecord> found;
    if (query.most == 0) return found;
    Instant oldest_wanted = Instant::min();
    visit(query.job, [&](const Entry& entry) {
      const KeptHistory::Records& records = entry.history.records();
      for (auto at = records.rbegin(); at != records.rend() && (!query.job || found.size() < query.most); ++at) {
        const RunRecord& record = **at;
        if (record.due < oldest_wanted || record.number != query.number.value_or(record.number) ||
            record.last_due < query.from.value_or(record.last_due) || record.due > query.until.value_or(record.due)) {
          continue;
        }
        found.emplace_back(copy(record, query.details)).job = entry.name;
        if (found.size() / 2 > query.most) {
          keep_newest(found, query);
          oldest_wanted = found.front().due;
        }
      }
    });
    keep_newest(found, query);
    return found;
  }

  std::vector<JobSummary> summaries() override {
    std::vector<JobSummary> found;
    visit({}, [&](const Entry& entry) {
      if (entry.history.written()) found.push_back(entry.history.summary(entry.name));
    });
    return found;
  }

  std::vector<Tally> tally(const std::vector<Instant>& bounds, const std::optional<std::string>& job) override {
    Tallies tallies(bounds);
    visit(job, [&](const Entry& entry) {
      for (const auto& record : entry.history.records()) tallies.note(*record);
    });
    return tallies.list();
  }

  static RunRecord copy(const RunRecord& record, bool details) {
    if (details) return record;
    const RunResult& result = record.result;
    return {record.job_id,   record.job,
            record.number,   record.due,
            record.last_due, record.count,
            record.cause,    record.started,
            record.ended,    {result.outcome, result.exit, result.attempt, result.detail}};
  }

  /// One job or all. The lock is held for a job at a time, so that a commit never waits long.
  template <class Visitor>
  void visit(const std::optional<std::string>& job, const Visitor& visitor) {
    if (job) {
      const std::scoped_lock lock(mutex_);
      if (const Entry* entry = find(*job)) visitor(*entry);
      return;
    }
    for (JobId seen{};;) {
      const std::scoped_lock lock(mutex_);
      const auto next = entries_.upper_bound(seen);
      if (next == entries_.end()) return;
      seen = next->first;
      visitor(next->second);
    }
  }

  Entry* find(std::string_view name) {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? nullptr : found->second;
  }

  Entry& enter(const std::string& name) {
    if (Entry* entry = find(name)) return *entry;
    const JobId id{++last_id_};
    Entry& entry = entries_.emplace_hint(entries_.end(), id, Entry{id, name})->second;
    by_name_.emplace(entry.name, &entry);
    return entry;
  }

  void take(const Offer& offer, std::set<JobId>& handed, Update& update) {
    const Definition& definition = offer.definition;
    Entry& entry = enter(definition.name);
    Offered result = Offered::restarted;
    if (entry.row) {
      if (entry.row->retired) retirements(entry).erase(entry.retirement);
      result = take_offer(*entry.row, offer, update);
    } else {
      entry.row = std::make_unique<JobRow>(JobRow{entry.id, definition, first_progress(definition)});
    }
    if (result == Offered::refused) return;
    if (ownership_.take(entry.id, result)) handed.insert(entry.id);
    if (entry.name != definition.name) {
      by_name_.erase(entry.name);
      entry.name = definition.name;
      by_name_.emplace(entry.name, &entry);
    }
  }

  bool apply(const Change& change) {
    if (!ownership_.owns(change.id)) return false;
    Entry& entry = entries_.at(change.id);
    JobRow* row = entry.row.get();
    const Progress& held = row->progress;
    if (row->definition.timing->hash != change.progress.hash || held.hash != change.expected.hash ||
        held.last_due != change.expected.last_due || held.used != change.expected.used) {
      return false;
    }
    row->progress = change.progress;
    for (const RunRecord& record : change.records) write(entry, record);
    return true;
  }

  /// Over the budget, the jobs that hold more than an even share give up their oldest records: first the writer.
  void write(Entry& entry, const RunRecord& record) {
    bytes_ -= entry.history.bytes();
    entry.history.write(record);
    bytes_ += entry.history.bytes();
    for (KeptHistory* giver = &entry.history; bytes_ > history_budget;) {
      if (giver->bytes() > history_budget / entries_.size() &&
          (giver != &entry.history || giver->records().size() > 1)) {
        bytes_ -= giver->bytes();
        giver->drop_oldest();
        bytes_ += giver->bytes();
        continue;
      }
      auto next = entries_.upper_bound(last_giver_);
      if (next == entries_.end()) next = entries_.begin();
      last_giver_ = next->first;
      if (&next->second == &entry) break;
      giver = &next->second.history;
    }
  }

  Retirements& retirements(const Entry& entry) { return entry.row->definition.added ? added_ : planned_; }

  void retire(Entry& entry) {
    if (std::exchange(entry.row->retired, true)) return;
    ownership_.retire(entry.id);
    Retirements& list = retirements(entry);
    entry.retirement = list.emplace(list.end(), &entry, std::chrono::steady_clock::now());
  }

  void retire_all_but(const std::vector<Offer>& offers) {
    std::set<JobId> offered;
    for (const Offer& offer : offers) offered.insert(find(offer.definition.name)->id);
    for (auto& [id, entry] : entries_) {
      if (entry.row && !entry.row->definition.added && !offered.contains(id)) retire(entry);
    }
  }

  void drop(const Entry& entry) {
    bytes_ -= entry.history.bytes();
    by_name_.erase(entry.name);
    entries_.erase(JobId{entry.id});
  }

  void drop_old_rows() {
    const auto drop_first = [this](Retirements& list) {
      drop(*list.front().first);
      list.pop_front();
    };
    while (added_.size() > kept_retired_added) drop_first(added_);
    while (!planned_.empty() && planned_.front().second + kept_retired_planned < std::chrono::steady_clock::now()) {
      drop_first(planned_);
    }
  }

  struct NameHash {
    std::size_t operator()(std::string_view name) const { return hash_name(name); }
  };
  struct SameName {
    bool operator()(std::string_view a, std::string_view b) const { return a == b || same_name(a, b); }
  };

  std::mutex mutex_;
  std::map<JobId, Entry> entries_;
  std::unordered_map<std::string_view, Entry*, NameHash, SameName> by_name_;
  SoleOwnership ownership_;
  Retirements added_;
  Retirements planned_;
  std::int64_t last_id_ = 0;
  std::size_t bytes_ = 0;
  JobId last_giver_{};
  std::uint64_t sequence_ = 0;
  Update answer_;
};

}  // namespace

std::unique_ptr<Store> make_memory_store() { return std::make_unique<MemoryStore>(); }

}  // namespace sched::runtime
