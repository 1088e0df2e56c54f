#include "outcomes.hpp"

#include <numeric>

#include "sched/json/json.hpp"
#include "sched/runtime/history_rules.hpp"

namespace sched::control::page {

void Outcomes::add(runtime::Outcome outcome, std::uint64_t count) {
  counts_.at(static_cast<std::size_t>(outcome)) += count;
}

std::uint64_t Outcomes::total() const { return std::accumulate(counts_.begin(), counts_.end(), std::uint64_t{0}); }

std::string Outcomes::json() const {
  JsonLine json;
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    if (counts_[i] > 0) json.number(to_string(static_cast<runtime::Outcome>(i)), counts_[i]);
  }
  return json.object();
}

std::uint64_t count_within(const runtime::RunRecord& record, Instant begin, Instant end) {
  std::uint64_t sum = 0;
  runtime::for_each_count(record, [&](Instant at, std::uint64_t count) { sum += at >= begin && at < end ? count : 0; });
  return sum;
}

}  // namespace sched::control::page
