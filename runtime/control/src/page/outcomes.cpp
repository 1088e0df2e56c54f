#include "outcomes.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "sched/runtime/history_rules.hpp"

namespace sched::control::page {

void Outcomes::add(runtime::Outcome outcome, std::uint64_t count) {
  if (outcome != runtime::Outcome::handed_over) counts_.at(static_cast<std::size_t>(outcome)) += count;
}

std::uint64_t Outcomes::total() const { return std::accumulate(counts_.begin(), counts_.end(), std::uint64_t{0}); }

JsonLine Outcomes::json() const {
  JsonLine json;
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    if (counts_[i] > 0) json.number(to_string(static_cast<runtime::Outcome>(i)), counts_[i]);
  }
  return json;
}

std::uint64_t count_within(const runtime::RunRecord& record, Instant begin, Instant end) {
  std::uint64_t sum = 0;
  runtime::for_each_count(record, [&](Instant at, std::uint64_t count) { sum += at >= begin && at < end ? count : 0; });
  return sum;
}

Instant first_due_from(SchedulerView& view, const runtime::RunRecord& record, Instant begin) {
  if (record.due >= begin) return record.due;
  Instant quarter = record.last_due;
  runtime::for_each_count(record, [&](Instant at, std::uint64_t) {
    if (at >= begin) quarter = std::min(quarter, at);
  });
  const auto job = view.find(record.job);
  const auto next = job && job->timeline ? job->timeline->next_after(quarter - Duration{1}) : std::nullopt;
  return next && next->at < quarter + runtime::QuarterHours{1} ? next->at : quarter;
}

PastRecords::PastRecords(runtime::StoreReader& reader, runtime::HistoryQuery query) : records{reader.history(query)} {
  using runtime::RunRecord;
  if (records.size() == query.most) {
    cut_at = records.front().due;
    std::erase_if(records, [](const RunRecord& record) { return is_failure(record.result.outcome); });
    query.failures = true;
    std::ranges::move(reader.history(query), std::back_inserter(records));
  }
  std::erase_if(records,
                [](const RunRecord& record) { return record.result.outcome == runtime::Outcome::handed_over; });
  std::ranges::sort(records, {},
                    [](const RunRecord& record) { return std::tie(record.due, record.number, record.job); });
}

}  // namespace sched::control::page
