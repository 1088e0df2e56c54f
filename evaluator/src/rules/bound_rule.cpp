#include "rules/bound_rule.hpp"

#include <unordered_map>
#include <utility>

namespace sched::evaluation {

Conditions::Conditions(const ResolvedRule& rule) {
  for (const ResolvedSet& clause : rule.allowed) {
    SharedMasks set = compile_set(clause);
    // A group alone, such as `business-hours`, has the same times on every day that it allows.
    if (set->groups.size() == 1 && !set->has_own_days() && set->times.empty()) set = SharedMasks{*set->groups.begin()};
    allows |= set->traits;
    if (set->traits.has(trait::times)) ++timed_clauses;
    allowed.push_back(std::move(set));
    reach = std::max<int>(reach, clause.reach);
  }
  for (const ResolvedSet& clause : rule.forbidden) {
    forbids |= clause.all;
    forbidden.push_back(compile_set(clause));
    reach = std::max<int>(reach, clause.reach);
  }
  traits = allows | forbids;
  if (!rule.workdays) return;
  workdays = masks_of(*rule.workdays).get();
  traits |= rule.workdays->set.all;
  reach = std::min(reach + rule.workdays->set.reach, 2 * limits::offset_days);
}

BoundRules::BoundRules(const Schedule& schedule, Instant its_start, const Anchors* anchors) : start(its_start) {
  rules.reserve(schedule.size());
  std::uint32_t slot = 0;
  for (std::uint32_t index = 0; index < schedule.size(); ++index) {
    if (rules.emplace_back(schedule, index, start, anchors).resolved.times) rules.back().slot = slot++;
  }
  for (BoundRule& rule : rules) {
    if (rule.resolved.cadence() == Cadence::once) rule.slot = slot++;
  }
  if (rules.size() == 1) return;

  std::unordered_multimap<std::uint64_t, std::uint32_t> firsts;
  for (BoundRule& rule : rules) {
    const ast::Params& preset = rule.resolved.preset;
    std::uint64_t hash = 0;  // A sum, since their order does not count.
    for (const ast::Param& param : preset) hash += stable_hash(param.value.text, hash_name(param.name));
    const auto [begin, end] = firsts.equal_range(hash);
    const auto same =
        std::find_if(begin, end, [&](const auto& known) { return same_preset(preset, schedule.preset(known.second)); });
    rule.preset = same != end ? same->second : firsts.emplace(hash, rule.index)->second;
  }
}

}  // namespace sched::evaluation
