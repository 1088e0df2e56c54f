#include "convert/service.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <set>
#include <system_error>
#include <utility>

#include "convert/exec_line.hpp"
#include "files.hpp"
#include "sched/ast/limits.hpp"
#include "sched/job/env_file.hpp"
#include "sched/os/read_file.hpp"
#include "sched/text/lines.hpp"

namespace sched::plan {
namespace {

ast::Step in_turn(std::vector<ast::Step> steps) {
  return steps.size() == 1 ? std::move(steps.front()) : ast::Step{ast::Sequence{std::move(steps)}};
}

/// Whether `env-file` takes this line otherwise than systemd, which has no `export`, no comment after a value and no
/// `\n`, and drops a backslash outside quotes.
bool differs_from_systemd(std::string_view line) {
  const std::size_t equals = line.find('=');
  if (equals == std::string_view::npos) return false;
  if (!is_shell_name(trimmed(line.substr(0, equals)))) return line.starts_with("export ");
  const std::string_view value = line.substr(equals + 1);
  const std::string_view quoted = trimmed(value);
  if (!quoted.starts_with('"') && !quoted.starts_with('\'')) {
    return std::min({value.find(" #"), value.find("\t#"), value.substr(0, value.size() - 1).find('\\')}) < value.size();
  }
  for (std::size_t at = 1; at < quoted.size(); ++at) {
    if (quoted[at] == quoted.front()) return at + 1 < quoted.size();
    if (quoted.front() != '"' || quoted[at] != '\\') continue;
    if (quoted.substr(++at, 1).find_first_of("ntr") == 0) return true;
  }
  return false;
}

class ServiceConverter {
 public:
  explicit ServiceConverter(UnitReader& reader) : reader_{reader} {}

  ConvertedService convert() {
    read_user();
    read_folder();
    read_variables();
    read_files();
    read_commands();
    return std::move(result_);
  }

 private:
  std::string expand(std::string_view text) { return reader_.specifiers.expand(text); }

  void read_user() {
    if (reader_.manager != nullptr) user_ = reader_.manager->name;
    const UnitSetting* named = reader_.last("User");
    reader_.need_value(named, [this](std::string_view value) {
      if (reader_.manager != nullptr && expand(value) != user_) throw BadValue{"a user's own unit cannot switch user"};
      user_ = expand(value);
    });
    if (reader_.flag("DynamicUser")) {
      if (named == nullptr && reader_.manager == nullptr) user_ = "nobody";
      reader_.lose(reader_.last("DynamicUser"), fmt::format("the job runs as {}, in no sandbox", user_));
    }
    reader_.try_value(reader_.last("Group"), [this](std::string_view value) {
      if (expand(value) != (user_.empty() ? "root" : user_)) throw BadValue{"the job has its user's own groups"};
    });
    if (!user_.empty()) result_.statements.emplace_back(ast::UserStatement{{user_}});
  }

  /// Takes the `-` off a path that may be missing.
  static bool take_dash(std::string_view& path) {
    const bool dash = path.starts_with('-');
    path.remove_prefix(dash ? 1 : 0);
    return dash;
  }

  std::string absolute_path(std::string_view value) {
    std::string path = expand(value);
    if (!path.starts_with('/')) throw BadValue{"this is no absolute path"};
    return path;
  }

  void read_folder() {
    std::string folder = reader_.manager != nullptr ? "~" : "/";
    const UnitSetting* setting = reader_.last("WorkingDirectory");
    reader_.need_value(setting, [&](std::string_view value) {
      const bool may_be_missing = take_dash(value);
      folder = value == "~" ? "~" : absolute_path(value);
      if (!may_be_missing) return;
      const auto account = find_account(user_.empty() ? "root" : user_);
      std::error_code unknown;
      if (std::filesystem::is_directory(folder == "~" && account ? account->home.string() : folder, unknown)) return;
      reader_.lose(setting, "this machine lacks the folder, so the job runs in /, also once it is there");
      folder = "/";
    });
    result_.statements.emplace_back(ast::FolderStatement{{std::move(folder)}});
  }

  void read_variables() {
    for (const UnitSetting* setting : reader_.list("Environment")) {
      std::size_t bad = 0;
      reader_.try_value(setting, [&](std::string_view value) {
        while (const auto word = take_unit_word(value)) {
          const std::string assignment = expand(*word);
          const std::string name = assignment.substr(0, assignment.find('='));
          if (name.size() == assignment.size() || !is_shell_name(name)) {
            ++bad;
          } else {
            context_.variables[name] = assignment.substr(name.size() + 1);
          }
        }
      });
      if (bad > 0) reader_.lose(setting, "a word that is not NAME=value is passed over");
    }
    for (const auto& [name, value] : context_.variables)
      result_.statements.emplace_back(ast::EnvStatement{name, value});
  }

  /// They win over `Environment=`, wherever they stand.
  void read_files() {
    std::set<std::filesystem::path> seen;
    for (const UnitSetting* setting : reader_.list("EnvironmentFile")) {
      reader_.try_value(setting, [&](std::string_view value) {
        const bool optional = take_dash(value);
        const std::string path = absolute_path(value);
        if (path.find_first_of("*?[") != std::string::npos) throw BadValue{"env-file takes no wildcards"};
        result_.statements.emplace_back(ast::EnvFileStatement{"", {path}, optional});
        context_.has_files = true;
        if (seen.insert(path).second) look_into({"", path, path}, *setting);
      });
    }
  }

  /// systemd reads it as root, and sched as the job's user.
  void look_into(const EnvFile& file, const UnitSetting& setting) {
    if (!is_present(file.path)) return;
    const auto account = is_root() && !user_.empty() ? find_account(user_) : std::nullopt;
    try {
      for (auto& [name, value] : read_env_file(file, account ? &*account : nullptr))
        context_.in_files[name] = std::move(value);
      compare_lines(file, setting);
    } catch (const std::runtime_error& error) {
      if (is_root()) reader_.lose(&setting, fmt::format("{} {}", account ? user_ : "sched", error.what()));
    }
  }

  /// Names lines by their numbers only, since values are secret.
  void compare_lines(const EnvFile& file, const UnitSetting& setting) {
    const std::string text = read_top(file.path, limits::env_file_bytes).value_or("");
    std::vector<std::size_t> numbers;
    std::string_view rest = without_bom(text);
    for (std::size_t number = 1; !rest.empty(); ++number) {
      if (differs_from_systemd(trimmed(take_line(rest)))) numbers.push_back(number);
    }
    if (numbers.empty()) return;
    reader_.lose(&setting,
                 fmt::format("systemd reads line {} otherwise; write NAME='value' there, with nothing after it",
                             fmt::join(numbers, ", ")));
  }

  void add_steps(std::string_view key, std::vector<ast::Step>& steps) {
    for (const UnitSetting* setting : reader_.list(key)) {
      reader_.need_value(setting, [&](std::string_view value) {
        ExecLine line = read_exec_line(value, context_);
        std::ranges::move(line.steps, std::back_inserter(steps));
        for (const std::string& loss : line.losses) reader_.lose(setting, loss);
        for (const std::string& note : line.notes) reader_.note(*setting, note);
      });
    }
  }

  void read_commands() {
    const UnitSetting* type = reader_.last("Type");
    const bool oneshot = type != nullptr && type->value == "oneshot";
    if (type != nullptr && !oneshot && type->value != "simple" && type->value != "exec") {
      reader_.lose(type, "a run ends when its last command exits");
    }
    if (reader_.last("ExecStart") == nullptr) reader_.leave_out(nullptr, "it has no ExecStart=");
    if (const UnitSetting* condition = reader_.last("ExecCondition")) {
      reader_.lose(condition, "it is a step, so a run that it holds back counts as failed");
    }
    if (const UnitSetting* post = reader_.last("ExecStartPost"); post != nullptr && !oneshot) {
      reader_.lose(post, "it runs once ExecStart= has ended, not beside it");
    }

    context_.as_root = user_.empty() || user_ == "root" || reader_.manager != nullptr;
    std::vector<ast::Step> steps;
    for (const char* key : {"ExecCondition", "ExecStartPre", "ExecStart", "ExecStartPost", "ExecStop"})
      add_steps(key, steps);
    read_timeout(oneshot, steps.size());
    ast::Action& action = result_.action;
    action.step = in_turn(std::move(steps));
    std::vector<ast::Step> always;
    add_steps("ExecStopPost", always);
    if (always.empty()) return;
    reader_.note(*reader_.last("ExecStopPost"), "as on-failure, it also follows missed runs");
    const ast::Step hook = in_turn(std::move(always));
    action.options.on_success = hook;
    // With no `try`, a failure would have it run again for an hour.
    action.options.on_failure = std::holds_alternative<ast::Try>(hook.value) ? hook : ast::Step{ast::Try{{hook}}};
  }

  /// A oneshot is starting for as long as it runs.
  void read_timeout(bool oneshot, std::size_t steps) {
    const UnitSetting* setting =
        oneshot ? reader_.last("TimeoutStartSec", "TimeoutSec") : reader_.last("RuntimeMaxSec");
    reader_.try_value(setting, [&](std::string_view value) {
      const auto limit = read_time_span(value);
      if (limit.value_or(Duration{}) == Duration{}) return;
      result_.action.options.timeout = limit;
      if (steps > 1) reader_.note(*setting, "the timeout is for all the steps together");
    });
  }

  UnitReader& reader_;
  std::string user_;
  ServiceContext context_{reader_.specifiers};
  ConvertedService result_;
};

}  // namespace

ConvertedService convert_service(UnitReader& service) { return ServiceConverter{service}.convert(); }

}  // namespace sched::plan
