#include "sets.hpp"

#include <algorithm>
#include <utility>

#include "sched/grammar/parse.hpp"
#include "sched/prelude/prelude.hpp"

namespace sched::plan {
namespace {

void change_spans(ast::Set& set, const auto& change) {
  set.span = change(set.span);
  for (ast::Item& item : set.items) {
    item.span = change(item.span);
    ast::each_subset(item, [&](ast::Set& inner) { change_spans(inner, change); });
  }
}

}  // namespace

ast::Set parse_set(std::string_view definition, Span span) {
  ast::Set set;
  Diagnostics none;
  grammar::parse_plan(
      definition, [&set](ast::Statement&& statement) { set = std::get<ast::SetDefinition>(std::move(statement)).set; },
      none);
  change_spans(set, [span](Span) { return span; });
  return set;
}

bool needs_named_sets(const ast::RuleList& schedule) {
  bool any = std::ranges::any_of(schedule.rules, ast::implies_names);
  for_each_set(schedule, [&any](const ast::Set& set) { ast::each_name(set.items, [&any](auto&&...) { any = true; }); });
  return any;
}

void SetCollector::define(ast::SetDefinition definition, std::uint32_t base) {
  if (!texts_.define(definitions_, "set", definition.name.value, place(definition.name.span, base))) return;
  note_uses(definition.set, base);
  change_spans(definition.set, [&](Span span) { return lasting(place(span, base)); });
  sets_.insert_or_assign(std::move(definition.name.value), std::move(definition.set));
}

void SetCollector::stand_in_for(std::string name, const ast::Set& set) {
  if (sets_.try_emplace(std::move(name), set).second) has_stand_ins_ = true;
}

void SetCollector::note_uses(const ast::Set& set, std::uint32_t base) {
  ast::each_name(set.items,
                 [&](const auto& name, Span span, int) { first_uses_.try_emplace(name, place(span, base)); });
}

void SetCollector::add_from_prelude(const SetLibrary* outer) {
  const auto defined = [&](std::string_view name) {
    return sets_.contains(name) || (outer != nullptr && outer->defines(name));
  };
  for (const auto& [wanted, use] : first_uses_) {
    if (defined(wanted)) continue;
    // For an unknown name all are added, so that its error can suggest one.
    const bool unknown = !prelude::sets().contains(wanted);
    for (const auto& [name, definition] : prelude::sets()) {
      if ((unknown || same_name(name, wanted)) && !defined(name))
        sets_.emplace(name, parse_set(definition, lasting(use)));
    }
  }
}

NameMap<Span> SetCollector::used_definitions() const {
  NameMap<Span> used = definitions_;
  std::erase_if(used, [this](const auto& definition) { return !first_uses_.contains(definition.first); });
  return used;
}

std::shared_ptr<const SetLibrary> SetCollector::finish(std::shared_ptr<const SetLibrary> outer,
                                                       NameMap<ast::Set>* syntax) {
  add_from_prelude(outer.get());
  if (syntax != nullptr) *syntax = sets_;
  if (sets_.empty()) return outer;
  Diagnostics faults;
  auto library = std::make_shared<const SetLibrary>(std::move(sets_), std::move(outer), faults);
  texts_.report(std::move(faults), 0);
  return library;
}

}  // namespace sched::plan
