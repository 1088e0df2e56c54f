#include "crontab.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sched/ast/limits.hpp"
#include "sched/ast/print.hpp"
#include "sched/grammar/crontab.hpp"
#include "sched/os/account.hpp"

namespace sched::plan {
namespace {

constexpr std::string_view default_shell = "/bin/sh";

bool is_word_of(std::string_view word, std::string_view marks) {
  return !word.empty() && std::ranges::all_of(word, [marks](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           marks.find(c) != std::string_view::npos;
  });
}

ast::Value text_value(std::string text) { return {.text = std::move(text)}; }

/// Ends the parse.
struct TooManyJobs {
  Span first;
};

class Translator {
 public:
  Translator(Original& original, const CrontabOptions& options, std::string default_zone)
      : original_{original},
        options_{options},
        default_zone_{std::move(default_zone)},
        own_user_{options.system ? user_name() : ""} {}

  std::string translate() {
    write({}, "folder \"~\"\n");
    const auto take = [this](const auto& line) { std::visit([this](const auto& part) { this->add(part); }, line); };
    try {
      grammar::parse_crontab(original_.text, options_.system, take, original_.diagnostics);
    } catch (const TooManyJobs& excess) {
      original_.diagnostics.push_back(
          {excess.first, fmt::format("this crontab is over the limit of {} jobs", limits::jobs)});
      return {};
    }
    if (options_.user && !picked_any_) {
      warn({}, fmt::format("this crontab has no job of the user '{}'", *options_.user));
    }
    return std::move(plan_);
  }

 private:
  [[nodiscard]] std::string_view at(Span span) const {
    return std::string_view{original_.text}.substr(span.begin, span.end - span.begin);
  }

  void write(Span origin, std::string_view text) {
    original_.passages.push_back({static_cast<std::uint32_t>(plan_.size()), origin});
    plan_ += text;
  }

  void warn(Span span, std::string message, std::string hint = {}) {
    original_.diagnostics.push_back({span, std::move(message), std::move(hint), Severity::warning});
  }

  void add(const grammar::CrontabComment& comment) {
    // Nothing is ever reported in a comment, so it needs no passage.
    plan_ += comment.text ? ";" + printable(at(*comment.text)) + "\n" : "\n";
  }

  void add(const grammar::CrontabVariable& variable) {
    const std::string_view name = at(variable.name);
    const std::string_view value = at(variable.value);
    if (!is_word_of(name, "_") || name.front() <= '9') {
      warn(variable.name, fmt::format("the variable '{}' is left out: a shell cannot read that name", name));
      return;
    }
    for (const std::string_view special : {"CRON_TZ", "SHELL", "MAILTO"}) {
      if (name == special || !same_name(name, special)) continue;
      warn(variable.name, fmt::format("'{}' is an ordinary variable: cron reads it only in capitals", name),
           fmt::format("write {}", special));
    }
    if (name == "LOGNAME") return;  // Cron does not let a crontab set it.
    if (name == "CRON_TZ") return set_zone(variable.value);
    write(variable.value, ast::print(ast::Statement{ast::EnvStatement{std::string{name}, std::string{value}}}) + "\n");
    if (name == "SHELL") shell_ = {value.empty() ? default_shell : value, variable.value};
    if (name == "HOME" && !value.empty()) {
      write(variable.value, "folder ");
      write(variable.value, ast::quote(value) + "\n");
    }
    if (name == "MAILTO" && !value.empty()) {
      const std::string mail = R"(echo "$SCHED_OUTPUT" | mail -s "$SCHED_JOB: $SCHED_OUTCOME" "$MAILTO")";
      warn(variable.name, "MAILTO is not honoured: sched sends no mail",
           fmt::format("to be mailed about failures, end a job with: on-failure {{{}}}", mail));
    }
  }

  void set_zone(Span value) {
    const std::string_view zone = at(value).empty() ? default_zone_ : at(value);
    if (!is_word_of(zone, "/_+-")) {
      original_.diagnostics.push_back({value, fmt::format("unknown time zone '{}'", zone)});
      return;
    }
    write(value, "zone ");
    write(value, std::string{zone} + "\n");
  }

  /// sched never switches user, so another user's job runs only if it is asked for by name.
  bool takes(const grammar::CrontabJob& job) {
    const std::string_view user = at(job.user);
    if (!options_.system) return true;
    if (options_.user) return user == *options_.user;
    if (options_.all_users || user == own_user_) return true;
    original_.diagnostics.push_back({job.user,
                                     fmt::format("this job is for the user '{}', and sched never switches user", user),
                                     fmt::format("take that user's jobs with --user {0}, and run them as {0}", user)});
    return false;
  }

  /// A user column or a sixth field. Users such as `mail` and `sync` cannot be told from commands.
  void warn_of_extra_column(const grammar::CrontabJob& job) {
    const std::string_view word = at(job.text).substr(0, at(job.text).find_first_of(" \t"));
    const bool field = word == "*" || word == "?" || word.starts_with("*/");
    if (!field && word != "root" && word != "www-data" && word != "nobody") return;
    warn({job.text.begin, job.text.begin + static_cast<std::uint32_t>(word.size())},
         fmt::format("'{}' is run as a command", word),
         field ? "a crontab's line has five time fields; for seconds, write a plan"
               : "if this crontab has a user column, add --system");
  }

  void add(const grammar::CrontabJob& job) {
    if (++jobs_ > limits::jobs) throw TooManyJobs{job.fields.front()};
    if (!takes(job)) {
      write(job.user, fmt::format("; left out: a job of the user {}\n", printable(at(job.user))));
      return;
    }
    picked_any_ = true;
    if (!options_.system) warn_of_extra_column(job);
    for (const Span field : job.fields) write(field, std::string{at(field)} + ' ');
    write(job.text, "do ");
    const auto input = job.input.empty() ? std::nullopt : std::optional{text_value(job.input)};
    if (shell_.program == default_shell) {
      write(job.text, ast::print(ast::Step{ast::Shell{text_value(job.command), input}}));
    } else {
      const ast::RunFile file{std::string{shell_.program}, {text_value("-c"), text_value(job.command)}, input};
      write(shell_.span, ast::print(ast::Step{file}));
    }
    write(job.text, " overlap allow\n");
  }

  struct Shell {
    std::string_view program = default_shell;
    Span span;
  };

  Original& original_;
  const CrontabOptions& options_;
  std::string default_zone_;
  std::string own_user_;
  Shell shell_;
  bool picked_any_ = false;
  std::size_t jobs_ = 0;
  std::string plan_;
};

}  // namespace

void translate(Text& crontab, const CrontabOptions& options, const Zone& zone) {
  crontab.original = Original{.text = std::move(crontab.source.text)};
  crontab.source.text = Translator{*crontab.original, options, zone.name()}.translate();
}

}  // namespace sched::plan
