#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "crontab/crontab_rules.hpp"
#include "lexer/literals.hpp"
#include "lexer/token.hpp"
#include "refusal.hpp"
#include "sched/ast/limits.hpp"
#include "sched/grammar/crontab.hpp"
#include "sched/grammar/parse.hpp"
#include "sched/text/clip.hpp"
#include "sched/text/names.hpp"

namespace sched::grammar {
namespace crontab_rules {
namespace {

constexpr std::string_view no_job = "expected five time fields and a command, or NAME=value";

struct CrontabReader {
  std::string_view text;
  bool user_column;
  Diagnostics& diagnostics;
  const std::function<void(CrontabLine)>& hand_over;
  CrontabVariable variable;
  CrontabJob job;

  [[nodiscard]] std::string_view at(Span span) const { return text.substr(span.begin, span.end - span.begin); }

  /// Returns false, for a check to pass on.
  bool report(Span span, std::string message, std::string hint = {}) {
    note_error({span, std::move(message), std::move(hint), Severity::error, true}, diagnostics);
    return false;
  }

  /// A plan could not hold other bytes.
  bool is_text(Span span) {
    if (span.end - span.begin > limits::action_bytes / 2) {
      return report({span.begin, span.begin},
                    fmt::format("this is over the limit of {} KiB", limits::action_bytes >> 11U));
    }
    const auto end = static_cast<std::uint32_t>(span.begin + valid_size(at(span)));
    if (end == span.end) return true;
    const auto byte = static_cast<unsigned char>(at({end, end + 1}).front());
    return report({end, end + 1}, fmt::format("the byte 0x{:02X} is not valid UTF-8", byte), "save the text as UTF-8");
  }

  bool fields_are_sound() {
    const Span all{job.fields.front().begin, job.fields.back().end};
    for (const Span field : job.fields) {
      if (auto found = find_lookalike(at(field), field.begin)) {
        return report(found->span, "expected a time field, found " + found->message, std::move(found->hint));
      }
    }
    if ((text[all.begin] != '@' && job.fields.size() < 5) || all.end - all.begin > limits::rule_bytes) {
      return report(all, std::string{no_job});
    }
    if (same_name(at(all), "@every")) {
      return report(all, "cron has no '@every'", "in a plan, write it as in: @every 5m do \"command\"");
    }
    Diagnostics faults;
    auto rule = parse_cron(text, all, faults);
    if (!rule) return report(faults.front().span, std::move(faults.front().message), std::move(faults.front().hint));
    job.rule = *std::move(rule);
    return true;
  }

  bool job_is_sound() {
    if (!fields_are_sound()) return false;
    const std::string_view user = at(job.user);
    if (user_column && (user.empty() || user.find_first_of("/[({\"'=") != std::string_view::npos)) {
      return report(job.user, user.empty() ? "expected a user name" : fmt::format("'{}' is not a user name", user),
                    "if this crontab has no user column, leave out --system");
    }
    if (job.command.starts_with('-')) {
      return report({job.text.begin, job.text.begin + 2},
                    "expected a command, or one of the flags -n, -q and -s before it");
    }
    return job.command.empty() ? report(job.text, "expected a command") : is_text(job.text);
  }

  /// `date +%F` is cut at the `%`, here as in cron.
  void warn_of_date_format() {
    const std::string_view command = job.command;
    const auto ends_command = [&](std::string_view end) { return command.ends_with(end); };
    if (job.input.empty() || std::ranges::none_of(std::array{" +", "+\"", "+'", "\"+", "'+"}, ends_command)) return;
    diagnostics.push_back({job.text, "this command ends at its first '%', and the rest is its standard input",
                           "to pass a '%' on, write '\\%'", Severity::warning});
  }

  /// Cron passes these on as they are. After a straight quote they may well be meant as text.
  void warn_of_lookalike(Span span) {
    auto found = find_lookalike(at(span).substr(0, at(span).find_first_of("\"'#%")), span.begin);
    if (!found || at(found->span) == "’") return;
    diagnostics.push_back(
        {found->span, found->message + " is passed on as part of a word", std::move(found->hint), Severity::warning});
  }

  void end_job() {
    if (!job.input.empty() && !job.input.ends_with('\n')) job.input += '\n';
    warn_of_date_format();
    if (job_is_sound()) {
      warn_of_lookalike(job.text);
      hand_over(std::move(job));
    }
    job = {};
  }
};

/// What a rule's match does to the reader; a rule with no overload does nothing.
// clang-format off
void take(empty_line, Span, CrontabReader& reader) { reader.hand_over(CrontabComment{}); }
void take(comment_text, Span span, CrontabReader& reader) { reader.hand_over(CrontabComment{span}); }
void take(bare_name, Span span, CrontabReader& reader) { reader.variable.name = span; }
template <char Quote> void take(quoted_name<Quote>, Span span, CrontabReader& reader) { reader.variable.name = span; }
void take(bare_value, Span span, CrontabReader& reader) { reader.warn_of_lookalike(reader.variable.value = span); }
template <char Quote> void take(quoted_value<Quote>, Span span, CrontabReader& reader) { reader.variable.value = span; }
void take(sound_value, Span, CrontabReader& reader) { if (reader.is_text(reader.variable.value)) reader.hand_over(reader.variable); }
void take(field, Span span, CrontabReader& reader) { reader.job.fields.push_back(span); }
void take(user, Span span, CrontabReader& reader) { reader.job.user = span; }
void take(flags, Span span, CrontabReader& reader) { reader.job.flags = span; }
void take(escaped, Span span, CrontabReader& reader) { reader.job.command += reader.at(span); }
void take(command_text, Span span, CrontabReader& reader) { reader.job.command += reader.at(span); }
void take(input_percent, Span, CrontabReader& reader) { reader.job.input += '%'; }
void take(input_break, Span, CrontabReader& reader) { reader.job.input += '\n'; }
void take(input_text, Span span, CrontabReader& reader) { reader.job.input += reader.at(span); }
void take(schedule_line, Span span, std::vector<Span>& found) { found.push_back(span); }
// clang-format on

void take(faulty_value, Span span, CrontabReader& reader) {
  reader.report(span, "a value that starts with a quote must end with it",
                "cron allows nothing after the closing quote, not even a comment");
}

void take(anacron_job, Span span, CrontabReader& reader) {
  reader.report(span, "this is a line of an anacrontab, which is not a crontab",
                "'sched convert' turns an anacrontab into a plan");
}

void take(supercronic_job, Span span, CrontabReader& reader) {
  reader.report(
      span, "this line has six or seven time fields, as supercronic takes, and a crontab has five",
      "in a plan, six fields begin with the second, and seven end with the year: 0 30 9 * * * 2030 do \"command\"");
}

void take(job_text, Span span, CrontabReader& reader) {
  reader.job.text = span;
  if (reader.job.user.end == 0) reader.job.user = {span.begin, span.begin};
  reader.end_job();
}

template <class Rule>
struct Taking : peg::nothing<Rule> {};

template <class Rule>
  requires requires(CrontabReader& reader) { take(Rule{}, Span{}, reader); } ||
           requires(std::vector<Span>& found) { take(Rule{}, Span{}, found); }
struct Taking<Rule> {
  static void apply(std::string_view part, std::string_view text, auto& state) {
    take(Rule{}, span_in(text, part), state);
  }
};

template <class Grammar, class State>
void read(std::string_view text, State& state) {
  TextInput in{text};
  run_grammar<Grammar, Taking>(in, text, state);
}

}  // namespace
}  // namespace crontab_rules

void parse_crontab(std::string_view text, bool user_column, const std::function<void(CrontabLine)>& take,
                   Diagnostics& diagnostics) {
  if (const auto null = text.find('\0'); null != std::string_view::npos) {
    const auto at = static_cast<std::uint32_t>(null);
    diagnostics.push_back({{at, at + 1}, "this is UTF-16 or binary data, not UTF-8 text", "save the file as UTF-8"});
    return;
  }
  crontab_rules::CrontabReader reader{text, user_column, diagnostics, take};
  try {
    if (user_column) {
      crontab_rules::read<crontab_rules::system_crontab>(text, reader);
    } else {
      crontab_rules::read<crontab_rules::user_crontab>(text, reader);
    }
  } catch (Refusal& refusal) {
    diagnostics.push_back(std::move(refusal.diagnostic));
  }
}

bool is_anacrontab(std::string_view text) {
  TextInput in{text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0)};
  return run_grammar<crontab_rules::anacrontab>(in);
}

std::vector<Span> find_schedule_lines(std::string_view script) {
  std::vector<Span> found;
  crontab_rules::read<crontab_rules::script>(script, found);
  return found;
}

}  // namespace sched::grammar
