// What every Schedule is, behind its public face.
#pragma once

#include <memory>

#include "rules/compiled_rule.hpp"
#include "sched/evaluator/schedule.hpp"

namespace sched::evaluation {

class CompiledSchedule : public Schedule {
 public:
  /// Its rules have only their syntax, until they are compiled or copied and `finish` is called.
  CompiledSchedule(ast::Schedule&& syntax, std::shared_ptr<const SetLibrary> sets, const Zone& default_zone);

  /// False if it reported an error.
  [[nodiscard]] bool compile_rules(const Vocabulary& vocabulary, Diagnostics& diagnostics);
  void finish();

  Few<CompiledRule> rules;

 private:
  void match_presets();
};

inline const Few<CompiledRule>& rules_of(const Schedule& schedule) {
  return static_cast<const CompiledSchedule&>(schedule).rules;
}

}  // namespace sched::evaluation
