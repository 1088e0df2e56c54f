// Words: keywords, names, labels and zones, and compounds that are several tokens.
#pragma once

#include <algorithm>
#include <utility>

#include "character_rules.hpp"
#include "lexer/lexer.hpp"
#include "lexer/words.hpp"
#include "sched/ast/shorthand.hpp"

namespace sched::grammar::token_rules {
using namespace characters;

inline bool parts_words(char c) { return c == '-' || c == '/'; }
inline std::string_view first_part(std::string_view word) {
  return {word.begin(), std::ranges::find_if(word, parts_words)};
}
inline bool leads_range(Tok kind) { return kind == Tok::weekday || kind == Tok::month || kind == Tok::noon; }
inline bool counts(Tok kind) {
  return kind == Tok::number || kind == Tok::ordinal || kind == Tok::second || kind == Tok::last;
}
inline bool is_tens(std::int64_t number) { return number >= 20 && number % 10 == 0; }

/// Whether `part` of a compound word, whose first part is a `lead`, is a token of its own.
inline bool may_be_split_off(std::string_view part, Tok lead) {
  const Tok kind = look_up(part).kind;
  if (leads_range(lead)) return kind == lead || (lead == Tok::month && part.size() <= 2 && leading_number(part) > 0);
  return kind == Tok::number || kind == Tok::ordinal || kind == Tok::second || kind == Tok::to || kind == Tok::last ||
         kind == Tok::next || kind == Tok::half || kind == Tok::quarter ||
         (kind != lead && (kind == Tok::unit || kind == Tok::adverb));
}

inline void begin_rule(Lexer& lexer) {
  lexer.part_begin = lexer.previous.span.end;
  lexer.rule_may_begin = true;
}

/// Makes `part` the end of the number before it.
inline void extend_number(Lexer& lexer, Tok kind, std::string_view part, std::int64_t added) {
  lexer.previous.kind = kind;
  lexer.previous.span.end = lexer.span_of(part).end;
  lexer.previous.value += added;
  if (!lexer.fault) lexer.tokens.back() = lexer.previous;
}

/// `twenty five` and `thirty-first` are one number.
inline bool ends_number(const Token& before, const Word& word, std::string_view part) {
  if (before.kind != Tok::number || !before.has(Token::spelled) || !is_tens(before.value)) return false;
  const bool ones =
      word.kind == Tok::number || word.kind == Tok::ordinal || (word.kind == Tok::second && part.data()[-1] == '-');
  return ones && word.value >= 1 && word.value <= 9;
}

[[gnu::noinline]] inline void add_keyword(Lexer& lexer, const Word& word, std::string_view part) {
  Tok kind = word.kind;
  if (!lexer.in_action && ends_number(lexer.previous, word, part))
    return extend_number(lexer, kind == Tok::number ? Tok::number : Tok::ordinal, part, word.value);
  // The `and` of `between A and B` makes a range, where any other makes a list.
  if (kind == Tok::and_ && lexer.in_between) kind = Tok::to;
  if (kind == Tok::between || kind == Tok::to) lexer.in_between = kind == Tok::between;
  const bool is_do = kind == Tok::do_ && !lexer.in_quotes;
  const bool is_default_hook = (kind == Tok::on_failure || kind == Tok::on_success) && !lexer.tokens.empty() &&
                               lexer.tokens[0].is(Cue::defaults);
  if ((is_do || is_default_hook || kind == Tok::func || kind == Tok::does) && !std::exchange(lexer.in_action, true))
    lexer.part_begin = lexer.span_of(part).begin;
  if (is_do) lexer.ran_over = lexer.in_brackets();
  if (is_do && lexer.ran_over) lexer.note_unclosed_bracket();
  lexer.push(kind, part, word.value, word.flags | Token::spelled);
  if (kind == Tok::also && !lexer.in_action) begin_rule(lexer);
}

inline bool is_day_or_month(const Token& token) { return token.kind == Tok::weekday || token.kind == Tok::month; }
inline void add_slash(Lexer& lexer, std::string_view part) {
  lexer.push(is_day_or_month(lexer.previous) ? Tok::slash : Tok::stray, part);
}

/// The sign before `word` in a compound makes a range or a list, unless it is only a hyphen, as in `half-hourly`.
inline void add_inner_sign(Lexer& lexer, std::string_view sign, Tok lead, const Word& word) {
  if (leads_range(lead)) return sign == "/" ? add_slash(lexer, sign) : lexer.push(Tok::dash, sign);
  const Token& before = lexer.previous;
  const bool numbers = counts(before.kind) && counts(word.kind);
  const bool one_number = before.kind == Tok::number && is_tens(before.value) && word.value > 0 && word.value < 10;
  if (sign == "/") return lexer.push(numbers ? Tok::slash : Tok::stray, sign, 0, Token::inner);
  if (numbers && !one_number) lexer.push(Tok::dash, sign, 0, Token::inner);
}

/// `mon-fri`, `second-to-last` and `mon/wed` are several keywords; `month-end` is a name.
[[gnu::noinline]] inline bool add_keywords(Lexer& lexer, std::string_view whole) {
  const Tok lead = look_up(first_part(whole)).kind;
  boost::container::small_vector<std::string_view, 4> parts;
  for (std::size_t at = 0; at < whole.size(); at += parts.back().size() + 1) {
    if (!may_be_split_off(parts.emplace_back(first_part(whole.substr(at))), lead)) return false;
  }
  for (const std::string_view part : parts) {
    Word word = look_up(part);
    if (word.kind == Tok::name) {
      lexer.push(Tok::number, part, leading_number(part));
      continue;
    }
    if (part.data() != whole.data()) {
      add_inner_sign(lexer, {part.data() - 1, 1}, lead, word);
      if (part.data()[-1] == '-') word.flags |= Token::hyphenated;
    }
    add_keyword(lexer, word, part);
  }
  return true;
}

inline void add_label(Lexer& lexer, std::string_view part) {
  lexer.push(Tok::label, part);
  if (lexer.after_own_name() && !lexer.in_action) begin_rule(lexer);
}

[[gnu::noinline]] inline void add_word(Lexer& lexer, std::string_view part) {
  if (part.back() == ':') return add_label(lexer, part);
  const Word& known = look_up(part);
  if (known.kind != Tok::name) {
    // A variable may have the name of any keyword.
    return lexer.previous.kind == Tok::env ? lexer.push(Tok::name, part, 0, Token::spelled)
                                           : add_keyword(lexer, known, part);
  }
  const bool compound = first_part(part).size() != part.size();
  const bool any_word_will_do = lexer.in_action || lexer.previous.kind == Tok::env;
  if (compound && !any_word_will_do && add_keywords(lexer, part)) return;
  const bool is_zone = compound && part.find('/') != std::string_view::npos && ast::weekdays_spelled(part).empty();
  lexer.push(is_zone ? Tok::zone_name : Tok::name, part, known.value, is_zone ? 0 : Token::spelled);
}

inline void add_am_pm(Lexer& lexer, std::string_view part) {
  lexer.push(Tok::meridiem, part, folded(part[0]) == 'p' ? 1 : 0);
}

template <Tok Kind>
void add_plain(Lexer& lexer, std::string_view part) {
  lexer.push(Kind, part);
}

// clang-format off
/// Makes a token that has no value.
template <Tok Kind, class... Rules> using plain = act<add_plain<Kind>, Rules...>;

struct word_rest     : star<sor<in_word, seq<one<'-', '.'>, in_word>>> {};
struct scheme_end    : seq<one<':'>, one<'/'>, one<'/'>> {};
struct label_colon   : seq<one<':'>, at<sor<gap, one<'[', '"', '{', '\r', '\n'>, eof>>> {};
struct zone_tail     : seq<one<'/'>, alpha, star<sor<identifier_other, one<'/', '+', '-'>>>> {};
using zone_word      = plain<Tok::zone_name, letter, star<sor<in_word, one<'/', '+', '-'>, seq<one<'.'>, in_word>>>>;
struct dotted_am_pm  : act<add_am_pm, one<'a', 'A', 'p', 'P'>, one<'.'>, one<'m', 'M'>, not_at<in_word>, opt<one<'.'>>> {};
using oclock         = plain<Tok::oclock, one<'o', 'O'>, utf8::one<'\'', 0x2019>, istring<'c', 'l', 'o', 'c', 'k'>>;
struct word          : act<add_word, sor<seq<letters, not_at<scheme_end>>, accented>, word_rest, opt<sor<label_colon, zone_tail>>> {};
// clang-format on

}  // namespace sched::grammar::token_rules
