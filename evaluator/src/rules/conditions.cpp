#include "rules/conditions.hpp"

#include <algorithm>
#include <compare>
#include <cstdint>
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

/// Tells most conditions apart, so that few are compared in full.
std::uint64_t digest_of(const Conditions& conditions) {
  static const evaluation::Month sample = evaluation::Month::of(0);
  std::uint64_t digest = 0;
  const auto mix = [&digest](std::uint64_t value) { digest = (digest + value + 1) * 0x9e3779b97f4a7c15; };
  for (const auto* clauses : {&conditions.allowed, &conditions.forbidden}) {
    mix(clauses->size());
    for (const SharedSet& set : *clauses) {
      mix(set->kinds.any_holds(sample, 0));
      for (const evaluation::Window& window : set->times) mix(static_cast<std::uint64_t>(window.opens));
      for (const auto& dates : set->dates) mix(std::hash<const void*>{}(dates.get()));
    }
  }
  return digest;
}

struct ByMeaning {
  using is_transparent = void;

  /// Of pairs of a digest and a pointer to conditions.
  bool operator()(const auto& left, const auto& right) const {
    if (left.first != right.first) return left.first < right.first;
    const Conditions& a = *left.second;
    const Conditions& b = *right.second;
    auto order = std::tie(a.allows, a.forbids) <=> std::tie(b.allows, b.forbids);
    if (std::is_eq(order)) order = compare_clauses(a.forbidden, b.forbidden);
    if (std::is_eq(order)) order = compare_clauses(a.allowed, b.allowed);
    return std::is_lt(order);
  }
};

}  // namespace

struct ClausePool::State {
  std::set<std::pair<std::uint64_t, SharedConditions>, ByMeaning> known;
};

ClausePool::ClausePool() : state_(std::make_unique<State>()) {}
ClausePool::~ClausePool() = default;

SharedConditions evaluation::share(Conditions conditions, ClausePool* pool) {
  if (conditions.allowed.empty() && conditions.forbidden.empty()) {
    // With no owner, there is no count for all threads to write to.
    static const Conditions none;
    return {SharedConditions{}, &none};
  }
  if (pool == nullptr) return std::make_shared<const Conditions>(std::move(conditions));
  auto& known = pool->state().known;
  const std::uint64_t digest = digest_of(conditions);
  if (const auto found = known.find(std::pair{digest, &conditions}); found != known.end()) return found->second;
  return known.emplace(digest, std::make_shared<const Conditions>(std::move(conditions))).first->second;
}

}  // namespace sched
