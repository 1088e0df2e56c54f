// Text to tokens, a line at a time.
#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>
#include <string_view>
#include <vector>

#include "lexer/token.hpp"

namespace sched::grammar {

/// Gathers the tokens of one statement. After a fault it stores no more, but reads on to find where the statement ends.
class Lexer {
 public:
  explicit Lexer(std::string_view source) : text(source) {}

  void begin_statement();
  /// Begins as after a `do`.
  void begin_action();
  /// Reads from `offset` to the line's end (a raw string may carry it over several), and returns the next line's
  /// offset.
  std::size_t read_line(std::size_t offset);
  /// Reads all that is left as one statement.
  void read_all(std::size_t offset);
  /// Adds the `end` token. Throws the statement's fault as a Refusal.
  void end_statement();

  [[nodiscard]] bool in_brackets() const { return !open_.empty(); }
  [[nodiscard]] bool has_action() const { return in_action_; }
  /// `do` was met inside a bracket, which therefore lacks its end.
  [[nodiscard]] bool ran_over() const { return ran_over_; }
  [[nodiscard]] std::string_view text_of(Span span) const { return text.substr(span.begin, span.end - span.begin); }

  std::string_view text;
  boost::container::small_vector<Token, 32> tokens;

 private:
  friend struct Lexing;

  std::optional<Diagnostic> fault_;
  boost::container::small_vector<std::uint32_t, 4> open_;  ///< Where the brackets that are still open begin.
  std::vector<std::uint32_t> endless_braces_;  ///< Known to lack an end, so that none is searched for twice.
  std::size_t line_begin_ = 0;
  std::uint32_t part_begin_ = 0;  ///< Of the rule or the action, whose size is limited.
  int cron_fields_ = 0;           ///< Of the rule so far.
  Token previous_;
  bool rule_may_begin_ = true;
  bool in_action_ = false;
  bool in_definition_ = false;
  bool in_quotes_ = false;
  bool in_between_ = false;
  bool ran_over_ = false;
};

/// The one token that `word` makes in a schedule, or an `end` if it makes several.
[[nodiscard]] Token as_token(std::string_view word);
/// Whether `word` is no keyword that every name must avoid.
[[nodiscard]] bool may_name_a_job(std::string_view word);

[[noreturn]] void refuse_long_rule(std::uint32_t begin);

}  // namespace sched::grammar
