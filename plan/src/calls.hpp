// The functions of a plan, and the checks on calls and params.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sched/job/job.hpp"
#include "texts.hpp"

namespace sched::plan {

/// A param that must come from the job: by `with`, by the preset of every rule, or from an upstream.
struct ParamNeed {
  Span place;
  std::string_view function;  ///< The function that requires it; empty for a plain `:param`.
  std::string hint;
};
using ParamNeeds = std::map<std::string_view, ParamNeed, NameOrder>;

class CallChecker {
 public:
  /// With `any_function`, a name that is not known is taken for a function of some other plan.
  CallChecker(Texts& texts, std::shared_ptr<const Functions> outer, const std::vector<std::string>& host_functions,
              bool any_function);

  void define(ast::FunctionDefinition definition, std::uint32_t base);
  /// Keeps the calls of a function whose definition has an error from being errors too.
  void stand_in_for(std::string name) { unchecked_.emplace(std::move(name), true); }

  /// Ends the definitions, and checks each.
  [[nodiscard]] std::shared_ptr<const Functions> finish();

  /// Checks the action's calls. Returns what its own `with` leaves unfilled. The spans of `faults` are places.
  [[nodiscard]] ParamNeeds check(const ast::Action& action, std::uint32_t base, Diagnostics& faults);
  /// Reports the needs that some rule's preset does not meet.
  static void check(const ParamNeeds& needs, const ast::Action& action, const Schedule& schedule, Diagnostics& faults);

  /// Whether the action is sound whatever else the plan and the machine hold, unless `hides_built_in`.
  [[nodiscard]] static bool is_self_contained(const ast::Action& action);
  /// After `finish`: whether a function has the name of a built-in one.
  [[nodiscard]] bool hides_built_in() const;

  /// After `finish`: whether neither the plan nor the host has a function in place of this built-in one.
  [[nodiscard]] bool is_built_in(std::string_view name) const;

  /// Null unless the plan or an earlier text defines it.
  [[nodiscard]] const ast::FunctionDefinition* find(std::string_view name) const;
  /// Where the body of a function is, as seen from a call.
  [[nodiscard]] Site site_of(const ast::FunctionDefinition& function, Span call) const;

 private:
  /// What a step or a function comes to, with all that it calls.
  struct Summary {
    ParamNeeds needs;
    int depth = 0;
    std::uint64_t steps = 0;
    std::set<std::string_view, NameOrder> results;  ///< Those that are set by now.
    std::vector<std::string_view> latest;           ///< The same, in the order in which they were set.

    void need(std::string_view name, ParamNeed why);
    void set(std::string_view name);
  };

  void add_step(const ast::Step& step, const Site& site, Summary& summary, Diagnostics& faults);
  void add_sides(const ast::Parallel& group, const Site& site, Summary& summary, Diagnostics& faults);
  void add_leaf(const ast::Step& leaf, const Site& site, Summary& summary, Diagnostics& faults);
  void add_call(const ast::FunctionDefinition& function, const ast::Call& call, Span at, Summary& summary,
                Diagnostics& faults);
  /// Null, with a fault, if the call would recur or nest too deep.
  const Summary* summarise(const ast::FunctionDefinition& function, Span call, Diagnostics& faults);
  [[nodiscard]] std::string suggest(std::string_view name);

  Texts& texts_;
  std::shared_ptr<const Functions> functions_;
  Functions own_;
  NameMap<Span> places_;     ///< Of the names of its own functions.
  NameMap<bool> unchecked_;  ///< These take any arguments.
  bool any_function_;
  std::map<const ast::FunctionDefinition*, Summary> summaries_;
  std::vector<const ast::FunctionDefinition*> callers_;
  std::vector<std::string_view> known_names_;
};

}  // namespace sched::plan
