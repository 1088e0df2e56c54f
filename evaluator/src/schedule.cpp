#include "sched/evaluator/schedule.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "rules/compiled_rule.hpp"
#include "sched/ast/print.hpp"
#include "sets/set_builder.hpp"

namespace sched {
namespace {

/// `every summer` is monthly if `summer` names only months, which the grammar cannot see.
void settle_unit(ast::Rule& rule, const evaluation::SetTraits& allows) {
  auto* every = std::get_if<ast::Every>(&rule.head);
  auto* step = every != nullptr && every->implied ? std::get_if<ast::CalendarStep>(&every->period) : nullptr;
  if (step != nullptr && allows.months && !allows.days) step->unit = ast::CalendarUnit::month;
}

}  // namespace

/// Nearly every schedule has one rule, which shares its allocation.
struct Schedule::Compiled : Schedule {
  evaluation::CompiledRule first;
  std::unique_ptr<evaluation::CompiledRule[]> others;

  Compiled(ast::Schedule&& syntax, std::shared_ptr<const SetLibrary> sets, Zone zone) {
    syntax_ = std::move(syntax);
    sets_ = std::move(sets);
    default_zone_ = std::move(zone);
    if (size() > 1) others = std::make_unique<evaluation::CompiledRule[]>(size() - 1);
    for (std::size_t index = 0; index < size(); ++index) rule(index).syntax = &syntax_.rules[index];
  }

  [[nodiscard]] std::size_t size() const { return syntax_.rules.size(); }
  evaluation::CompiledRule& rule(std::size_t index) { return index == 0 ? first : others[index - 1]; }

  void match_presets() {
    std::unordered_multimap<std::uint64_t, std::uint32_t> firsts;
    for (std::uint32_t index = 0; index < size(); ++index) {
      const ast::Params& preset = syntax_.rules[index].preset;
      std::uint64_t hash = 0;  // A sum, since their order does not count.
      for (const ast::Param& param : preset) hash += stable_hash(param.value.text, stable_hash(param.name));
      const auto [begin, end] = firsts.equal_range(hash);
      const auto same = std::find_if(begin, end, [&](const auto& known) {
        return std::ranges::is_permutation(preset, syntax_.rules[known.second].preset);
      });
      rule(index).preset = same != end ? same->second : firsts.emplace(hash, index)->second;
    }
  }

  /// Once every rule has compiled.
  void finish() {
    if (size() > 1) match_presets();
    std::uint32_t slot = 0;
    for (std::size_t index = 0; index < size(); ++index) {
      evaluation::CompiledRule& one = rule(index);
      if (one.syntax->times) one.slot = slot++;
      if (!evaluation::depends_on_start(one)) evaluation::plot(one, Instant{}, one.course.emplace());
    }
    for (std::size_t index = 0; index < size(); ++index) {
      if (syntax_.rules[index].is_one_off()) rule(index).slot = slot++;
    }
  }
};

std::shared_ptr<const Schedule> Schedule::compile(ast::Schedule syntax, const Vocabulary& vocabulary,
                                                  Diagnostics& diagnostics) {
  if (syntax.rules.empty()) {
    diagnostics.push_back({syntax.span, "a schedule needs a rule"});
    return nullptr;
  }
  syntax.rules.shrink_to_fit();
  auto schedule = std::make_shared<Compiled>(std::move(syntax), vocabulary.sets, vocabulary.zone);
  bool sound = true;
  for (std::size_t index = 0; index < schedule->size(); ++index) {
    sound &= evaluation::compile_rule(schedule->rule(index), vocabulary, diagnostics);
    settle_unit(schedule->syntax_.rules[index], schedule->rule(index).conditions->allows);
  }
  if (!sound) return nullptr;
  schedule->finish();
  return schedule;
}

const evaluation::CompiledRule& Schedule::compiled(std::size_t rule) const {
  const auto& self = static_cast<const Compiled&>(*this);
  return rule == 0 ? self.first : self.others[rule - 1];
}

const Zone& Schedule::zone(std::size_t rule) const { return compiled(rule).zone; }

ScheduleText Schedule::text() const {
  NameMap<const ast::Set*> used;
  std::vector<const ast::Set*> unread;
  for (const ast::Rule& rule : syntax_.rules) {
    for (const ast::Set& set : rule.allowed) unread.push_back(&set);
    for (const ast::Set& set : rule.forbidden) unread.push_back(&set);
  }
  while (!unread.empty()) {
    const ast::Set* set = unread.back();
    unread.pop_back();
    evaluation::each_name(set->items, [&](const std::string& name, Span /*span*/, int /*depth*/) {
      const auto [entry, added] = used.emplace(lower_case(name), sets_->find(name));
      if (added) unread.push_back(entry->second);
    });
  }

  ScheduleText text{ast::print(syntax_), default_zone_.name(), {}};
  for (const auto& [name, set] : used) text.sets += ast::print(ast::Statement{ast::SetDefinition{{name}, *set}}) + '\n';
  return text;
}

std::shared_ptr<const Schedule> Schedule::with_zones(const std::shared_ptr<const ZoneDatabase>& zones) const {
  const auto renewed = [&zones](const Zone& zone) { return zones->find(zone.name()).value_or(zone); };
  auto schedule = std::make_shared<Compiled>(ast::Schedule{syntax_}, sets_, renewed(default_zone_));
  for (std::size_t index = 0; index < schedule->size(); ++index) {
    evaluation::CompiledRule& rule = schedule->rule(index);
    rule = compiled(index);
    rule.syntax = &schedule->syntax_.rules[index];
    rule.zone = renewed(rule.zone);
  }
  schedule->finish();
  return schedule;
}

}  // namespace sched
