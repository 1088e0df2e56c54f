#include "pools.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace sched::plan {

void PoolCollector::define(const ast::PoolDefinition& pool, std::uint32_t base) {
  const std::string& name = pool.name.value;
  const Span at = place(pool.name.span, base);
  if (!texts_.define(places_, "pool", name, at)) return;
  // The jobs that are there already hold its size.
  if (const std::uint32_t size = all_.try_emplace(name, pool.size).first->second; size != pool.size)
    texts_.report(
        {at, fmt::format("the pool '{}' already has the size {}", name, size), "to change it, replace the whole plan"});
}

std::vector<Pool> PoolCollector::used_by(const ast::Options& options, std::uint32_t base, Diagnostics& faults) {
  std::vector<Pool> used;
  for (const auto& [name, span] : options.pools) {
    if (const auto known = all_.find(name); known != all_.end()) {
      used.push_back({known->first, known->second});
      continue;
    }
    const std::string guess = texts_.suggest(name, std::views::keys(all_));
    faults.push_back(
        {place(span, base), fmt::format("unknown pool '{}'", printable(name)),
         guess.empty() ? fmt::format("define it in the plan, as in 'pool {} 2'", printable(name)) : guess});
  }
  std::ranges::sort(used, NameOrder{}, &Pool::name);
  return used;
}

}  // namespace sched::plan
