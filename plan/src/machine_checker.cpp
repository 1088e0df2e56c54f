#include "machine_checker.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "files.hpp"
#include "sched/ast/walk.hpp"
#include "sched/job/env_file.hpp"
#include "sched/os/file_system.hpp"
#include "sched/os/read_file.hpp"
#include "sched/text/lines.hpp"

namespace sched::plan {
namespace {

/// For a file that is missing: one beside it whose name differs only in letter case, or in the codes of its accents.
std::string namesake_hint(const std::filesystem::path& file) {
  std::error_code error;
  int looked_at = 0;
  for (std::filesystem::directory_iterator entry{file.parent_path(), error};
       !error && entry != end(entry) && ++looked_at < 1000; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name != file.filename() && same_name(name, file.filename().native())) {
      return fmt::format("there is '{}', which differs in letter case or in how its accents are encoded", name);
    }
  }
  return {};
}

ast::Box<Diagnostic> why_not_runnable(const std::filesystem::path& folder, const std::string& path) {
  const auto fault = [&path](std::string_view cause, std::string hint = {}) {
    return Diagnostic{{}, fmt::format("cannot run '{}': {}", path, cause), std::move(hint)};
  };
  const std::filesystem::path file = folder / path;
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) {
    const std::string cause = last_cause();
    if (std::string hint = namesake_hint(file); !hint.empty()) return fault(cause, std::move(hint));
    return fault(cause, path.starts_with('/') ? "" : fmt::format("it is looked for in {}", folder.string()));
  }
  if (!S_ISREG(status.st_mode)) return fault("it is not a file");
  const bool executable = faccessat(AT_FDCWD, file.c_str(), X_OK, AT_EACCESS) == 0;
  const auto top = read_top(file, 256);
  if (!top) return executable ? ast::Box<Diagnostic>{} : fault(last_cause());
  if (without_bom(*top).starts_with("#!")) {
    const bool carriage_return = top->find('\r') < top->find('\n');
    return carriage_return ? fault("its #! line ends in a carriage return", "save it with Unix line ends")
                           : ast::Box<Diagnostic>{};
  }
  if (executable && top->find('\0') != std::string::npos) return {};
  return fault(executable ? "it is no program and has no #! line" : "it is not executable and has no #! line",
               "start it with a line such as #!/bin/sh");
}

}  // namespace

const MachineChecker::User& MachineChecker::look_up(const std::string& user) {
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

void MachineChecker::check_user(const std::string& user, Span place) {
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

void MachineChecker::check_folder(const Scope& scope, Span place) {
  const std::string& user = scope.user;
  if (!can_look_as(user)) return;
  const ActingAs acting{account(user)};
  if (can_enter(scope.folder)) return;
  const std::string cause = last_cause();
  texts_.report({place,
                 fmt::format("{}cannot work in '{}': {}", user.empty() ? "" : printable(user) + ' ',
                             scope.folder.string(), cause),
                 user.empty() ? "" : "give these jobs another with a line such as: folder \"/tmp\"", severity_});
}

void MachineChecker::check_env_file(const EnvFile& file, const std::string& user, Span place) {
  if (!can_look_as(user)) return;
  const Account* reader = account(user);
  const bool own = reader == nullptr || reader->user == 0;
  const bool there = is_present(file.path);
  try {
    (void)read_env_file(file, reader);
    if (!own || !there) return;
    if (auto fault = why_unfit_for_root(file.path, settings_)) texts_.report({place, *std::move(fault), unfit_hint});
  } catch (const std::runtime_error& error) {
    const bool lost = !there && !file.written.starts_with('/');
    // A user who deletes a file must not keep the jobs of the others from loading.
    texts_.report({place, own ? error.what() : fmt::format("{} {}", printable(user), error.what()),
                   lost ? fmt::format("it is looked for at {}", file.path.string()) : "",
                   own ? Severity::error : severity_});
  }
}

bool MachineChecker::may_set(const EnvFile& file, const std::string& name, const Account* reader) try {
  if (!file.name.empty()) return file.name == name;
  const auto [known, fresh] = names_in_files_.try_emplace(file.path);
  auto& names = known->second;
  if (fresh) {
    const Variables::Entries entries = read_env_file(file, reader);
    names.emplace();
    for (const auto& entry : entries) names->insert(entry.first);
  }
  return !names || names->contains(name);
} catch (const std::runtime_error&) {
  return true;
}

void MachineChecker::check_value(const ast::Value& value, const Scope& scope, const Site& site, Diagnostics& faults) {
  if (value.kind != ast::Value::Kind::env || !can_look_as(scope.user)) return;
  const Account* other = account(scope.user);
  const bool given =
      other != nullptr ? Variables::of(*other).find(value.text) != nullptr : std::getenv(value.text.c_str()) != nullptr;
  const auto sets_it = [&](const EnvFile& file) { return may_set(file, value.text, other); };
  if (given || scope.env.find(value.text) != nullptr || std::ranges::any_of(scope.env.files(), sets_it)) return;
  faults.push_back({site(value.span), fmt::format("the environment variable {} is not set", value.text),
                    fmt::format("{} add above the job: env {} \"value\"",
                                other != nullptr ? "a job with a user has none of sched's variables;" : "export it, or",
                                value.text)});
}

void MachineChecker::check_leaf(const ast::Step& leaf, const Scope& scope, const Site& site, Diagnostics& faults) {
  for_each_value(leaf, [&](const ast::Value& value) { check_value(value, scope, site, faults); });
  if (const auto* file = std::get_if<ast::RunFile>(&leaf.value)) {
    const auto [known, fresh] = files_.try_emplace(file->path);
    if (fresh) {
      const ActingAs acting{account(scope.user)};
      known->second = why_not_runnable(scope.folder, file->path);
    }
    if (const auto& fault = known->second) faults.push_back({site(leaf.span), fault->message, fault->hint, severity_});
  } else if (const auto* call = std::get_if<ast::Call>(&leaf.value)) {
    const ast::FunctionDefinition* function = calls_.find(call->name);
    if (function != nullptr && reached_.insert(function).second) {
      pending_.emplace_back(function, calls_.site_of(*function, site(leaf.span)));
    }
  }
}

void MachineChecker::check_action(const ast::Action& action, const Scope& scope, std::uint32_t base,
                                  Diagnostics& faults) {
  if (!can_look_as(scope.user)) return;
  if (std::exchange(scope_, &scope) != &scope) {
    files_.clear();
    reached_.clear();
  }
  Site site{base};
  const auto visit = [&](const ast::Step& leaf) { check_leaf(leaf, scope, site, faults); };
  for (const ast::Param& param : action.options.params) check_value(param.value, scope, site, faults);
  for_each_action_leaf(action, visit);
  while (!pending_.empty()) {
    const ast::FunctionDefinition& function = *pending_.back().first;
    site = pending_.back().second;
    pending_.pop_back();
    for (const ast::Parameter& parameter : function.parameters) {
      if (parameter.fallback) check_value(*parameter.fallback, scope, site, faults);
    }
    for_each_leaf(function.body, visit);
  }
}

}  // namespace sched::plan
