// Checks on what lies outside a plan's text: the users, folders, files and variables that its jobs use.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "calls.hpp"
#include "sched/os/account.hpp"
#include "sched/plan/plan.hpp"

namespace sched::plan {

/// Each is looked at with the rights of the job's user, and for a preview not at all. The spans of `faults` are places.
class MachineChecker {
 public:
  MachineChecker(Texts& texts, const Settings& settings, const CallChecker& calls)
      : texts_{texts}, settings_{settings}, calls_{calls} {}

  /// The account that the jobs of `user` would switch to. Null if there is none, or this process cannot.
  [[nodiscard]] const Account* account(const std::string& user) { return look_up(user).account.get(); }

  void check_user(const std::string& user, Span place);
  void check_folder(const Scope& scope, Span place);
  void check_env_file(const EnvFile& file, const std::string& user, Span place);
  void check_value(const ast::Value& value, const Scope& scope, const Site& site, Diagnostics& faults);
  /// The action, and each function that it reaches and that was not yet checked in this scope.
  void check_action(const ast::Action& action, const Scope& scope, std::uint32_t base, Diagnostics& faults);

 private:
  struct User {
    std::shared_ptr<const Account> account;
    std::string fault;  ///< Why its jobs cannot run, if they cannot.
  };

  [[nodiscard]] const User& look_up(const std::string& user);
  [[nodiscard]] bool can_look_as(const std::string& user) {
    return settings_.looks_outside() && look_up(user).fault.empty();
  }
  void check_leaf(const ast::Step& leaf, const Scope& scope, const Site& site, Diagnostics& faults);
  /// Whether the file has the variable, or might have if it could be read.
  [[nodiscard]] bool may_set(const EnvFile& file, const std::string& name, const Account* reader);

  Texts& texts_;
  const Settings& settings_;
  const CallChecker& calls_;
  /// Of a file or a folder that is missing. `run` goes on without it, since it may yet appear.
  Severity severity_ = settings_.purpose == Settings::Purpose::check ? Severity::error : Severity::warning;
  std::map<std::string, User> users_;
  const Scope* scope_ = nullptr;  ///< What the two below were found in. A scope's tasks come one after the other.
  std::map<std::string, ast::Box<Diagnostic>> files_;  ///< With why each cannot run, if it cannot.
  std::set<const ast::FunctionDefinition*> reached_;
  std::vector<std::pair<const ast::FunctionDefinition*, Site>> pending_;
  /// The names in each `env-file`. Nothing for one that cannot be read.
  std::map<std::filesystem::path, std::optional<std::set<std::string>>> names_in_files_;
};

}  // namespace sched::plan
