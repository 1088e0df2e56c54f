#include "memory_history.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "sched/runtime/history_rules.hpp"

namespace sched::runtime {
namespace {

constexpr std::size_t history_budget = std::size_t{64} << 20;

/// The memory that a record takes, with the allocator's share.
std::size_t weight(const RunRecord& record) {
  const RunResult& result = record.result;
  std::size_t bytes = sizeof record + 48 + record.job.size() + result.detail.size() + result.output.size();
  for (const StepRecord& step : result.steps) bytes += sizeof step + step.step.size() + step.detail.size();
  for (const ast::Params* params : {&record.params, &result.results}) {
    for (const ast::Param& param : *params) bytes += sizeof param + param.name.size() + param.value.text.size();
  }
  return bytes + (record.by_quarter.series.size() * sizeof(QuarterCounts::Repeat));
}

bool is_running(const RunRecord& record) { return record.result.outcome == Outcome::running; }

/// One job's latest records, its earlier failures, and the counts of all its earlier records.
class JobHistory {
 public:
  using Records = std::vector<std::unique_ptr<RunRecord>>;

  /// By number.
  [[nodiscard]] const Records& records() const { return records_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] JobSummary summary(const std::string& name) const { return outcomes_.summary(name, running_ != 0); }

  void tally(SpanCounter& counter) const {
    for (std::size_t index = 0; index < records_.size(); ++index) {
      if (index >= apart_ || is_running(*records_[index])) counter.add(*records_[index]);
    }
    for (const auto& [outcome, counts] : counts_) counter.add(outcome, counts);
  }

  void write(const RunRecord& record) {
    outcomes_.note(record);
    latest_ = std::max(latest_, record.number);
    // Nearly always at the end.
    std::size_t at = records_.size();
    while (at > 0 && records_[at - 1]->number >= record.number) --at;
    const bool known = at < records_.size() && records_[at]->number == record.number;
    const bool older = at < apart_ || record.number + kept_runs <= latest_;
    if (older && !(known && is_running(*records_[at]))) return;
    if (known) erase(at);
    records_.insert(records_.begin() + static_cast<std::ptrdiff_t>(at), std::make_unique<RunRecord>(record));
    bytes_ += weight(record);
    running_ += is_running(record) ? 1 : 0;
    if (older) set_apart(at);
    while (apart_ < records_.size() && records_[apart_]->number + kept_runs <= latest_) set_apart(apart_);
  }

  /// `record` is one of `records`.
  void drop_output(RunRecord& record) {
    bytes_ -= record.result.output.size();
    std::string{}.swap(record.result.output);
  }

  /// Gives up a record: the latest ones go before the earlier failures. False if there is none to give.
  bool shrink(bool keep_last) {
    if (records_.size() <= (keep_last ? 1U : 0U)) return false;
    apart_ + (keep_last ? 1 : 0) < records_.size() ? set_apart(apart_) : erase(0);
    return true;
  }

 private:
  /// Takes a record out of the latest ones.
  void set_apart(std::size_t at) {
    ++apart_;
    const RunRecord& record = *records_[at];
    if (!is_running(record)) count(record);
    if (!is_kept_apart(record.result.outcome)) return erase(at);
    std::size_t failures = 0;
    for (std::size_t index = apart_; index-- > 0;) {
      if (!is_running(*records_[index]) && ++failures > kept_failures) erase(index);
    }
  }

  void count(const RunRecord& record) {
    QuarterCounts& counts = counts_[record.result.outcome];
    for_each_count(record,
                   [&](Instant at, std::uint64_t count) { counts.add(std::chrono::floor<QuarterHours>(at), count); });
    const auto is_kept = [&](const auto& series) { return series.last() >= record.last_due - kept_counts; };
    counts.series.erase(counts.series.begin(), std::ranges::find_if(counts.series, is_kept));
  }

  void erase(std::size_t at) {
    bytes_ -= weight(*records_[at]);
    running_ -= is_running(*records_[at]) ? 1 : 0;
    apart_ -= at < apart_ ? 1 : 0;
    records_.erase(records_.begin() + static_cast<std::ptrdiff_t>(at));
    if (records_.size() * 4 < records_.capacity()) records_.shrink_to_fit();
  }

  Records records_;
  std::uint32_t apart_ = 0;  ///< The first so many records are no longer among the latest.
  std::uint32_t running_ = 0;
  std::size_t bytes_ = 0;
  std::uint64_t latest_ = 0;
  LatestOutcomes outcomes_;
  std::map<Outcome, QuarterCounts> counts_;
};

RunRecord without_details(const RunRecord& record) {
  const RunResult& result = record.result;
  RunRecord brief{record.job_id, {}, record.number, record.due, record.last_due, record.count, record.cause};
  brief.started = record.started;
  brief.ended = record.ended;
  brief.result = {result.outcome, result.exit, result.attempt, result.detail};
  brief.by_quarter = record.by_quarter;
  brief.rule = record.rule;
  brief.params = record.params;
  brief.origin = record.origin;
  return brief;
}

}  // namespace

struct MemoryHistory::State {
  struct NamedHistory {
    std::int64_t id = 0;
    std::string name;
    JobHistory history;
  };

  /// One job or all. The lock is held for a job at a time, so that a commit never waits long.
  template <class Visitor>
  void visit(const std::optional<std::string>& job, const Visitor& visitor) {
    if (job) {
      const std::scoped_lock lock(mutex);
      if (NamedHistory* entry = find(*job)) visitor(*entry);
      return;
    }
    for (std::int64_t seen = 0;;) {
      const std::scoped_lock lock(mutex);
      const auto next = entries.upper_bound(seen);
      if (next == entries.end()) return;
      seen = next->first;
      visitor(next->second);
    }
  }

  NamedHistory* find(const std::string& name) {
    const auto found = by_name.find(name);
    return found == by_name.end() ? nullptr : found->second;
  }

  NamedHistory& enter(const std::string& name) {
    if (NamedHistory* entry = find(name)) return *entry;
    ++last_id;
    NamedHistory& entry = entries.emplace_hint(entries.end(), last_id, NamedHistory{last_id, name})->second;
    by_name.emplace(entry.name, &entry);
    return entry;
  }

  /// Over the budget, the jobs that hold more than an even share give up their oldest records: first the writer.
  void write(NamedHistory& entry, const RunRecord& record) {
    bytes -= entry.history.bytes();
    entry.history.write(record);
    bytes += entry.history.bytes();
    for (JobHistory* giver = &entry.history; bytes > history_budget;) {
      if (const std::size_t before = giver->bytes();
          before > history_budget / entries.size() && giver->shrink(giver == &entry.history)) {
        bytes -= before - giver->bytes();
        continue;
      }
      auto next = entries.upper_bound(last_giver);
      if (next == entries.end()) next = entries.begin();
      last_giver = next->first;
      if (&next->second == &entry) break;
      giver = &next->second.history;
    }
  }

  /// Measures the output, and cuts it down if it is near its cap.
  void trim_output() {
    std::vector<std::pair<RunRecord*, JobHistory*>> held;
    output_bound = 0;
    for (auto& [id, entry] : entries) {
      for (const auto& record : entry.history.records()) {
        output_bound += record->result.output.size();
        if (!record->result.output.empty()) held.emplace_back(record.get(), &entry.history);
      }
    }
    std::ranges::sort(held, {}, [](const auto& each) {
      return std::pair{output_rank(each.first->result.outcome), each.first->started};
    });
    for (const auto& [record, history] : held) {
      if (output_bound <= trimmed_output(max_output)) break;
      output_bound -= record->result.output.size();
      bytes -= record->result.output.size();
      history->drop_output(*record);
    }
  }

  std::mutex mutex;
  std::map<std::int64_t, NamedHistory> entries;
  NameTable<NamedHistory*> by_name;
  std::int64_t last_id = 0;
  std::size_t bytes = 0;
  std::int64_t last_giver = 0;
  std::uint64_t max_output = 0;
  std::uint64_t output_bound = 0;  ///< No more output than this is held.
};

MemoryHistory::MemoryHistory(std::uint64_t max_output) : state_(std::make_unique<State>()) {
  state_->max_output = max_output;
}
MemoryHistory::~MemoryHistory() = default;

void MemoryHistory::write(const std::string& job, const RunRecord& record) {
  const std::scoped_lock lock(state_->mutex);
  state_->write(state_->enter(job), record);
  state_->output_bound += record.result.output.size();
  if (std::min<std::uint64_t>(state_->output_bound, state_->bytes) > state_->max_output) state_->trim_output();
}

void MemoryHistory::respell(const std::string& job) {
  state_->visit(job, [&](State::NamedHistory& entry) { entry.name = job; });
}

void MemoryHistory::drop(const std::string& job) {
  state_->visit(job, [&](const State::NamedHistory& entry) {
    state_->bytes -= entry.history.bytes();
    state_->by_name.erase(entry.name);
    state_->entries.erase(std::int64_t{entry.id});
  });
}

std::vector<RunRecord> MemoryHistory::records(const HistoryQuery& query) {
  std::vector<RunRecord> found;
  if (query.most == 0) return found;
  Instant oldest_wanted = Instant::min();
  state_->visit(query.job, [&](const State::NamedHistory& entry) {
    const JobHistory::Records& records = entry.history.records();
    for (auto at = records.rbegin(); at != records.rend() && (!query.job || found.size() < query.most); ++at) {
      const RunRecord& record = **at;
      if (record.due < oldest_wanted || record.number != query.number.value_or(record.number) ||
          record.last_due < query.from.value_or(record.last_due) || record.due > query.until.value_or(record.due) ||
          (query.failures && !is_failure(record.result.outcome)) || (query.going && !is_running(record))) {
        continue;
      }
      found.emplace_back(query.details ? record : without_details(record)).job = entry.name;
      if (found.size() / 2 > query.most) {
        keep_newest(found, query);
        oldest_wanted = found.front().due;
      }
    }
  });
  keep_newest(found, query);
  return found;
}

std::vector<RunSummary> MemoryHistory::run_summaries(const std::string& job) {
  std::vector<RunSummary> found;
  state_->visit(job, [&](const State::NamedHistory& entry) {
    for (const auto& record : entry.history.records()) found.push_back(RunSummary::of(*record));
  });
  return found;
}

std::vector<JobSummary> MemoryHistory::summaries() {
  std::vector<JobSummary> found;
  state_->visit({}, [&](const State::NamedHistory& entry) { found.push_back(entry.history.summary(entry.name)); });
  return found;
}

std::vector<SpanCount> MemoryHistory::tally(const std::vector<Instant>& bounds, const std::optional<std::string>& job) {
  SpanCounter counter(bounds);
  state_->visit(job, [&](const State::NamedHistory& entry) { entry.history.tally(counter); });
  return counter.list();
}

}  // namespace sched::runtime
