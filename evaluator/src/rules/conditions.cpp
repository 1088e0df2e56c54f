#include "rules/conditions.hpp"

#include <algorithm>
#include <compare>
#include <set>
#include <tuple>
#include <utility>

namespace sched {
namespace {

using evaluation::Conditions;
using evaluation::SharedSet;
using SharedConditions = std::shared_ptr<const Conditions>;

std::strong_ordering compare_clauses(const std::vector<SharedSet>& left, const std::vector<SharedSet>& right) {
  return std::lexicographical_compare_three_way(
      left.begin(), left.end(), right.begin(), right.end(),
      [](const SharedSet& a, const SharedSet& b) { return a == b ? std::strong_ordering::equal : *a <=> *b; });
}

struct ByMeaning {
  bool operator()(const SharedConditions& left, const SharedConditions& right) const {
    auto order = std::tie(left->allows, left->forbids) <=> std::tie(right->allows, right->forbids);
    if (std::is_eq(order)) order = compare_clauses(left->forbidden, right->forbidden);
    if (std::is_eq(order)) order = compare_clauses(left->allowed, right->allowed);
    return std::is_lt(order);
  }
};

}  // namespace

struct ClausePool::State {
  std::set<SharedConditions, ByMeaning> known;
};

ClausePool::ClausePool() : state_(std::make_unique<State>()) {}
ClausePool::~ClausePool() = default;

SharedConditions evaluation::share(Conditions conditions, ClausePool* pool) {
  if (conditions.allowed.empty() && conditions.forbidden.empty()) {
    // With no owner, there is no count for all threads to write to.
    static const Conditions none;
    return {SharedConditions{}, &none};
  }
  auto shared = std::make_shared<const Conditions>(std::move(conditions));
  return pool != nullptr ? *pool->state().known.insert(std::move(shared)).first : shared;
}

}  // namespace sched
