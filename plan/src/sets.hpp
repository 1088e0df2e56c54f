// The named sets of a plan: its own, those of earlier texts, and as much of the prelude as it uses.
#pragma once

#include <memory>
#include <string>

#include "sched/ast/statement.hpp"
#include "sched/evaluator/schedule.hpp"
#include "texts.hpp"

namespace sched::plan {

/// The set of a definition that sched itself has written. It is of no text, so all its parts are at `span`.
[[nodiscard]] ast::Set parse_set(std::string_view definition, Span span);

/// Visits the sets that a schedule's rules allow or forbid.
void for_each_set(auto& schedule, const auto& visit) {
  for (auto& rule : schedule.rules) {
    for (auto& set : rule.allowed) visit(set);
    for (auto& set : rule.forbidden) visit(set);
  }
}

/// If not, it can be compiled with no plan at hand.
[[nodiscard]] bool needs_named_sets(const ast::RuleList& schedule);

class SetCollector {
 public:
  explicit SetCollector(Texts& texts) : texts_{texts} {}

  void define(ast::SetDefinition definition, std::uint32_t base);
  /// Keeps the uses of a set whose definition has an error from being errors too.
  void stand_in_for(std::string name, const ast::Set& set = ast::Set{
                                          {ast::Item{ast::Weekdays{std::chrono::Monday, std::chrono::Monday}}}});
  [[nodiscard]] bool has_stand_ins() const { return has_stand_ins_; }

  void note_uses(const ast::Set& set, std::uint32_t base);
  [[nodiscard]] bool defines(std::string_view name) const { return sets_.contains(name); }
  /// The places of the definitions that something names.
  [[nodiscard]] NameMap<Span> used_definitions() const;

  /// `syntax`, unless it is null, gets a copy of what the library is made from.
  [[nodiscard]] std::shared_ptr<const SetLibrary> finish(std::shared_ptr<const SetLibrary> outer,
                                                         NameMap<ast::Set>* syntax);

 private:
  void add_from_prelude(const SetLibrary* outer);
  /// A set is met again in schedules of other texts, so with several texts its spans must not depend on a base.
  [[nodiscard]] Span lasting(Span place) const { return texts_.all().size() > 1 ? portable(place) : place; }

  Texts& texts_;
  NameMap<ast::Set> sets_;
  NameMap<Span> definitions_;
  NameMap<Span> first_uses_;
  bool has_stand_ins_ = false;
};

}  // namespace sched::plan
