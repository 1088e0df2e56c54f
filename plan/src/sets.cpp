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

Span SetCollector::lasting(Span place) const { return texts_.all().size() > 1 ? portable(place) : place; }

void SetCollector::define(ast::SetDefinition definition, std::uint32_t base) {
  const Span name = place(definition.name.span, base);
  if (const auto [first, fresh] = definitions_.try_emplace(definition.name.value, name); !fresh) {
    texts_.report_duplicate("set", definition.name.value, name, first->second);
    return;
  }
  note_uses(definition.set, base);
  change_spans(definition.set, [&](Span span) { return lasting(place(span, base)); });
  sets_.insert_or_assign(std::move(definition.name.value), std::move(definition.set));
}

void SetCollector::stand_in_for(std::string name, const ast::Set& set) {
  if (sets_.try_emplace(std::move(name), set).second) has_stand_ins_ = true;
}

bool SetCollector::note_uses(const ast::Set& set, std::uint32_t base) {
  bool any = false;
  ast::each_name(set.items, [&](const std::string& name, Span span, int /*depth*/) {
    first_uses_.try_emplace(name, place(span, base));
    any = true;
  });
  return any;
}

bool SetCollector::note_uses(const ast::RuleList& schedule, std::uint32_t base) {
  bool any = false;
  for (const ast::Rule& rule : schedule.rules) {
    any |= ast::implies_names(rule);
    for (const ast::Set& set : rule.allowed) any |= note_uses(set, base);
    for (const ast::Set& set : rule.forbidden) any |= note_uses(set, base);
  }
  return any;
}

void SetCollector::add_from_prelude(const SetLibrary* outer) {
  const auto defined = [&](std::string_view name) {
    return sets_.contains(name) || (outer != nullptr && outer->defines(name));
  };
  for (const auto& [name, use] : first_uses_) {
    if (defined(name)) continue;
    const auto is_it = [&wanted = name](const prelude::SetText& text) { return same_name(text.name, wanted); };
    // For an unknown name all are added, so that its error can suggest one.
    const bool unknown = std::ranges::none_of(prelude::sets(), is_it);
    for (const prelude::SetText& text : prelude::sets()) {
      if ((!unknown && !is_it(text)) || defined(text.name)) continue;
      sets_.emplace(text.name, parse_set(text.definition, lasting(use)));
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
