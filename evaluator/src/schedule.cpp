#include "sched/evaluator/schedule.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "compiled_schedule.hpp"
#include "rules/compile_rule.hpp"
#include "rules/plot.hpp"
#include "sched/ast/print.hpp"

namespace sched {
namespace evaluation {
namespace {

/// `every summer` is monthly if `summer` names only months, which the grammar cannot see.
void settle_unit(ast::Rule& rule, const SetTraits& allows) {
  auto* every = std::get_if<ast::Every>(&rule.head);
  auto* step = every != nullptr && every->implied ? std::get_if<ast::CalendarStep>(&every->period) : nullptr;
  if (step != nullptr && allows.months && !allows.days) step->unit = ast::CalendarUnit::month;
}

bool same_param(const ast::Param& one, const ast::Param& other) {
  return same_name(one.name, other.name) && one.value == other.value;
}

}  // namespace

CompiledSchedule::CompiledSchedule(ast::Schedule&& syntax, std::shared_ptr<const SetLibrary> sets,
                                   const Zone& default_zone)
    : Schedule(std::move(syntax), std::move(sets), default_zone), rules(syntax_.rules.size()) {
  for (std::uint32_t index = 0; index < rules.size(); ++index) rules[index].syntax = &syntax_.rules[index];
}

bool CompiledSchedule::compile_rules(const Vocabulary& vocabulary, Diagnostics& diagnostics) {
  bool sound = true;
  for (std::uint32_t index = 0; index < rules.size(); ++index) {
    sound &= compile_rule(rules[index], vocabulary, diagnostics);
    settle_unit(syntax_.rules[index], rules[index].conditions->allows);
  }
  return sound;
}

void CompiledSchedule::match_presets() {
  std::unordered_multimap<std::uint64_t, std::uint32_t> firsts;
  for (std::uint32_t index = 0; index < rules.size(); ++index) {
    const ast::Params& preset = syntax_.rules[index].preset;
    std::uint64_t hash = 0;  // A sum, since their order does not count.
    for (const ast::Param& param : preset) hash += stable_hash(param.value.text, hash_name(param.name));
    const auto [begin, end] = firsts.equal_range(hash);
    const auto same = std::find_if(begin, end, [&](const auto& known) {
      return std::ranges::is_permutation(preset, syntax_.rules[known.second].preset, same_param);
    });
    rules[index].preset = same != end ? same->second : firsts.emplace(hash, index)->second;
  }
}

void CompiledSchedule::finish() {
  if (rules.size() > 1) match_presets();
  std::uint32_t slot = 0;
  for (CompiledRule& rule : rules) {
    if (rule.syntax->times) rule.slot = slot++;
    if (!depends_on_start(rule)) plot(rule, Instant{}, rule.course);
  }
  for (CompiledRule& rule : rules) {
    if (rule.syntax->is_one_off()) rule.slot = slot++;
  }
}

}  // namespace evaluation

Schedule::Schedule(ast::Schedule&& syntax, std::shared_ptr<const SetLibrary> sets, Zone default_zone)
    : syntax_(std::move(syntax)), sets_(std::move(sets)), default_zone_(std::move(default_zone)) {}

std::shared_ptr<const Schedule> Schedule::compile(ast::Schedule syntax, const Vocabulary& vocabulary,
                                                  Diagnostics& diagnostics) {
  if (syntax.rules.empty()) {
    diagnostics.push_back({syntax.span, "a schedule needs a rule"});
    return nullptr;
  }
  syntax.rules.shrink_to_fit();
  auto schedule = std::make_shared<evaluation::CompiledSchedule>(std::move(syntax), vocabulary.sets, vocabulary.zone);
  if (!schedule->compile_rules(vocabulary, diagnostics)) return nullptr;
  schedule->finish();
  return schedule;
}

const Zone& Schedule::zone(std::size_t rule) const { return evaluation::rules_of(*this)[rule].zone; }

bool Schedule::recurs() const { return !std::ranges::all_of(syntax_.rules, &ast::Rule::is_one_off); }

bool Schedule::is_single_day(std::size_t rule) const {
  const ast::Rule& syntax = syntax_.rules[rule];
  return syntax.is_one_off() || (syntax.lasting && syntax.lasting->implied);
}

bool Schedule::is_fixed_time(std::size_t rule) const {
  const ast::Rule& syntax = syntax_.rules[rule];
  if (const auto* cron = std::get_if<ast::Cron>(&syntax.head)) return !cron->minute.starred && !cron->hour.starred;
  const auto* period = evaluation::period_of<Duration>(syntax);
  return period == nullptr || *period > std::chrono::hours{1};
}

std::string Schedule::canonical() const { return ast::print(syntax_); }
std::string Schedule::canonical(std::size_t rule) const { return ast::print(syntax_.rules[rule]); }

std::uint64_t Schedule::own_fingerprint() const { return stable_hash(canonical()); }

std::uint64_t Schedule::fingerprint() const {
  std::uint64_t hash = stable_hash(text().sets, own_fingerprint());
  for (std::size_t rule = 0; rule < size(); ++rule) {
    const auto* in = std::get_if<ast::In>(&syntax_.rules[rule].head);
    const auto* at = std::get_if<ast::At>(&syntax_.rules[rule].head);
    const bool elapsed = in != nullptr && in->length == ast::Length{.elapsed = in->length.elapsed};
    if (!elapsed && (at == nullptr || !at->moment.offset)) hash = stable_hash(zone(rule).name(), hash);
  }
  return hash;
}

ScheduleText Schedule::text() const {
  std::set<std::string_view, NameOrder> used;
  std::vector<const ast::Set*> unread;
  for (const ast::Rule& rule : syntax_.rules) {
    for (const ast::Set& set : rule.allowed) unread.push_back(&set);
    for (const ast::Set& set : rule.forbidden) unread.push_back(&set);
  }
  while (!unread.empty()) {
    const ast::Set* set = unread.back();
    unread.pop_back();
    ast::each_name(set->items, [&](const std::string& name, Span /*span*/, int /*depth*/) {
      if (used.insert(name).second) unread.push_back(sets_->find(name));
    });
  }

  ScheduleText text{ast::print(syntax_), default_zone_.name(), {}};
  for (const std::string_view name : used) text.sets += sets_->definition(name);
  return text;
}

std::shared_ptr<const Schedule> Schedule::with_zones(const std::shared_ptr<const ZoneDatabase>& zones) const {
  const auto renewed = [&zones](const Zone& zone) { return zones->find(zone.name()).value_or(zone); };
  auto schedule = std::make_shared<evaluation::CompiledSchedule>(ast::Schedule{syntax_}, sets_, renewed(default_zone_));
  for (std::size_t index = 0; const evaluation::CompiledRule& old : evaluation::rules_of(*this)) {
    evaluation::CompiledRule& rule = schedule->rules[index++];
    rule.zone = renewed(old.zone);
    rule.conditions = old.conditions;
  }
  schedule->finish();
  return schedule;
}

}  // namespace sched
