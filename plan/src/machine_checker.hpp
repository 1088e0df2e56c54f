// Checks on what lies outside a plan's text: the files, folders and variables that its jobs use.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "calls.hpp"
#include "sched/plan/plan.hpp"

namespace sched::plan {

/// The spans of all `faults` are places. For a preview, nothing is looked at.
class MachineChecker {
 public:
  MachineChecker(Settings::Purpose purpose, const CallChecker& calls) : purpose_{purpose}, calls_{calls} {}

  /// The folder that a `folder` line names, from the folder of its plan.
  [[nodiscard]] std::filesystem::path enter(const ast::FolderStatement& line, const Text& text,
                                            Diagnostics& faults) const;

  /// The action, and each function that it reaches and that was not yet checked in this scope.
  void check(const ast::Action& action, const Scope& scope, std::uint32_t base, Diagnostics& faults);
  void check(const ast::Params& params, const Scope& scope, const Site& site, Diagnostics& faults) const;

 private:
  void check_leaf(const ast::Step& leaf, const Scope& scope, const Site& site, Diagnostics& faults);
  void check_value(const ast::Value& value, const Scope& scope, const Site& site, Diagnostics& faults) const;
  /// `run` goes on without a file, which may yet appear.
  [[nodiscard]] Severity severity() const;

  Settings::Purpose purpose_;
  const CallChecker& calls_;
  const Scope* scope_ = nullptr;  ///< What the two below were found in. A scope's tasks come one after the other.
  std::map<std::string, ast::Box<Diagnostic>> files_;  ///< With why each cannot run, if it cannot.
  std::set<const ast::FunctionDefinition*> reached_;
  std::vector<std::pair<const ast::FunctionDefinition*, Site>> pending_;
};

}  // namespace sched::plan
