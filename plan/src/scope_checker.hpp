// Checks the folder, the files of variables and the user that a plan sets for the jobs below. A line may stand above
// the `user` that it is for, so a folder or a file is looked at only once a job takes it, with that job's rights.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sched/os/account.hpp"
#include "sched/plan/plan.hpp"
#include "texts.hpp"

namespace sched::plan {

/// All spans are places. For a preview, nothing is looked at.
class ScopeChecker {
 public:
  ScopeChecker(Texts& texts, const Settings& settings) : texts_{texts}, settings_{settings} {}

  /// The account that the jobs of `user` would switch to. Null if there is none, or this process cannot.
  [[nodiscard]] const Account* account(const std::string& user) const;
  /// Whether things are to be looked at, and can be as that user would see them.
  [[nodiscard]] bool can_look_as(const std::string& user) const;
  /// Of a file or a folder that is missing. `run` goes on without it, since it may yet appear.
  [[nodiscard]] Severity severity() const;

  void see_user(const std::string& user, Span place);
  void see_folder(Span place) { folder_place_ = place; }
  void see_file(EnvFile file, Span place) { files_.emplace_back(std::move(file), place); }

  /// For a job, which takes all that has been seen.
  void check(const Scope& scope);
  void check_folder(const Scope& scope);
  /// The files hold no longer. Those that no job took are checked for `user`.
  void end_files(const std::string& user);

 private:
  void check_files(std::size_t first, const std::string& user);

  struct User {
    std::shared_ptr<const Account> account;
    std::string fault;  ///< Why its jobs cannot run, if they cannot.
  };
  [[nodiscard]] const User& look_up(const std::string& user) const;

  Texts& texts_;
  const Settings& settings_;
  mutable std::map<std::string, User> users_;
  std::optional<Span> folder_place_;  ///< Of the line that may have put the folder out of reach, until it is checked.
  std::vector<std::pair<EnvFile, Span>> files_;
  std::map<std::string, std::size_t> files_checked_;  ///< How many, for each user.
};

}  // namespace sched::plan
