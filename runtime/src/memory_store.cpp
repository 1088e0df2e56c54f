// The store that ends with the process.
#include <map>
#include <mutex>
#include <set>
#include <tuple>
#include <utility>

#include "memory_history.hpp"
#include "sched/runtime/row_rules.hpp"

namespace sched::runtime {
namespace {

class MemoryStore final : public Store, MemoryHistory {
 public:
  explicit MemoryStore(std::uint64_t max_output) : MemoryHistory(max_output) {}

  Update commit(const Batch& batch) override {
    const std::scoped_lock lock(entries_mutex_);
    if (batch.sequence != 0 && batch.sequence == sequence_) return answer_;
    sequence_ = batch.sequence;

    Update update;
    std::set<JobId> handed;
    for (const Offer& offer : batch.offers) take(offer, handed, update);
    if (batch.whole_plan) retire_all_but(batch.offers);
    for (const Change& change : batch.changes) {
      if (!apply(change)) update.lost.push_back(change.id);
    }
    for (const RunRecord& record : batch.records) write(record.job, record);
    for (const std::string& name : batch.retired) {
      // Without a row there is no progress to come back to, and the name's records will count from 1 again.
      Entry* entry = find(name);
      entry != nullptr ? retire(*entry) : drop(name);
    }
    for (const JobId id : ownership_.settle(batch)) handed.insert(id);
    for (const JobId id : handed) {
      if (ownership_.owns(id)) update.adopted.push_back(entries_.at(id).row);
    }
    for (const Lookup& lookup : batch.lookups) {
      LookupResult& result = update.looked_up.emplace_back(LookupResult{.job = lookup.job});
      if (const Entry* entry = find(lookup.job)) result.row = entry->row;
      if (lookup.history) result.history = run_summaries(lookup.job);
      if (lookup.recent_until != 0) result.recent = recent_summaries(lookup.job, lookup.recent_until);
    }
    while (retired_.size() > kept_retired_added) drop_row(retired_.extract(retired_.begin()).mapped());
    return answer_ = std::move(update);
  }

  StoreReader& reader() override { return *this; }
  [[nodiscard]] bool durable() const override { return false; }

 private:
  struct Entry {
    JobRow row;
    std::uint64_t retirement = 0;  ///< Its latest key in `retired_`.
  };

  std::vector<JobRow> jobs() override {
    std::vector<JobRow> rows;
    const std::scoped_lock lock(entries_mutex_);
    for (const auto& [id, entry] : entries_) {
      if (!entry.row.retired) rows.push_back(entry.row);
    }
    return rows;
  }

  std::optional<JobRow> job(const std::string& name) override {
    const std::scoped_lock lock(entries_mutex_);
    const Entry* entry = find(name);
    return entry != nullptr ? std::optional(entry->row) : std::nullopt;
  }

  Entry* find(const std::string& name) {
    const auto found = entry_by_name_.find(name);
    return found == entry_by_name_.end() ? nullptr : found->second;
  }

  void take(const Offer& offer, std::set<JobId>& handed, Update& update) {
    const Definition& definition = offer.definition;
    Entry*& entry = entry_by_name_[definition.name];
    Offered result = Offered::restarted;
    if (entry != nullptr) {
      result = take_offer(entry->row, offer, update);
    } else {
      const JobId id{++last_row_};
      entry = &entries_.emplace_hint(entries_.end(), id, Entry{first_row(id, offer)})->second;
    }
    if (result == Offered::refused) return;
    retired_.erase(entry->retirement);
    if (ownership_.take(entry->row.id, result)) handed.insert(entry->row.id);
    respell(definition.name);
  }

  bool apply(const Change& change) {
    if (!ownership_.owns(change.id)) return false;
    JobRow& row = entries_.at(change.id).row;
    const auto compared = [](const Progress& each) {
      return std::tie(each.hash, each.last_due, each.used, each.records);
    };
    if (row.definition.timing->hash != change.progress.hash || compared(row.progress) != compared(change.expected)) {
      return false;
    }
    row.progress = change.progress;
    for (const RunRecord& record : change.records) write(row.definition.name, record);
    return true;
  }

  void retire(Entry& entry) {
    if (std::exchange(entry.row.retired, true)) return;
    ownership_.retire(entry.row.id);
    entry.retirement = ++retirements_;
    if (entry.row.definition.added) retired_.emplace(entry.retirement, entry.row.id);
  }

  void retire_all_but(const std::vector<Offer>& offers) {
    std::set<JobId> offered;
    for (const Offer& offer : offers) offered.insert(find(offer.definition.name)->row.id);
    for (auto& [id, entry] : entries_) {
      if (!entry.row.definition.added && !offered.contains(id)) retire(entry);
    }
  }

  void drop_row(JobId id) {
    const std::string& name = entries_.at(id).row.definition.name;
    drop(name);
    entry_by_name_.erase(name);
    entries_.erase(id);
  }

  std::mutex entries_mutex_;
  std::map<JobId, Entry> entries_;
  NameTable<Entry*> entry_by_name_;
  SoleOwnership ownership_;
  std::map<std::uint64_t, JobId> retired_;  ///< Added jobs, oldest first. A scheduler keeps no others here.
  std::uint64_t retirements_ = 0;
  std::int64_t last_row_ = 0;
  std::uint64_t sequence_ = 0;
  Update answer_;
};

}  // namespace

std::unique_ptr<Store> make_memory_store(std::uint64_t max_output) { return std::make_unique<MemoryStore>(max_output); }

}  // namespace sched::runtime
