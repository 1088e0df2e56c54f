#include "crontab.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <utility>

#include "debian_cron.hpp"
#include "sched/ast/print.hpp"
#include "sched/grammar/crontab.hpp"
#include "sched/job/alerting.hpp"
#include "sched/os/account.hpp"
#include "sched/text/printable.hpp"

namespace sched::plan {
namespace {

constexpr std::string_view default_shell = "/bin/sh";

bool is_shell_name(std::string_view word) {
  const auto in_name = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
  };
  return !word.empty() && word.front() > '9' && std::ranges::all_of(word, in_name);
}

bool can_enter(const std::filesystem::path& folder) { return access((folder / ".").c_str(), X_OK) == 0; }

class CrontabReader {
 public:
  CrontabReader(std::string_view text, const Settings& settings, const CrontabSink& sink, Diagnostics& diagnostics)
      : text_{text},
        settings_{settings},
        options_{settings.crontab.value_or(CrontabOptions{})},
        sink_{sink},
        diagnostics_{diagnostics} {}

  void read() {
    const std::string user = options_.user.value_or(own_user_);
    if (settings_.purpose == Settings::Purpose::run && geteuid() == 0 && user != own_user_) {
      diagnostics_.push_back({{},
                              fmt::format("the jobs of the user '{}' would run as root", user),
                              fmt::format("sched never switches user; write: runuser -u {} -- sched run …", user)});
      return;
    }
    const std::filesystem::path home = home_folder().value_or("/");
    emit(ast::FolderStatement{{can_enter(home) ? "~" : "/"}});
    if (std::getenv("HOME") == nullptr) emit(ast::EnvStatement{"HOME", home});
    if (!user.empty()) emit(ast::EnvStatement{"LOGNAME", user});
    emit(ast::EnvStatement{"SHELL", std::string{default_shell}});

    const auto take = [this](grammar::CrontabLine line) { std::visit([this](auto& part) { this->add(part); }, line); };
    grammar::parse_crontab(text_, options_.system, take, diagnostics_);
    if (options_.user && !picked_any_) warn({}, fmt::format("this crontab has no job of the user '{}'", user));
  }

 private:
  [[nodiscard]] std::string_view at(Span span) const { return text_.substr(span.begin, span.end - span.begin); }

  void emit(ast::Statement statement) const {
    if (sink_.line) sink_.line(ast::print(statement));
    sink_.statement(std::move(statement), {});
  }

  void warn(Span span, std::string message, std::string hint = {}) {
    diagnostics_.push_back({span, std::move(message), std::move(hint), Severity::warning});
  }

  void add(const grammar::CrontabComment& comment) const {
    if (sink_.line) sink_.line(comment.text ? ";" + printable(at(*comment.text)) : "");
  }

  void add(const grammar::CrontabVariable& variable) {
    const std::string_view name = at(variable.name);
    const std::string value{at(variable.value)};
    if (!is_shell_name(name)) {
      return warn(variable.name, fmt::format("the variable '{}' is left out: a shell cannot read that name", name));
    }
    for (const std::string_view special : {"CRON_TZ", "SHELL", "MAILTO", "RANDOM_DELAY"}) {
      if (name == special || !same_name(name, special)) continue;
      warn(variable.name, fmt::format("'{}' is an ordinary variable: cron reads it only in capitals", name),
           fmt::format("write {}", special));
    }
    if (name == "LOGNAME") return;  // Cron does not let a crontab set it.
    if (name == "CRON_TZ") {
      if (!value.empty()) warn(variable.name, "Debian's cron ignores CRON_TZ; sched follows it, as cronie does");
      return emit(ast::ZoneStatement{{value.empty() ? settings_.zone.name() : value, variable.value}});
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
      warn(span, "no mail is sent: MAILTO takes plain addresses, with commas between them");
    }
    if (std::exchange(mails_, line.options.on_failure.has_value()) || mails_) emit(std::move(line));
  }

  /// Cron runs a job also if it cannot enter this folder.
  void set_home(ast::Clause<std::string> home) {
    if (settings_.looks_outside() && home.value.starts_with('/') && !can_enter(home.value)) {
      warn(home.span, "this folder cannot be entered, so the jobs below run in /");
      home.value = "/";
    }
    emit(ast::FolderStatement{std::move(home)});
  }

  void set_delay(const grammar::CrontabVariable& variable) {
    constexpr unsigned most_minutes = 24 * 60;
    const std::string_view digits = at(variable.value);
    unsigned minutes = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), minutes);
    if (!digits.empty() && (error != std::errc{} || end != digits.data() + digits.size() || minutes > most_minutes)) {
      diagnostics_.push_back({variable.value, fmt::format("RANDOM_DELAY takes minutes, from 0 to {}", most_minutes)});
      return;
    }
    jitter_ = std::chrono::minutes{minutes};
    if (minutes > 0) warn(variable.name, "Debian's cron ignores RANDOM_DELAY; sched follows it, as cronie does");
  }

  /// sched never switches user, so another user's job runs only if it is asked for by name.
  bool takes(const grammar::CrontabJob& job) {
    const std::string_view user = at(job.user);
    if (!options_.system) return true;
    if (options_.user) return user == *options_.user;
    if (options_.all_users || user == own_user_) return true;
    diagnostics_.push_back({job.user, fmt::format("this job is for the user '{}', and sched never switches user", user),
                            fmt::format("take that user's jobs with --user {0}, and run them as {0}", user)});
    return false;
  }

  /// Users such as `mail` and `sync` cannot be told from commands.
  void warn_of_user_column(const grammar::CrontabJob& job) {
    const std::string_view word = at(job.text).substr(0, at(job.text).find_first_of(" \t"));
    if (word != "root" && word != "www-data" && word != "nobody") return;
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
    if (!takes(line)) {
      if (sink_.line) sink_.line("; left out: a job of the user " + printable(at(line.user)));
      return;
    }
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
    head += "do ";
    // Without the jitter, so that a change of RANDOM_DELAY does not make new jobs.
    const std::string name_words = head + ast::print(*job.action);
    job.action->options.jitter = jitter_;
    if (sink_.line) sink_.line(head + ast::print(*job.action));
    sink_.statement(std::move(job), name_words);
  }

  std::string_view text_;
  const Settings& settings_;
  CrontabOptions options_;
  const CrontabSink& sink_;
  Diagnostics& diagnostics_;
  std::string own_user_ = user_name();
  ast::Clause<std::string> shell_{std::string{default_shell}};
  Duration jitter_{};
  bool mails_ = false;
  bool picked_any_ = false;
};

}  // namespace

void read_crontab(std::string_view text, const Settings& settings, const CrontabSink& sink, Diagnostics& diagnostics) {
  CrontabReader{text, settings, sink, diagnostics}.read();
}

}  // namespace sched::plan
