#include "memory_history.hpp"

#include <algorithm>
#include <tuple>

#include "sched/runtime/history_rules.hpp"
#include "sched/runtime/store.hpp"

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

/// One job's latest records, its earlier failures, and the counts of all its earlier records.
class JobHistory {
 public:
  using Records = std::vector<std::unique_ptr<RunRecord>>;

  JobHistory(std::int64_t its_id, std::string its_name) : id(its_id), name(std::move(its_name)) {}

  const std::int64_t id;
  std::string name;

  /// By number.
  [[nodiscard]] const Records& records() const { return records_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] JobSummary summary() const { return outcomes_.summary(name, running_ != 0); }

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

MemoryHistory::MemoryHistory(std::uint64_t max_output) : max_output_(max_output) {}
MemoryHistory::~MemoryHistory() = default;

void MemoryHistory::visit(const std::optional<std::string>& job, const std::function<void(JobHistory&)>& visitor) {
  if (job) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = by_name_.find(*job); found != by_name_.end()) visitor(*found->second);
    return;
  }
  for (std::int64_t seen = 0;;) {
    const std::scoped_lock lock(mutex_);
    const auto next = by_age_.upper_bound(seen);
    if (next == by_age_.end()) return;
    seen = next->first;
    visitor(*next->second);
  }
}

void MemoryHistory::write(const std::string& job, const RunRecord& record) {
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<JobHistory>& history = by_name_[job];
  if (!history) {
    history = std::make_unique<JobHistory>(++last_id_, job);
    by_age_.emplace_hint(by_age_.end(), last_id_, history.get());
  }
  bytes_ -= history->bytes();
  history->write(record);
  bytes_ += history->bytes();
  keep_budget(*history);
  output_bound_ += record.result.output.size();
  if (std::min<std::uint64_t>(output_bound_, bytes_) > max_output_) trim_output();
}

/// Over the budget, the jobs that hold more than an even share give up their oldest records: first the writer.
void MemoryHistory::keep_budget(JobHistory& writer) {
  for (JobHistory* giver = &writer; bytes_ > history_budget;) {
    const std::size_t before = giver->bytes();
    if (before > history_budget / by_age_.size() && giver->shrink(giver == &writer)) {
      bytes_ -= before - giver->bytes();
      continue;
    }
    const auto next = by_age_.upper_bound(last_giver_);
    std::tie(last_giver_, giver) = next == by_age_.end() ? *by_age_.begin() : *next;
    if (giver == &writer) break;
  }
}

/// Measures the output, and cuts it down if it is near its cap.
void MemoryHistory::trim_output() {
  std::vector<std::pair<RunRecord*, JobHistory*>> held;
  output_bound_ = 0;
  for (const auto& [id, history] : by_age_) {
    for (const auto& record : history->records()) {
      output_bound_ += record->result.output.size();
      if (!record->result.output.empty()) held.emplace_back(record.get(), history);
    }
  }
  std::ranges::sort(held, {}, [](const auto& each) {
    return std::pair{output_rank(each.first->result.outcome), each.first->started};
  });
  for (const auto& [record, history] : held) {
    if (output_bound_ <= trimmed_output(max_output_)) break;
    output_bound_ -= record->result.output.size();
    bytes_ -= record->result.output.size();
    history->drop_output(*record);
  }
}

void MemoryHistory::respell(const std::string& job) {
  visit(job, [&](JobHistory& history) { history.name = job; });
}

void MemoryHistory::drop(const std::string& job) {
  visit(job, [&](const JobHistory& history) {
    bytes_ -= history.bytes();
    by_age_.erase(history.id);
    by_name_.erase(job);
  });
}

std::vector<RunRecord> MemoryHistory::history(const HistoryQuery& query) {
  std::vector<RunRecord> found;
  if (query.most == 0) return found;
  Instant oldest_wanted = Instant::min();
  visit(query.job, [&](const JobHistory& entry) {
    const JobHistory::Records& records = entry.records();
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
  visit(job, [&](const JobHistory& entry) {
    for (const auto& record : entry.records()) found.push_back(RunSummary::of(*record));
  });
  return found;
}

std::vector<RunSummary> MemoryHistory::recent_summaries(const std::string& job, std::uint64_t until) {
  std::vector<RunSummary> found;
  visit(job, [&](const JobHistory& entry) {
    for (const auto& record : entry.records()) {
      if (record->number <= until && until - record->number < Lookup::recent_runs)
        found.push_back(RunSummary::of(*record));
    }
  });
  return found;
}

std::vector<JobSummary> MemoryHistory::summaries() {
  std::vector<JobSummary> found;
  visit({}, [&](const JobHistory& entry) { found.push_back(entry.summary()); });
  return found;
}

std::vector<SpanCount> MemoryHistory::tally(const std::vector<Instant>& bounds, const std::optional<std::string>& job) {
  SpanCounter counter(bounds);
  visit(job, [&](const JobHistory& entry) { entry.tally(counter); });
  return counter.list();
}

}  // namespace sched::runtime
