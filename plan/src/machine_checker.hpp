// Checks on what lies outside a plan's text: the files and variables that its jobs use.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "calls.hpp"
#include "sched/plan/plan.hpp"
#include "scope_checker.hpp"

namespace sched::plan {

/// The spans of all `faults` are places. For a preview, nothing is looked at.
class MachineChecker {
 public:
  MachineChecker(const CallChecker& calls, const ScopeChecker& scopes) : calls_{calls}, scopes_{scopes} {}

  /// The action, and each function that it reaches and that was not yet checked in this scope.
  void check(const ast::Action& action, const Scope& scope, std::uint32_t base, Diagnostics& faults);
  void check(const ast::Params& params, const Scope& scope, const Site& site, Diagnostics& faults) const;

 private:
  void check_leaf(const ast::Step& leaf, const Scope& scope, const Site& site, Diagnostics& faults);
  void check_value(const ast::Value& value, const Scope& scope, const Site& site, Diagnostics& faults) const;
  /// Whether one of the scope's files has the variable, or might have if it could be read.
  [[nodiscard]] bool may_be_in_file(const std::string& name, const Scope& scope) const;

  const CallChecker& calls_;
  const ScopeChecker& scopes_;
  const Scope* scope_ = nullptr;  ///< What the two below were found in. A scope's tasks come one after the other.
  std::map<std::string, ast::Box<Diagnostic>> files_;  ///< With why each cannot run, if it cannot.
  std::set<const ast::FunctionDefinition*> reached_;
  std::vector<std::pair<const ast::FunctionDefinition*, Site>> pending_;
  /// The names in each `env-file`. Nothing for one that cannot be read.
  mutable std::map<std::filesystem::path, std::optional<std::set<std::string>>> names_in_files_;
};

}  // namespace sched::plan
