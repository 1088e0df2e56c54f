#include "rules/conditions.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "sched/compact/flat_index.hpp"

namespace sched {
namespace {

using evaluation::Conditions;
using evaluation::SharedSet;
using SharedConditions = std::shared_ptr<const Conditions>;

bool same_meaning(const Conditions& one, const Conditions& other) {
  const auto same_set = evaluation::same_part<evaluation::CompiledSet>;
  return one.allows == other.allows && one.forbids == other.forbids &&
         std::ranges::equal(one.allowed, other.allowed, same_set) &&
         std::ranges::equal(one.forbidden, other.forbidden, same_set);
}

std::uint64_t digest_of(const Conditions& conditions) {
  evaluation::Digest digest;
  for (const auto* clauses : {&conditions.allowed, &conditions.forbidden}) {
    digest.add(clauses->size());
    for (const SharedSet& set : *clauses) digest.add(set->digest());
  }
  return std::uint64_t{digest};
}

}  // namespace

struct ClausePool::State {
  std::vector<SharedConditions> known;
  FlatIndex by_digest;
};

ClausePool::ClausePool() : state_(std::make_unique<State>()) {}
ClausePool::~ClausePool() = default;

SharedConditions evaluation::no_conditions() {
  // With no owner, there is no count for all threads to write to.
  static const Conditions none;
  return {SharedConditions{}, &none};
}

SharedConditions evaluation::share(Conditions&& conditions, ClausePool* pool) {
  if (pool == nullptr) return std::make_shared<const Conditions>(std::move(conditions));
  auto& known = pool->state().known;
  const std::uint32_t position =
      pool->state().by_digest.find_or_add(digest_of(conditions), known.size(),
                                          [&](std::uint32_t other) { return same_meaning(*known[other], conditions); });
  if (position == known.size()) known.push_back(std::make_shared<const Conditions>(std::move(conditions)));
  return known[position];
}

}  // namespace sched
