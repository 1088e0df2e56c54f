#include "sched/ast/foreign.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "sched/text/names.hpp"

namespace sched::ast {
namespace {

int commonest_step(std::span<const int> values) {
  std::map<int, int> counts;
  for (std::size_t at = 1; at < values.size(); ++at) ++counts[values[at] - values[at - 1]];
  return counts.empty() ? 1 : std::ranges::max_element(counts, {}, &std::pair<const int, int>::second)->first;
}

}  // namespace

void apply_picks(Cron& cron, std::span<const CronPick> picks, std::uint64_t seed) {
  for (const CronPick& pick : picks) (cron.*cron_fields.at(pick.field)).values = pick.beside;
  std::array<std::uint64_t, cron_fields.size()> earlier{};
  for (const auto& [field, first, last, step, beside] : picks) {
    const std::uint64_t hash = scramble(scramble(seed + field) + earlier.at(field)++);
    const int stride = step != 0 ? step : last - first + 1;
    const bool weekdays = cron_fields.at(field) == &Cron::weekday;
    for (int value = first + static_cast<int>(hash % static_cast<unsigned>(stride)); value <= last; value += stride)
      (cron.*cron_fields.at(field)).values |= std::uint64_t{1} << (weekdays ? value % 7 : value);
  }
}

Progressions::Progressions(std::span<const int> values, int its_step) : step(its_step) {
  const auto holds = [values](int value) { return std::ranges::binary_search(values, value); };
  for (const int first : values) {
    if (holds(first - step)) continue;
    int last = first;
    while (holds(last + step)) last += step;
    runs.push_back({first, last});
  }
}

Progressions::Progressions(std::span<const int> values) : Progressions(values, commonest_step(values)) {}

std::vector<CronYears> year_ranges(std::span<const int> years) {
  Progressions all{years};
  if (all.runs.size() > 1 || years.size() < 3) all = {years, 1};
  std::vector<CronYears> ranges;
  ranges.reserve(all.runs.size());
  for (const auto [first, last] : all.runs) ranges.push_back({first, last, all.step});
  return ranges;
}

}  // namespace sched::ast
