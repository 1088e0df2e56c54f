#include "outcomes.hpp"

#include <algorithm>
#include <numeric>

#include "sched/json/json.hpp"

namespace sched::control::page {

void Outcomes::add(runtime::Outcome outcome, std::uint64_t count) {
  // A stretch too long to count has a count of 0, and must still show.
  counts_.at(static_cast<std::size_t>(outcome)) += std::max<std::uint64_t>(count, 1);
}

std::uint64_t Outcomes::total() const { return std::accumulate(counts_.begin(), counts_.end(), std::uint64_t{0}); }

std::string Outcomes::json() const {
  JsonLine json;
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    if (counts_[i] > 0) json.number(to_string(static_cast<runtime::Outcome>(i)), counts_[i]);
  }
  return json.object();
}

}  // namespace sched::control::page
