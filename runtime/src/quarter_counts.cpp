#include "sched/runtime/quarter_counts.hpp"

#include <algorithm>

namespace sched::runtime {

void QuarterCounts::add(Quarter quarter, std::uint64_t count) {
  if (!series.empty() && series.back().last() == quarter) {
    count += series.back().count;
    if (--series.back().length == 0) series.pop_back();
  }
  if (!series.empty() && series.back().count == count && series.back().last() < quarter) {
    Repeat& latest = series.back();
    if (latest.length == 1) latest.step = static_cast<std::uint32_t>((quarter - latest.first).count());
    if (latest.at(latest.length) == quarter) {
      ++latest.length;
      return;
    }
  }
  series.push_back({.first = quarter, .count = count});
}

QuarterCounts count_by_quarter(const Timeline& timeline, const Usage& used, Instant first, Instant last) {
  using std::chrono::floor;
  constexpr Duration tick{1};
  QuarterCounts counts;
  if (floor<QuarterHours>(first) == floor<QuarterHours>(last)) return counts;
  for (Instant after = std::max<Instant>(first, floor<QuarterHours>(last - kept_counts)) - tick; after < last;) {
    const auto next = timeline.next_after(after, used);
    if (!next || next->at > last) break;
    const Quarter quarter = floor<QuarterHours>(next->at);
    after = std::min<Instant>(quarter + QuarterHours{1} - tick, last);
    counts.add(quarter, timeline.count(next->at - tick, after, used));
  }
  return counts;
}

}  // namespace sched::runtime
