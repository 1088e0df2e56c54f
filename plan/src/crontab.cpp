#include "crontab.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>
#include <stdexcept>
#include <utility>

#include "debian_cron.hpp"
#include "sched/ast/print.hpp"
#include "sched/grammar/crontab.hpp"
#include "sched/grammar/parse.hpp"
#include "sched/job/alerting.hpp"
#include "sched/os/account.hpp"
#include "sched/os/file_system.hpp"
#include "sched/text/clip.hpp"
#include "sched/text/lines.hpp"

namespace sched::plan {
namespace {

constexpr std::string_view default_shell = "/bin/sh";

std::string_view first_word(std::string_view text) { return text.substr(0, text.find_first_of(" \t")); }

/// Users such as `mail` and `sync` cannot be told from commands, unless no shell could read what follows as arguments.
bool begins_with_user(std::string_view command) {
  const std::string_view word = first_word(command);
  if (word == "root" || word == "www-data" || word == "nobody") return true;
  const std::string_view rest = trimmed(command.substr(word.size()));
  const bool is_name = word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string_view::npos;
  const bool is_keyword = word == "time" || word == "if" || word == "while" || word == "until";
  return is_name && !is_keyword && rest.starts_with("if [ ") && rest.find("; then ") != std::string_view::npos;
}

bool fits_user_line(const std::string& user) {
  Diagnostics faults;
  grammar::parse_plan(ast::print(ast::Statement{ast::UserStatement{{user}}}), [](ast::Statement&&) {}, faults);
  return faults.empty();
}

class CrontabReader {
 public:
  CrontabReader(std::string_view text, const Settings& settings, const TakeStatement& take, Section* plan,
                Diagnostics& diagnostics)
      : text_{text},
        settings_{settings},
        options_{settings.crontab.value_or(CrontabOptions{})},
        take_{take},
        plan_{plan},
        diagnostics_{diagnostics} {}

  void read() {
    if (options_.user && (is_root() || plan_ != nullptr)) {
      switch_user({*options_.user});
    } else if (options_.user || !options_.system) {
      const std::filesystem::path home = home_folder().value_or("/");
      emit(ast::FolderStatement{{can_enter(home) ? "~" : "/"}});
      if (std::getenv("HOME") == nullptr) emit(ast::EnvStatement{"HOME", home});
      if (const std::string user = options_.user.value_or(user_name()); !user.empty())
        emit(ast::EnvStatement{"LOGNAME", user});
    }
    emit(ast::EnvStatement{"SHELL", std::string{default_shell}});

    const auto take = [this](grammar::CrontabLine line) { std::visit([this](auto& part) { this->add(part); }, line); };
    grammar::parse_crontab(text_, options_.system, take, diagnostics_);
    if (options_.system && options_.user && !picked_any_)
      warn({}, fmt::format("this crontab has no job of the user '{}'", *options_.user));
  }

 private:
  [[nodiscard]] std::string_view at(Span span) const { return text_.substr(span.begin, span.end - span.begin); }

  void emit(ast::Statement statement) const {
    if (plan_ != nullptr) plan_->add(statement);
    take_(std::move(statement), {});
  }

  void warn(Span span, std::string message, std::string hint = {}) {
    diagnostics_.push_back({span, std::move(message), std::move(hint), Severity::warning});
  }

  void leave_out(Span span, std::string message) {
    if (plan_ != nullptr) plan_->note_loss(message);
    warn(span, std::move(message));
  }

  /// Of a user whom this process cannot act as, it is taken on trust if it is there.
  [[nodiscard]] bool user_can_enter(const std::filesystem::path& folder) const {
    try {
      const ActingAs acting{account_to_switch_to(user_).get()};
      return can_enter(folder);
    } catch (const std::runtime_error&) {
      return can_enter(folder) || errno == EACCES;
    }
  }

  void switch_user(ast::Clause<std::string> user) {
    user_ = user.value;
    if (!fits_user_line(user_))
      return diagnostics_.push_back(
          {user.span, fmt::format("'{}' cannot be the name of a user", printable(clipped(user_, 60)))});
    emit(ast::UserStatement{std::move(user)});
    if (home_) {
      set_home(*home_);
    } else {
      const auto account = find_account(user_);
      emit(ast::FolderStatement{{!account || user_can_enter(account->home) ? "~" : "/"}});
    }
    emit(ast::EnvStatement{"LOGNAME", user_});
  }

  void add(const grammar::CrontabComment& comment) const {
    if (plan_ != nullptr) plan_->lines.push_back({comment.text ? ";" + printable(at(*comment.text)) : ""});
  }

  void set_zone(ast::Clause<std::string> zone) {
    const bool by_default = zone.value.empty();
    if (by_default) zone.value = settings_.zone.name();
    if (plan_ == nullptr || plan_->job_name.empty()) return emit(ast::ZoneStatement{std::move(zone)});
    // A line would also hold for the inputs that follow.
    zone_clause_ = by_default ? "" : "zone " + zone.value + ' ';
    take_(ast::ZoneStatement{std::move(zone)}, {});
  }

  void add(const grammar::CrontabVariable& variable) {
    const std::string_view name = at(variable.name);
    const std::string value{at(variable.value)};
    if (!is_shell_name(name)) {
      return leave_out(variable.name,
                       fmt::format("the variable '{}' is left out: a shell cannot read that name", name));
    }
    for (const std::string_view special : {"CRON_TZ", "SHELL", "MAILTO", "RANDOM_DELAY"}) {
      if (name == special || !same_name(name, special)) continue;
      warn(variable.name, fmt::format("'{}' is an ordinary variable: cron reads it only in capitals", name),
           fmt::format("write {}", special));
    }
    if (name == "LOGNAME") return;  // Cron does not let a crontab set it.
    if (name == "CRON_TZ") {
      if (!value.empty()) warn(variable.name, "Debian's cron ignores CRON_TZ; sched follows it, as cronie does");
      return set_zone({value, variable.value});
    }
    emit(ast::EnvStatement{std::string{name}, value, variable.value});
    if (name == "SHELL") shell_ = {value.empty() ? std::string{default_shell} : value, variable.value};
    if (name == "HOME" && !value.empty()) set_home({value, variable.value});
    if (name == "RANDOM_DELAY") set_delay(variable);
    if (name == "MAILTO") set_recipients({.text = value, .span = variable.value});
  }

  /// As `defaults`, so that the jobs keep their names.
  void set_recipients(ast::Value list) {
    const Span span = list.span;
    ast::DefaultsStatement line;
    if (!mail_addresses(list.text).empty()) {
      line.options.on_failure = ast::Step{ast::Call{"mail", {std::move(list)}}, span};
    } else if (!list.text.empty()) {
      leave_out(span, "no mail is sent: MAILTO takes plain addresses, with commas between them");
    }
    if (std::exchange(mails_, line.options.on_failure.has_value()) || mails_) emit(std::move(line));
  }

  /// Cron runs a job also if it cannot enter this folder.
  void set_home(ast::Clause<std::string> home) {
    home_ = home;
    if (settings_.looks_outside() && home.value.starts_with('/') && !user_can_enter(home.value)) {
      warn(home.span, "this folder cannot be entered, so the jobs below run in /");
      home.value = "/";
    }
    emit(ast::FolderStatement{std::move(home)});
  }

  void set_delay(const grammar::CrontabVariable& variable) {
    constexpr unsigned most_minutes = 24 * 60;
    const std::string_view digits = at(variable.value);
    const auto minutes = digits.empty() ? 0U : number_up_to(digits, most_minutes);
    if (!minutes)
      return diagnostics_.push_back(
          {variable.value, fmt::format("RANDOM_DELAY takes minutes, from 0 to {}", most_minutes)});
    jitter_ = std::chrono::minutes{*minutes};
    if (*minutes > 0) warn(variable.name, "Debian's cron ignores RANDOM_DELAY; sched follows it, as cronie does");
  }

  void warn_of_user_column(const grammar::CrontabJob& job) {
    if (!begins_with_user(at(job.text))) return;
    const std::string_view word = first_word(at(job.text));
    warn({job.text.begin, job.text.begin + static_cast<std::uint32_t>(word.size())},
         fmt::format("'{}' is run as a command", word), "if this crontab has a user column, add --system");
  }

  [[nodiscard]] ast::Step step_of(const grammar::CrontabJob& job) const {
    const ast::Value command{.text = job.command};
    const auto input = job.input.empty() ? std::nullopt : std::optional{ast::Value{.text = job.input}};
    if (shell_.value == default_shell) return {ast::Shell{command, input}, job.text};
    return {ast::RunFile{shell_.value, {{.text = "-c"}, command}, input}, shell_.span};
  }

  void add(grammar::CrontabJob& line) {
    const std::string user{at(line.user)};
    if (options_.system && options_.user && user != *options_.user) {
      if (plan_ != nullptr) plan_->comment("left out: a job of the user " + user);
      return;
    }
    if (options_.system && !options_.user && user != user_) switch_user({user, line.user});
    picked_any_ = true;
    if (!options_.system) warn_of_user_column(line);
    compare_with_debian(text_, line, diagnostics_);

    const bool single = at(line.flags).find('s') != std::string_view::npos;
    const Span action{line.flags.end > 0 ? line.flags.begin : line.text.begin, line.text.end};
    ast::Job job{.action = {{step_of(line), {.overlap = single ? ast::Overlap::skip : ast::Overlap::allow}, action}},
                 .span = {line.rule.span.begin, line.text.end}};
    job.schedule.span = line.rule.span;
    job.schedule.rules.push_back(std::move(line.rule));

    std::string head;
    for (const Span field : line.fields) head.append(at(field)) += ' ';
    // Without the jitter, so that a change of RANDOM_DELAY does not make new jobs.
    const std::string name_words = head + "do " + ast::print(*job.action);
    job.action->options.jitter = jitter_;
    if (plan_ != nullptr) plan_->add_job(head + zone_clause_, *job.action);
    take_(std::move(job), name_words);
  }

  std::string_view text_;
  const Settings& settings_;
  CrontabOptions options_;
  const TakeStatement& take_;
  Section* plan_;
  Diagnostics& diagnostics_;
  std::string user_;  ///< Of the last `user` line.
  std::optional<ast::Clause<std::string>> home_;
  std::string zone_clause_;
  ast::Clause<std::string> shell_{std::string{default_shell}};
  Duration jitter_{};
  bool mails_ = false;
  bool picked_any_ = false;
};

}  // namespace

bool has_user_column(std::string_view text) {
  bool found = false;
  Diagnostics none;
  const auto look = [&](const grammar::CrontabLine& line) {
    const auto* job = std::get_if<grammar::CrontabJob>(&line);
    found = found || (job != nullptr && begins_with_user(job->command));
  };
  grammar::parse_crontab(text, false, look, none);
  return found;
}

void read_crontab(std::string_view text, const Settings& settings, const TakeStatement& take, Section* plan,
                  Diagnostics& diagnostics) {
  CrontabReader{text, settings, take, plan, diagnostics}.read();
}

}  // namespace sched::plan
