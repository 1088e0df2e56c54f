#include "scope_checker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <stdexcept>
#include <system_error>

#include "files.hpp"
#include "sched/job/env_file.hpp"
#include "sched/os/file_system.hpp"

namespace sched::plan {

const ScopeChecker::User& ScopeChecker::look_up(const std::string& user) const {
  const auto [known, fresh] = users_.try_emplace(user);
  if (!fresh) return known->second;
  try {
    std::shared_ptr<const Account> account = account_to_switch_to(user);
    const ActingAs trial{account.get()};  // Root may lack the right, as in a user namespace.
    known->second.account = std::move(account);
  } catch (const std::runtime_error& error) {
    known->second.fault = printable(error.what());
  }
  return known->second;
}

const Account* ScopeChecker::account(const std::string& user) const { return look_up(user).account.get(); }

bool ScopeChecker::can_look_as(const std::string& user) const {
  return settings_.looks_outside() && look_up(user).fault.empty();
}

Severity ScopeChecker::severity() const {
  return settings_.purpose == Settings::Purpose::check ? Severity::error : Severity::warning;
}

void ScopeChecker::see_user(const std::string& user, Span place) {
  if (!folder_place_) folder_place_ = place;
  if (!settings_.is_for_running() || look_up(user).fault.empty()) return;
  std::string hint;
  if (settings_.crontab) {
    hint = is_root() ? "create the account, or take one user's jobs with --user NAME"
                     : fmt::format("run sched as root, or take that user's jobs with --user {0} and run them as {0}",
                                   printable(user));
  } else if (settings_.purpose == Settings::Purpose::check) {
    hint = "to check a plan for another machine, add --syntax";
  }
  texts_.report({place, look_up(user).fault, std::move(hint)});
}

void ScopeChecker::check_folder(const Scope& scope) {
  const std::string& user = scope.user;
  const std::optional<Span> place = std::exchange(folder_place_, std::nullopt);
  if (!place || !can_look_as(user)) return;
  const ActingAs acting{account(user)};
  if (can_enter(scope.folder)) return;
  const std::string cause = last_cause();
  texts_.report({*place,
                 fmt::format("{}cannot work in '{}': {}", user.empty() ? "" : printable(user) + ' ',
                             scope.folder.string(), cause),
                 user.empty() ? "" : "give these jobs another with a line such as: folder \"/tmp\"", severity()});
}

void ScopeChecker::check_files(std::size_t first, const std::string& user) {
  if (first == files_.size() || !can_look_as(user)) return;
  const Account* reader = account(user);
  const bool own = reader == nullptr || reader->user == 0;
  for (const auto& [file, place] : std::span{files_}.subspan(first)) {
    std::error_code unknown;
    const bool there = std::filesystem::exists(file.path, unknown);
    try {
      (void)read_env_file(file, reader);
      if (!own || !there) continue;
      if (auto fault = why_unfit_for_root(file.path, settings_)) texts_.report({place, *std::move(fault), unfit_hint});
    } catch (const std::runtime_error& error) {
      const bool lost = !there && !file.written.starts_with('/');
      // A user who deletes a file must not keep the jobs of the others from loading.
      texts_.report({place, own ? error.what() : fmt::format("{} {}", printable(user), error.what()),
                     lost ? fmt::format("it is looked for at {}", file.path.string()) : "",
                     own ? Severity::error : severity()});
    }
  }
}

void ScopeChecker::check(const Scope& scope) {
  check_folder(scope);
  check_files(std::exchange(files_checked_[scope.user], files_.size()), scope.user);
}

void ScopeChecker::end_files(const std::string& user) {
  std::size_t taken = 0;
  for (const auto& [name, count] : std::exchange(files_checked_, {})) taken = std::max(taken, count);
  check_files(taken, user);
  files_.clear();
}

}  // namespace sched::plan
