#include "memory_history.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <unordered_map>

#include "sched/runtime/history_rules.hpp"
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

RunRecord copy(const RunRecord& record, bool details) {
  if (details) return record;
  const RunResult& result = record.result;
  return {record.job_id,   record.job,
          record.number,   record.due,
          record.last_due, record.count,
          record.cause,    record.started,
          record.ended,    {result.outcome, result.exit, result.attempt, result.detail}};
}

}  // namespace

struct MemoryHistory::State {
  struct Entry {
    JobId id{};
    std::string name;
    KeptHistory history;
  };
  struct NameHash {
    std::size_t operator()(std::string_view name) const { return hash_name(name); }
  };
  struct SameName {
    bool operator()(std::string_view a, std::string_view b) const { return a == b || same_name(a, b); }
  };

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

  std::mutex mutex_;
  std::map<JobId, Entry> entries_;
  std::unordered_map<std::string_view, Entry*, NameHash, SameName> by_name_;
  std::int64_t last_id_ = 0;
  std::size_t bytes_ = 0;
  JobId last_giver_{};
};

MemoryHistory::MemoryHistory() : state_(std::make_unique<State>()) {}
MemoryHistory::~MemoryHistory() = default;

void MemoryHistory::write(const std::string& job, const RunRecord& record) {
  const std::scoped_lock lock(state_->mutex_);
  state_->write(state_->enter(job), record);
}

void MemoryHistory::respell(const std::string& job) {
  const std::scoped_lock lock(state_->mutex_);
  State::Entry* entry = state_->find(job);
  if (entry == nullptr || entry->name == job) return;
  state_->by_name_.erase(entry->name);
  entry->name = job;
  state_->by_name_.emplace(entry->name, entry);
}

void MemoryHistory::drop(const std::string& job) {
  const std::scoped_lock lock(state_->mutex_);
  const State::Entry* entry = state_->find(job);
  if (entry == nullptr) return;
  state_->bytes_ -= entry->history.bytes();
  state_->by_name_.erase(entry->name);
  state_->entries_.erase(JobId{entry->id});
}

std::vector<RunRecord> MemoryHistory::records(const HistoryQuery& query) {
  std::vector<RunRecord> found;
  if (query.most == 0) return found;
  Instant oldest_wanted = Instant::min();
  state_->visit(query.job, [&](const State::Entry& entry) {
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

std::vector<JobSummary> MemoryHistory::summaries() {
  std::vector<JobSummary> found;
  state_->visit({}, [&](const State::Entry& entry) {
    if (entry.history.written()) found.push_back(entry.history.summary(entry.name));
  });
  return found;
}

std::vector<Tally> MemoryHistory::tally(const std::vector<Instant>& bounds, const std::optional<std::string>& job) {
  Tallies tallies(bounds);
  state_->visit(job, [&](const State::Entry& entry) {
    for (const auto& record : entry.history.records()) tallies.note(*record);
  });
  return tallies.list();
}

}  // namespace sched::runtime
