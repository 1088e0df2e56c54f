#include "lexer/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "lexer/literals.hpp"
#include "lexer/token_rules.hpp"
#include "lexer/words.hpp"
#include "refusal.hpp"
#include "sched/ast/limits.hpp"
#include "sched/ast/shorthand.hpp"
#include "schedule/foreign.hpp"

namespace sched::grammar {
namespace {

bool parts_words(char c) { return c == '-' || c == '/'; }
std::string_view first_part(std::string_view word) { return {word.begin(), std::ranges::find_if(word, parts_words)}; }
bool leads_range(Tok kind) { return kind == Tok::weekday || kind == Tok::month || kind == Tok::noon; }
bool counts(Tok kind) {
  return kind == Tok::number || kind == Tok::ordinal || kind == Tok::second || kind == Tok::last;
}
bool is_tens(std::int64_t number) { return number >= 20 && number % 10 == 0; }

/// Whether `part` of a compound word, whose first part is a `lead`, is a token of its own.
bool may_be_split_off(std::string_view part, Tok lead) {
  const Tok kind = look_up(part).kind;
  if (leads_range(lead)) return kind == lead || (lead == Tok::month && part.size() <= 2 && leading_number(part) > 0);
  return kind == Tok::number || kind == Tok::ordinal || kind == Tok::second || kind == Tok::to || kind == Tok::last ||
         kind == Tok::next || kind == Tok::half || kind == Tok::quarter ||
         (kind != lead && (kind == Tok::unit || kind == Tok::adverb));
}

}  // namespace

/// The actions of the lexical grammar, each given what its rule matched. A condition or a measure is given the rest
/// of the text.
struct Lexing {
  Lexer& lexer;

  [[nodiscard]] Span span_of(std::string_view part) const { return span_in(lexer.text, part); }

  [[gnu::cold, gnu::noinline]] void fault(Span span, std::string_view message, std::string_view hint = {}) {
    if (!lexer.fault_) lexer.fault_ = {span, std::string{message}, std::string{hint}};
  }
  /// Runs `read`, and keeps its refusal as the statement's fault.
  void guarded(auto read) {
    if (lexer.fault_) return;
    try {
      read();
    } catch (Refusal& refusal) {
      fault(refusal.diagnostic.span, refusal.diagnostic.message, refusal.diagnostic.hint);
    }
  }

  void push(Tok kind, std::string_view part, std::int64_t value = 0, unsigned flags = 0) {
    const Span span = span_of(part);
    if (lexer.previous_.kind == Tok::end) {
      lexer.part_begin_ = span.begin;
    } else if (lexer.previous_.span.end == span.begin) {
      flags |= Token::glued;
    }
    if (lexer.in_brackets()) flags |= Token::bracketed;
    if (lexer.in_quotes_) flags |= Token::in_quotes;
    if (span.end - lexer.part_begin_ > limits::rule_bytes) check_size(span.end - lexer.part_begin_);
    lexer.rule_may_begin_ = false;
    const Token token{kind, static_cast<std::uint8_t>(flags), span, value};
    lexer.previous_ = token;
    if (!lexer.fault_) lexer.tokens.push_back(token);
  }
  template <Tok Kind>
  void plain(std::string_view part) {
    push(Kind, part);
  }

  [[gnu::cold, gnu::noinline]] void check_size(std::size_t size) {
    const std::uint32_t at = lexer.part_begin_;
    if (!lexer.in_action_ && !lexer.in_definition_) guarded([&] { refuse_long_rule(at); });
    if (lexer.in_action_ && size > limits::action_bytes && !lexer.fault_)
      fault({at, at + 1}, fmt::format("this action is over the limit of {} MiB", limits::action_bytes >> 20));
  }
  [[gnu::cold, gnu::noinline]] void fault_unclosed() {
    const std::uint32_t at = lexer.open_.back();
    fault({at, at + 1}, fmt::format("this '{}' is never closed", lexer.text[at]));
    lexer.open_.clear();
  }
  [[nodiscard]] bool after_own_name() const { return lexer.tokens.size() == 1 && lexer.previous_.kind == Tok::label; }
  [[nodiscard]] bool in_defaults() const { return !lexer.tokens.empty() && lexer.tokens[0].is(PlanCue::defaults); }
  [[nodiscard]] bool after_day_or_month() const {
    return lexer.previous_.kind == Tok::weekday || lexer.previous_.kind == Tok::month;
  }
  void begin_rule() {
    lexer.part_begin_ = lexer.previous_.span.end;
    lexer.rule_may_begin_ = true;
  }

  /// Makes `part` the end of the number before it.
  void extend_number(Tok kind, std::string_view part, std::int64_t added) {
    lexer.previous_.kind = kind;
    lexer.previous_.span.end = span_of(part).end;
    lexer.previous_.value += added;
    if (!lexer.fault_) lexer.tokens.back() = lexer.previous_;
  }

  /// `twenty five` and `thirty-first` are one number.
  bool join_number(const Word& word, std::string_view part) {
    const std::int64_t tens = lexer.previous_.value;
    const bool ones =
        word.kind == Tok::number || word.kind == Tok::ordinal || (word.kind == Tok::second && part.data()[-1] == '-');
    if (!ones || word.value < 1 || word.value > 9 || !is_tens(tens)) return false;
    extend_number(word.kind == Tok::number ? Tok::number : Tok::ordinal, part, word.value);
    return true;
  }

  [[gnu::noinline]] void keyword(const Word& word, std::string_view part) {
    const bool after_number = lexer.previous_.kind == Tok::number && lexer.previous_.has(Token::spelled);
    if (after_number && !lexer.in_action_ && join_number(word, part)) return;
    Tok kind = word.kind;
    // The `and` of `between A and B` makes a range, where any other makes a list.
    if (kind == Tok::and_ && std::exchange(lexer.in_between_, false)) kind = Tok::to;
    if (kind == Tok::between || kind == Tok::to) lexer.in_between_ = kind == Tok::between;
    const bool opens_action = kind == Tok::func || kind == Tok::does || (kind == Tok::do_ && !lexer.in_quotes_) ||
                              ((kind == Tok::on_failure || kind == Tok::on_success) && in_defaults());
    if (opens_action && !std::exchange(lexer.in_action_, true)) lexer.part_begin_ = span_of(part).begin;
    if (kind == Tok::do_ && !lexer.in_quotes_) {
      lexer.ran_over_ = lexer.in_brackets();
      if (lexer.ran_over_) fault_unclosed();
    }
    push(kind, part, word.value, word.flags | Token::spelled);
    if (kind == Tok::also && !lexer.in_action_) begin_rule();
  }

  /// The sign before `word` in a compound makes a range or a list, unless it is only a hyphen, as in `half-hourly`.
  void split_sign(std::string_view sign, Tok lead, const Word& word) {
    if (leads_range(lead)) return sign == "/" ? slash(sign) : push(Tok::dash, sign);
    const Token& before = lexer.previous_;
    const bool numbers = counts(before.kind) && counts(word.kind);
    const bool one_number = before.kind == Tok::number && is_tens(before.value) && word.value > 0 && word.value < 10;
    if (sign == "/") return push(numbers ? Tok::slash : Tok::stray, sign, 0, Token::inner);
    if (numbers && !one_number) push(Tok::dash, sign, 0, Token::inner);
  }

  /// `mon-fri`, `second-to-last` and `mon/wed` are several keywords; `month-end` is a name.
  [[gnu::noinline]] bool split_keywords(std::string_view whole) {
    const Tok lead = look_up(first_part(whole)).kind;
    boost::container::small_vector<std::string_view, 4> parts;
    for (std::size_t at = 0; at < whole.size(); at += parts.back().size() + 1) {
      if (!may_be_split_off(parts.emplace_back(first_part(whole.substr(at))), lead)) return false;
    }
    for (const std::string_view part : parts) {
      const Word& word = look_up(part);
      if (word.kind == Tok::name) {
        push(Tok::number, part, leading_number(part));
        continue;
      }
      if (part.data() != whole.data()) split_sign({part.data() - 1, 1}, lead, word);
      keyword(word, part);
    }
    return true;
  }

  [[gnu::noinline]] void word(std::string_view part) {
    if (part.back() == ':') {
      push(Tok::label, part);
      if (after_own_name() && !lexer.in_action_) begin_rule();
      return;
    }
    const Word& known = look_up(part);
    if (known.kind != Tok::name) return keyword(known, part);
    const bool compound = first_part(part).size() != part.size();
    const bool any_word_will_do = lexer.in_action_ || lexer.previous_.kind == Tok::env;
    if (compound && !any_word_will_do && split_keywords(part)) return;
    const bool is_zone = compound && part.find('/') != std::string_view::npos && ast::weekdays_spelled(part).empty();
    push(is_zone ? Tok::zone_name : Tok::name, part, known.value, is_zone ? 0 : Token::spelled);
  }

  void am_pm(std::string_view part) { push(Tok::meridiem, part, folded(part[0]) == 'p' ? 1 : 0); }

  /// The letters glued to a number: `1st`, `9a`, `12h`.
  void suffix(std::string_view part) {
    const auto is = [&](std::string_view ending) { return std::ranges::equal(part, ending, {}, folded); };
    if (lexer.previous_.kind == Tok::number && (is("st") || is("nd") || is("rd") || is("th"))) {
      extend_number(Tok::ordinal, part, 0);
    } else if (is("a") || is("p")) {
      am_pm(part);
    } else if (is("z")) {
      push(Tok::zone_name, part);
    } else {
      keyword(look_up(part), part);
    }
  }

  void number(std::string_view part) {
    std::string_view fraction = part;
    const std::int64_t whole = take_number(fraction);
    push(fraction.empty() ? Tok::number : Tok::decimal, part, whole);
  }
  /// `1/2 hour`. Before any other word it is a date.
  bool fraction(std::string_view part) {
    std::string_view rest = lexer.text.substr(span_of(part).end);
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
    const auto is_letter = [](char c) { return folded(c) >= 'a' && folded(c) <= 'z'; };
    const Tok next = look_up({rest.begin(), std::ranges::find_if_not(rest, is_letter)}).kind;
    const bool measures = part[0] < part[2] && (next == Tok::unit || next == Tok::adverb || next == Tok::a);
    if (measures) push(Tok::fraction, part);
    return measures;
  }
  void clock(std::string_view part) {
    guarded([&] { push(Tok::clock, part, clock_value(part, span_of(part))); });
  }
  void utc_offset(std::string_view part) {
    guarded([&] { push(Tok::utc_offset, part, offset_value(part, span_of(part))); });
  }
  bool date(std::string_view part) {
    std::int64_t value = 1;
    guarded([&] { value = date_value(part, span_of(part)); });
    if (value != 0) push(Tok::date, part, value);
    return value != 0;
  }
  void date_and_time(std::string_view part) {
    if (!lexer.in_brackets()) return;
    fault(span_of(part), "a date in a block takes no time of day", "make the two a group, as in '[[25-Dec 09:00]]'");
  }
  void month_day(std::string_view part) {
    const auto digits = std::ranges::find_if(part, [](char c) { return c >= '0' && c <= '9'; });
    push(Tok::month_day, part, leading_number({digits, part.end()}) * (digits == part.begin() + 1 ? 1 : -1));
  }
  void past_hour(std::string_view part) { push(Tok::past_hour, part, leading_number(part.substr(1))); }

  template <Tok Kind>
  void checked(std::string_view part) {
    guarded([&] { check_encoding(part, span_of(part)); });
    push(Kind, part);
  }

  /// Leaves out the dot of `Sep. 10`.
  void dot(std::string_view part) {
    const bool abbreviates = !lexer.in_action_ && after_day_or_month() &&
                             lexer.previous_.span.end == span_of(part).begin &&
                             look_up(lexer.text_of(lexer.previous_.span)).abbreviated;
    if (!abbreviates) push(Tok::dot, part);
  }
  void slash(std::string_view part) { push(after_day_or_month() ? Tok::slash : Tok::stray, part); }
  void ampersand(std::string_view part) { push(lexer.in_action_ ? Tok::ampersand : Tok::and_, part); }
  void open(std::string_view part) {
    if (part[0] == '[' && after_own_name()) lexer.in_definition_ = true;
    push(part[0] == '[' ? Tok::open : Tok::open_paren, part);
    if (lexer.open_.size() < limits::nesting) {
      lexer.open_.push_back(span_of(part).begin);
    } else if (!lexer.fault_) {
      fault(span_of(part), fmt::format("brackets nest deeper than the limit of {}", limits::nesting));
    }
  }
  void close(std::string_view part) {
    if (lexer.in_brackets()) lexer.open_.pop_back();
    push(part[0] == ']' ? Tok::close : Tok::close_paren, part);
  }

  /// A `{` that is never closed takes the rest of its line.
  [[gnu::noinline]] std::size_t raw_rest(std::string_view rest) {
    const std::uint32_t begin = span_of(rest).begin - 1;
    if (!std::ranges::binary_search(lexer.endless_braces_, begin)) {
      std::size_t depth = 1;
      for (std::size_t at = 0; at < rest.size(); ++at) {
        if (rest[at] == '{') ++depth;
        if (rest[at] == '}' && --depth == 0) return at + 1;
      }
      if (!lexer.in_quotes_) note_endless_braces(lexer.text.substr(begin));
    }
    fault({begin, begin + 1}, "this '{' is never closed");
    return std::min(rest.find_first_of("\r\n"), rest.size());
  }
  void note_endless_braces(std::string_view rest) {
    lexer.endless_braces_.clear();
    for (const char& c : rest) {
      if (c == '{') lexer.endless_braces_.push_back(span_of({&c, 1}).begin);
      if (c == '}') lexer.endless_braces_.pop_back();
    }
  }

  /// A path or URL ends at a space, or at a bracket that it did not open.
  std::size_t bare_rest(std::string_view rest) {
    TextInput in{rest};
    for (std::size_t depth = 0; !run_grammar<token_rules::bare_end>(in); in.bump()) {
      const char c = in.peek_char();
      if (c == ',' && !lexer.in_action_ &&
          (lexer.in_brackets() || rest.substr(rest.size() - in.size()).starts_with(", ")))
        break;
      if (c == '[' || c == '(') ++depth;
      if ((c == ']' || c == ')') && depth-- == 0) break;
    }
    return rest.size() - in.size();
  }

  /// A comment or a clause ends the fields. Past the fifth, so does a path, or any word but a weekday.
  bool cron_field(std::string_view part) {
    const char lead = part[0];
    const int before = lexer.previous_.kind == Tok::cron_field ? lexer.cron_fields_ : 0;
    if (before == 7 || lead == ';' || lead == '#') return false;
    if (before >= 5 && (lead == '/' || lead == '.' || lead == '~' || lead == '%')) return false;
    if (static_cast<unsigned char>(lead) >= 'A' && before > 0) {
      if (before == 6 || (before == 5 && part != "L" && look_up(part.substr(0, 3)).kind != Tok::weekday)) return false;
      if (look_up(part).group != WordGroup::value) return false;
    }
    lexer.cron_fields_ = before + 1;
    push(Tok::cron_field, part);
    return true;
  }

  [[gnu::noinline]] bool scheduler(std::string_view word) {
    const std::optional<ast::Scheduler> home = scheduler_named(word);
    if (home) push(Tok::foreign, word, static_cast<std::int64_t>(*home), Token::spelled);
    return home.has_value();
  }
  [[gnu::noinline]] void aws_call(std::string_view part) {
    guarded([&] { check_encoding(part, span_of(part)); });
    push(Tok::foreign, part, static_cast<std::int64_t>(ast::Scheduler::aws));
  }

  bool rule_begins(std::string_view /*rest*/) { return lexer.rule_may_begin_; }
  /// `TZ=Europe/Paris` may stand before cron fields.
  void variable_set(std::string_view /*nothing*/) { lexer.rule_may_begin_ = true; }
  bool zone_follows(std::string_view /*rest*/) {
    return lexer.previous_.kind == Tok::zone && !lexer.in_action_ && !lexer.in_brackets();
  }
  bool comment_place(std::string_view rest) {
    if (rest[0] == '\'') return lexer.previous_.kind == Tok::schedule_close;
    const std::uint32_t at = span_of(rest).begin;
    if (lexer.previous_.kind != Tok::end && lexer.previous_.span.end == at) return false;
    TextInput in{rest};
    return (at == lexer.line_begin_ && !lexer.in_brackets()) || !run_grammar<token_rules::month_day>(in);
  }

  [[gnu::noinline, gnu::flatten]] std::size_t cron_fields(std::string_view rest);
  [[gnu::noinline]] void quoted_cron(std::string_view part);
  [[gnu::noinline]] void set_schedule(std::string_view part);
  [[gnu::noinline]] void read_quoted(std::string_view part);
};

namespace {

template <class Rule>
struct LexAction : tao::pegtl::nothing<Rule> {};

/// Binds a condition, or a measured rule, which fails if its size is 0.
template <auto Member>
struct Asks : tao::pegtl::maybe_nothing {
  template <class, tao::pegtl::apply_mode, tao::pegtl::rewind_mode, template <class...> class,
            template <class...> class>
  static bool match(TextInput& in, Lexing& lexing) {
    const auto answer = (lexing.*Member)(in.rest());
    if constexpr (std::is_same_v<decltype(answer), const std::size_t>) in.bump(answer);
    return static_cast<bool>(answer);
  }
};

// clang-format off
template <Tok Kind, class... Rules> struct LexAction<token_rules::plain<Kind, Rules...>>   : HandsText<&Lexing::plain<Kind>> {};
template <Tok Kind, class... Rules> struct LexAction<token_rules::checked<Kind, Rules...>> : HandsText<&Lexing::checked<Kind>> {};
template <> struct LexAction<token_rules::word>          : HandsText<&Lexing::word> {};
template <> struct LexAction<token_rules::dotted_am_pm>  : HandsText<&Lexing::am_pm> {};
template <> struct LexAction<token_rules::suffix>        : HandsText<&Lexing::suffix> {};
template <> struct LexAction<token_rules::number>        : HandsText<&Lexing::number> {};
template <> struct LexAction<token_rules::fraction>      : HandsText<&Lexing::fraction> {};
template <> struct LexAction<token_rules::zone_variable> : HandsText<&Lexing::plain<Tok::zone>> {};
template <> struct LexAction<token_rules::variable_set>  : HandsText<&Lexing::variable_set> {};
template <> struct LexAction<token_rules::clock>         : HandsText<&Lexing::clock> {};
template <> struct LexAction<token_rules::utc_offset>    : HandsText<&Lexing::utc_offset> {};
template <> struct LexAction<token_rules::date>          : HandsText<&Lexing::date> {};
template <> struct LexAction<token_rules::date_and_time> : HandsText<&Lexing::date_and_time> {};
template <> struct LexAction<token_rules::month_day>     : HandsText<&Lexing::month_day> {};
template <> struct LexAction<token_rules::past_hour>     : HandsText<&Lexing::past_hour> {};
template <> struct LexAction<token_rules::open>          : HandsText<&Lexing::open> {};
template <> struct LexAction<token_rules::close>         : HandsText<&Lexing::close> {};
template <> struct LexAction<token_rules::dot>           : HandsText<&Lexing::dot> {};
template <> struct LexAction<token_rules::slash>         : HandsText<&Lexing::slash> {};
template <> struct LexAction<token_rules::ampersand>     : HandsText<&Lexing::ampersand> {};
template <> struct LexAction<token_rules::cron_field>    : HandsText<&Lexing::cron_field> {};
template <> struct LexAction<token_rules::quoted_cron>   : HandsText<&Lexing::quoted_cron> {};
template <> struct LexAction<token_rules::scheduler>     : HandsText<&Lexing::scheduler> {};
template <> struct LexAction<token_rules::aws_call>      : HandsText<&Lexing::aws_call> {};
template <> struct LexAction<token_rules::set_schedule>  : HandsText<&Lexing::set_schedule> {};
template <> struct LexAction<token_rules::cron_fields>   : Asks<&Lexing::cron_fields> {};
template <> struct LexAction<token_rules::raw_rest>      : Asks<&Lexing::raw_rest> {};
template <> struct LexAction<token_rules::bare_rest>     : Asks<&Lexing::bare_rest> {};
template <> struct LexAction<token_rules::rule_begins>   : Asks<&Lexing::rule_begins> {};
template <> struct LexAction<token_rules::zone_follows>  : Asks<&Lexing::zone_follows> {};
template <> struct LexAction<token_rules::comment_place> : Asks<&Lexing::comment_place> {};
// clang-format on

/// Reads the first line of `text`, and returns the rest.
[[gnu::flatten]] std::string_view lex_line(std::string_view text, Lexing lexing) {
  TextInput in{text};
  run_grammar<token_rules::line, LexAction>(in, lexing);
  return in.rest();
}

}  // namespace

std::size_t Lexing::cron_fields(std::string_view rest) {
  TextInput in{rest};
  run_grammar<token_rules::cron_line, LexAction>(in, *this);
  return rest.size() - in.size();
}

/// Lexes the string that `part` ends with where it stands, so that spans point into it.
void Lexing::read_quoted(std::string_view part) {
  const std::string_view literal = part.substr(part.find_first_of("\"{"));
  guarded([&] { (void)unquote(literal, span_of(literal)); });
  if (lexer.fault_) return;
  const bool outer = std::exchange(lexer.in_quotes_, true);
  lexer.rule_may_begin_ = true;
  for (std::string_view rest = literal.substr(1, literal.size() - 2); !rest.empty();) rest = lex_line(rest, *this);
  lexer.in_quotes_ = outer;
}

void Lexing::quoted_cron(std::string_view part) {
  push(Tok::cron_open, part.substr(0, 4));
  if (part.back() == '}') return fault(span_of(part), "expected cron fields in \"quotes\"");
  read_quoted(part);
  push(Tok::cron_close, part.substr(part.size() - 1));
}

void Lexing::set_schedule(std::string_view part) {
  if (lexer.in_quotes_) return fault(span_of(part), "'set schedule' cannot hold another");
  push(Tok::schedule_open, part.substr(0, part.find_first_of("\"{") + 1));
  read_quoted(part);
  push(Tok::schedule_close, part.substr(part.size() - 1));
}

Token as_token(std::string_view word) {
  Lexer lexer{word};
  lexer.read_all(0);
  return lexer.tokens.size() == 1 && lexer.tokens[0].size() == word.size() ? lexer.tokens[0] : Token{};
}

bool may_name_a_job(std::string_view word) {
  if ((look_up(word).flags & Token::reserved) != 0) return false;
  const auto dash = word.find('-');
  if (dash == std::string_view::npos) return true;
  const Tok lead = look_up(word.substr(0, dash)).kind;
  return (lead != Tok::weekday && lead != Tok::month) || as_token(word).kind == Tok::name;
}

void refuse_long_rule(std::uint32_t begin) {
  refuse({begin, begin + 1}, fmt::format("this rule is longer than the limit of {} KiB", limits::rule_bytes >> 10),
         "give a long set a name of its own, as in 'closed: [...]'");
}

void Lexer::begin_statement() {
  tokens.clear();
  fault_.reset();
  open_.clear();
  previous_ = {};
  rule_may_begin_ = true;
  in_action_ = in_definition_ = in_between_ = ran_over_ = false;
}

void Lexer::begin_action() {
  begin_statement();
  rule_may_begin_ = false;
  in_action_ = true;
}

std::size_t Lexer::read_line(std::size_t offset) {
  line_begin_ = offset;
  return text.size() - lex_line(text.substr(offset), {*this}).size();
}

void Lexer::read_all(std::size_t offset) {
  while (offset < text.size() && !fault_) offset = read_line(offset);
}

void Lexer::end_statement() {
  if (in_brackets()) Lexing{*this}.fault_unclosed();
  if (fault_) throw Refusal{std::move(*fault_)};
  tokens.push_back(Token{.span = {previous_.span.end, previous_.span.end}});
}

}  // namespace sched::grammar
