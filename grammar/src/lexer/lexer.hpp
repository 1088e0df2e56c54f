// Text to tokens, a line at a time.
#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>
#include <string_view>

#include "lexer/token.hpp"
#include "refusal.hpp"

namespace sched::grammar {

/// Gathers the tokens of one statement, which the actions of token_rules.hpp make. After a fault it stores no more, but
/// reads on to find where the statement ends.
struct Lexer {
  using Places = boost::container::small_vector<std::uint32_t, 4>;

  explicit Lexer(std::string_view source) : text(source) {}

  void begin_statement();
  /// Reads from `offset` to the line's end (a raw string may carry it over several), and returns the next line's
  /// offset.
  std::size_t read_line(std::size_t offset);
  /// Reads all that is left as one statement.
  void read_all(std::size_t offset);
  /// Adds the `end` token. Throws the statement's fault as a Refusal.
  void end_statement();

  void push(Tok kind, std::string_view part, std::int64_t value = 0, unsigned flags = 0);
  /// The first is the statement's fault.
  [[gnu::cold]] void note_fault(Span span, std::string_view message, std::string_view hint = {});
  [[gnu::cold]] void note_unclosed_bracket();
  /// Runs `read`, and keeps its refusal as the statement's fault.
  void guarded(auto read) {
    if (fault) return;
    try {
      read();
    } catch (Refusal& refusal) {
      fault = std::move(refusal.diagnostic);
    }
  }

  [[nodiscard]] bool in_brackets() const { return !open_brackets.empty(); }
  [[nodiscard]] bool after_own_name() const { return tokens.size() == 1 && previous.kind == Tok::label; }
  [[nodiscard]] Span span_of(std::string_view part) const { return span_in(text, part); }
  [[nodiscard]] std::string_view text_of(Span span) const { return text.substr(span.begin, span.end - span.begin); }

  std::string_view text;
  boost::container::small_vector<Token, 32> tokens;
  Token previous;  ///< The last that was read, stored or not.
  std::optional<Diagnostic> fault;
  Places open_brackets;   ///< Where each begins.
  Places endless_braces;  ///< Known to lack an end, so that none is searched for twice.
  std::size_t line_begin = 0;
  std::uint32_t part_begin = 0;  ///< Of the rule or the action, whose size is limited.
  bool rule_may_begin = true;
  bool in_action = false;
  bool in_definition = false;
  bool in_quotes = false;
  bool in_between = false;
  bool ran_over = false;  ///< `do` was met inside a bracket, which therefore lacks its end.
};

/// The one token that `word` makes in a schedule, or an `end` if it makes several.
[[nodiscard]] Token as_token(std::string_view word);
/// Whether `word` is no keyword that every name must avoid.
[[nodiscard]] bool may_name_a_job(std::string_view word);

[[noreturn]] void refuse_long_rule(std::uint32_t begin);

}  // namespace sched::grammar
