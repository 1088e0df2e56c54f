#include "pools.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <ranges>
#include "sched/text/printable.hpp"

namespace sched::plan {

void PoolCollector::define(ast::PoolDefinition pool, std::uint32_t base) {
  const std::string& name = pool.name.value;
  const Span at = place(pool.name.span, base);
  if (const auto [first, fresh] = places_.try_emplace(name, at); !fresh) {
    return texts_.report_duplicate("pool", name, at, first->second);
  }
  // The jobs that are there already hold its size.
  if (all_ && all_->contains(name) && all_->at(name) != pool.size) {
    texts_.report({at, fmt::format("the pool '{}' already has the size {}", name, all_->at(name)),
                   "to change it, replace the whole plan"});
  }
  own_.emplace(std::move(pool.name.value), pool.size);
}

std::shared_ptr<const Pools> PoolCollector::finish() {
  if (own_.empty()) return all_;
  if (all_) own_.insert(all_->begin(), all_->end());
  return all_ = std::make_shared<const Pools>(std::move(own_));
}

std::vector<Pool> PoolCollector::used_by(const ast::Options& options, std::uint32_t base, Diagnostics& faults) {
  std::vector<Pool> used;
  for (const auto& [name, span] : options.pools) {
    if (all_ && all_->contains(name)) {
      const auto& [spelling, size] = *all_->find(name);
      used.push_back({spelling, size});
      continue;
    }
    const std::string guess = all_ ? texts_.suggest(name, std::views::keys(*all_)) : "";
    faults.push_back(
        {place(span, base), fmt::format("unknown pool '{}'", printable(name)),
         guess.empty() ? fmt::format("define it in the plan, as in 'pool {} 2'", printable(name)) : guess});
  }
  std::ranges::sort(used, NameOrder{}, &Pool::name);
  return used;
}

}  // namespace sched::plan
