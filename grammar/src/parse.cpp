// Finds where each statement of a text begins and ends, and turns refusals into diagnostics.
#include "sched/grammar/parse.hpp"

#include <fmt/core.h>

#include "commented_out.hpp"
#include "indent.hpp"
#include "parser/match.hpp"
#include "parser/parser.hpp"
#include "sched/ast/limits.hpp"
#include "sched/text/names.hpp"

namespace sched::grammar {
namespace {

struct Line {
  std::size_t offset;
  std::size_t indent;
};

/// The first line of `text` from `offset` on that holds more than gaps and a comment, or else the end of the text.
[[gnu::flatten]] Line next_line(std::string_view text, std::size_t offset) {
  for (TextInput in{text.substr(offset)}; !in.empty(); offset = text.size() - in.size()) {
    if (const auto indent = indent_of(in.rest())) return {offset, *indent};
    // A NUL or one of Unicode's own line ends in a comment is the lexer's to report.
    if (!run_grammar<token_rules::idle_line>(in)) break;
  }
  return {offset, 0};
}

/// Refuses a text that cannot be read at all, and returns the offset after its BOM.
std::size_t start_of(std::string_view text) {
  if (text.size() > limits::plan_bytes)
    refuse({}, fmt::format("this text is over the limit of {} MiB", limits::plan_bytes >> 20));
  const bool wide = text.size() >= 4 && (text[0] == '\0') != (text[1] == '\0') &&
                    (text[0] == '\0') == (text[2] == '\0') && (text[1] == '\0') == (text[3] == '\0');
  if (wide || text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    refuse({}, "this text is UTF-16", "save it as UTF-8");
  return text.starts_with("\xef\xbb\xbf") ? 3 : 0;
}

/// Reads all of `text` as one statement, or as what follows its `do`, with `read`.
template <class Result>
std::optional<Result> read_whole(std::string_view text, Diagnostics& diagnostics, Result (*read)(const Lexer&),
                                 bool after_do = false) try {
  Lexer lexer{text};
  lexer.in_action = after_do;
  lexer.rule_may_begin = !after_do;
  lexer.read_all(start_of(text));
  lexer.end_statement();
  return read(lexer);
} catch (Refusal& refusal) {
  diagnostics.push_back(std::move(refusal.diagnostic));
  return std::nullopt;
}

class PlanParser {
 public:
  PlanParser(std::string_view text, Actions actions, Holds holds)
      : text_(text), actions_(actions), holds_(holds), lexer_(text), probe_(text) {}

  void run(const std::function<void(ast::Statement&&)>& take, Diagnostics& diagnostics,
           std::vector<FaultyDefinition>& faulty) {
    for (Line line = next_line(text_, start_of(text_)); line.offset < text_.size();) {
      const Line first = line;
      line = gather(first);
      try {
        read(line.offset < text_.size() && line.indent > first.indent);
      } catch (Refusal& refusal) {
        note_definitions(faulty);
        note_error(std::move(refusal.diagnostic), diagnostics);
        continue;
      }
      take(std::move(statement_));
    }
  }

 private:
  /// Those of the statement in the lexer: an unclosed bracket may have taken in the ones below.
  void note_definitions(std::vector<FaultyDefinition>& faulty) const {
    for (std::size_t next = 1; next < lexer_.tokens.size(); ++next) {
      if (lexer_.tokens[next - 1].kind != Tok::label) continue;
      const Token& body = lexer_.tokens[next];
      const bool is_function =
          body.kind == Tok::func || body.kind == Tok::does || same_name(lexer_.text_of(body.span), "function");
      const std::string_view label = lexer_.text_of(lexer_.tokens[next - 1].span);
      using enum FaultyDefinition::Kind;
      const auto note = [&](auto kind) { faulty.push_back({std::string{label.substr(0, label.size() - 1)}, kind}); };
      if (is_function || body.kind == Tok::open) note(is_function ? function : set);
      if (!is_function && next == 1) note(job);
    }
  }

  /// The last job's room is used again, since most jobs share a known schedule and leave theirs behind.
  void renew_statement() {
    auto* job = std::get_if<ast::Job>(&statement_);
    if (!job) job = &statement_.emplace<ast::Job>();
    job->name.reset();
    job->schedule.rules.clear();
    job->upstreams.clear();
    job->action.reset();
  }

  void read(bool cut_short) {
    renew_statement();
    lexer_.end_statement();
    read_statement(lexer_, statement_);
    if (const auto* job = std::get_if<ast::Job>(&statement_); job && !job->action && actions_ == Actions::required) {
      Match{lexer_, {&lexer_.tokens.back(), std::size_t{0}}}.expected(
          "'do' and an action",
          cut_short ? "the next line is a whole job; to go on with this one, begin a line with 'do'" : "");
    }
  }

  /// Reads a line and those that its brackets hold. If they never close, it stops before the line that shows it.
  std::size_t read_bracketed(Lexer& lexer, std::size_t offset, std::size_t indent) const {
    offset = lexer.read_line(offset);
    for (std::size_t fresh_start = 0; lexer.in_brackets() && offset < text_.size();) {
      if (const auto own = indent_of(text_.substr(offset)); own && *own <= indent) fresh_start = offset;
      offset = lexer.read_line(offset);
      if (lexer.ran_over && fresh_start != 0) return fresh_start;
    }
    return offset;
  }

  /// Lexes the statement that begins at `first`, and returns the line after it.
  Line gather(Line first) {
    lexer_.begin_statement();
    for (Line line = first;;) {
      const std::size_t end = read_bracketed(lexer_, line.offset, first.indent);
      line = next_line(text_, end);
      if (line.offset == text_.size() || line.indent <= first.indent || stands_alone(line)) return line;
      if (end < line.offset && holds_ == Holds::statements)
        check_comments(lexer_, probe_, end, line.offset, first.indent);
    }
  }

  /// Then a `name:` on the next line is that of a result, unless a whole job or a function follows it.
  [[nodiscard]] bool awaits_step() const {
    const Tok last = lexer_.tokens.empty() ? Tok::end : lexer_.tokens.back().kind;
    return (last == Tok::do_ || last == Tok::then || last == Tok::ampersand) && !probe_.in_action;
  }

  /// Whether an indented line is a definition or a whole job.
  bool stands_alone(Line line) {
    probe_.begin_statement();
    read_bracketed(probe_, line.offset, line.indent);
    if (!probe_.tokens.empty() && probe_.tokens[0].kind == Tok::label) return !awaits_step();
    if (!probe_.in_action || (!probe_.tokens.empty() && probe_.tokens[0].kind == Tok::do_)) return false;
    if (lexer_.in_action) return true;
    try {
      probe_.end_statement();
      return begins_with_rule(probe_);
    } catch (const Refusal&) {
      return false;
    }
  }

  std::string_view text_;
  Actions actions_;
  Holds holds_;
  Lexer lexer_;
  Lexer probe_;  ///< Reads ahead, to tell whether a line goes on with the statement.
  ast::Statement statement_;
};

}  // namespace

std::vector<FaultyDefinition> parse_plan(std::string_view text, const std::function<void(ast::Statement&&)>& take,
                                         Diagnostics& diagnostics, Actions actions, Holds holds) {
  std::vector<FaultyDefinition> faulty;
  try {
    PlanParser{text, actions, holds}.run(take, diagnostics, faulty);
  } catch (Refusal& refusal) {
    diagnostics.push_back(std::move(refusal.diagnostic));
  }
  return faulty;
}

std::optional<ast::Job> parse_phrase(std::string_view text, Diagnostics& diagnostics) {
  return read_whole<ast::Job>(text, diagnostics, [](const Lexer& lexer) -> ast::Job {
    ast::Statement statement;
    read_statement(lexer, statement);
    if (auto* job = std::get_if<ast::Job>(&statement)) return std::move(*job);
    refuse(lexer.tokens[0].span, "expected a schedule, found a definition", "definitions belong in a plan");
  });
}

std::optional<ast::Job> parse_schedule(std::string_view text, Diagnostics& diagnostics) {
  return read_whole(text, diagnostics, read_schedule_alone);
}

std::optional<ast::Action> parse_action(std::string_view text, Diagnostics& diagnostics) {
  return read_whole(text, diagnostics, read_whole_action, true);
}

std::optional<ast::Moment> parse_moment(std::string_view text, Diagnostics& diagnostics) {
  return read_whole(text, diagnostics, read_whole_moment);
}

std::optional<Duration> parse_duration(std::string_view text, Diagnostics& diagnostics) {
  return read_whole(text, diagnostics, read_whole_duration);
}

bool is_name(std::string_view text) {
  return as_token(std::string{text} + ':').kind == Tok::label && may_name_a_job(text);
}

}  // namespace sched::grammar
