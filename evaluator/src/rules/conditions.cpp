#include "rules/conditions.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <cstdint>
#include <utility>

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
  struct Hash {
    std::size_t operator()(const SharedConditions& conditions) const { return digest_of(*conditions); }
  };
  struct Equal {
    bool operator()(const SharedConditions& a, const SharedConditions& b) const { return same_meaning(*a, *b); }
  };
  boost::unordered_flat_set<SharedConditions, Hash, Equal> known;
};

ClausePool::ClausePool() : state_(std::make_unique<State>()) {}
ClausePool::~ClausePool() = default;

SharedConditions evaluation::no_conditions() {
  // With no owner, there is no count for all threads to write to.
  static const Conditions none;
  return {SharedConditions{}, &none};
}

SharedConditions evaluation::share(Conditions&& conditions, ClausePool* pool) {
  auto made = std::make_shared<const Conditions>(std::move(conditions));
  return pool == nullptr ? made : *pool->state().known.insert(std::move(made)).first;
}

}  // namespace sched
