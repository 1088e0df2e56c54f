// Schedules kept in other kinds of file: crontabs, and the SET SCHEDULE lines of scripts.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sched/ast/rule.hpp"

namespace sched::grammar {

/// A comment without its `#`; a blank line has none.
struct CrontabComment {
  std::optional<Span> text;
};

/// `NAME = value`. The spans leave out quotes, and the blanks outside them.
struct CrontabVariable {
  Span name;
  Span value;
};

struct CrontabJob {
  std::vector<Span> fields;  ///< Five, or one that starts with `@`.
  ast::Rule rule;            ///< What they say.
  Span user;                 ///< Empty unless the crontab has a user column.
  Span flags;                ///< `-n`, `-q` and `-s` before the command, as in OpenBSD; all 0 if it has none.
  Span text;                 ///< The rest of the line, as written.
  std::string command;       ///< What the shell gets: up to the first bare `%`, with cron's escapes undone.
  std::string input;         ///< What follows that `%`, as lines.
};

using CrontabLine = std::variant<CrontabComment, CrontabVariable, CrontabJob>;

/// Hands over each sound line of a crontab, read as Debian's cron reads it. The others are reported.
void parse_crontab(std::string_view text, bool user_column, const std::function<void(CrontabLine)>& take,
                   Diagnostics& diagnostics);

/// Whether its first job is a line of an anacrontab.
[[nodiscard]] bool is_anacrontab(std::string_view text);

/// Each `SET SCHEDULE "…"` that stands bare on a line of a script, or after one `#`, `//` or `--`.
/// What a span covers is for parse_phrase.
[[nodiscard]] std::vector<Span> find_schedule_lines(std::string_view script);

}  // namespace sched::grammar
