// Numbers, times, dates, strings, paths, URLs and signs.
#pragma once

#include "lexer/literals.hpp"
#include "lexer/word_rules.hpp"
#include "sched/ast/limits.hpp"

namespace sched::grammar::token_rules {

/// For a token whose value `Read` finds, or refuses.
template <Tok Kind, auto Read>
void add_valued(Lexer& lexer, std::string_view part) {
  std::int64_t value = 0;
  lexer.guarded([&] { value = Read(part, lexer.span_of(part)); });
  lexer.push(Kind, part, value);
}

/// For a token that may hold any bytes, which must be UTF-8.
template <Tok Kind, auto Value = 0>
void add_checked(Lexer& lexer, std::string_view part) {
  lexer.guarded([&] { check_encoding(part, lexer.span_of(part)); });
  lexer.push(Kind, part, static_cast<std::int64_t>(Value));
}

inline void add_number(Lexer& lexer, std::string_view part) {
  std::string_view fraction = part;
  const std::int64_t whole = take_number(fraction);
  lexer.push(fraction.empty() ? Tok::number : Tok::decimal, part, whole);
}

/// The letters glued to a number: `1st`, `9a`, `12h`.
[[gnu::noinline]] inline void add_suffix(Lexer& lexer, std::string_view part) {
  const auto is = [&](std::string_view ending) { return std::ranges::equal(part, ending, {}, folded); };
  if (lexer.previous.kind == Tok::number && (is("st") || is("nd") || is("rd") || is("th")))
    return extend_number(lexer, Tok::ordinal, part, 0);
  if (is("a") || is("p")) return add_am_pm(lexer, part);
  is("z") ? lexer.push(Tok::zone_name, part) : add_keyword(lexer, look_up(part), part);
}

/// `1/2 hour`. Before any other word it is a date.
[[gnu::noinline]] inline bool add_fraction(Lexer& lexer, std::string_view part) {
  std::string_view rest = lexer.text.substr(lexer.span_of(part).end);
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
  const Tok next = look_up({rest.begin(), std::ranges::find_if_not(rest, is_ascii_letter)}).kind;
  const bool measures = part[0] < part[2] && (next == Tok::unit || next == Tok::adverb || next == Tok::a);
  if (measures) lexer.push(Tok::fraction, part);
  return measures;
}

inline bool add_date(Lexer& lexer, std::string_view part) {
  std::int64_t value = 1;
  lexer.guarded([&] { value = date_value(part, lexer.span_of(part)); });
  if (value != 0) lexer.push(Tok::date, part, value);
  return value != 0;
}

inline void check_time_of_date(Lexer& lexer, std::string_view part) {
  if (!lexer.in_brackets()) return;
  lexer.note_fault(lexer.span_of(part), "a date in a block takes no time of day",
                   "make the two a group, as in '[[25-Dec 09:00]]'");
}

inline void add_month_day(Lexer& lexer, std::string_view part) {
  const std::size_t first = part.find_first_of("0123456789");
  lexer.push(Tok::month_day, part, leading_number(part.substr(first)) * (first == 1 ? 1 : -1));
}

inline void add_past_hour(Lexer& lexer, std::string_view part) {
  lexer.push(Tok::past_hour, part, leading_number(part.substr(1)));
}

/// Of a raw string after its `{`. One that is never closed takes the rest of its line.
[[gnu::noinline]] inline std::size_t raw_size(Lexer& lexer, std::string_view rest) {
  const std::uint32_t begin = lexer.span_of(rest).begin - 1;
  if (!std::ranges::binary_search(lexer.endless_braces, begin)) {
    Lexer::Places unclosed{begin};
    for (std::uint32_t at = 0; at < rest.size(); ++at) {
      if (rest[at] == '{') unclosed.push_back(begin + 1 + at);
      if (rest[at] == '}') unclosed.pop_back();
      if (unclosed.empty()) return at + 1;
    }
    if (!lexer.in_quotes) lexer.endless_braces = std::move(unclosed);
  }
  lexer.note_fault({begin, begin + 1}, "this '{' is never closed");
  return std::min(rest.find_first_of("\r\n"), rest.size());
}

/// A path or URL ends at a space, or at a bracket that it did not open.
inline std::size_t bare_size(const Lexer& lexer, std::string_view rest) {
  std::size_t size = 0;
  for (std::size_t depth = 0; !run_grammar<sor<gap, line_end, eof>>(rest.substr(size)); ++size) {
    const char c = rest[size];
    if (c == ',' && !lexer.in_action && (lexer.in_brackets() || rest.substr(size).starts_with(", "))) break;
    if (c == '[' || c == '(') ++depth;
    if ((c == ']' || c == ')') && depth-- == 0) break;
  }
  return size;
}

inline void open_bracket(Lexer& lexer, std::string_view part) {
  if (part[0] == '[' && lexer.after_own_name()) lexer.in_definition = true;
  lexer.push(part[0] == '[' ? Tok::open : Tok::open_paren, part);
  if (lexer.open_brackets.size() < limits::nesting) return lexer.open_brackets.push_back(lexer.span_of(part).begin);
  lexer.note_fault(lexer.span_of(part), "brackets nest deeper than the limit of " + std::to_string(limits::nesting));
}

inline void close_bracket(Lexer& lexer, std::string_view part) {
  if (lexer.in_brackets()) lexer.open_brackets.pop_back();
  lexer.push(part[0] == ']' ? Tok::close : Tok::close_paren, part);
}

/// Leaves out the dot of `Sep. 10`.
inline void add_dot(Lexer& lexer, std::string_view part) {
  const Token& before = lexer.previous;
  const bool abbreviates = !lexer.in_action && is_day_or_month(before) &&
                           before.span.end == lexer.span_of(part).begin &&
                           look_up(lexer.text_of(before.span)).abbreviated;
  if (!abbreviates) lexer.push(Tok::dot, part);
}

inline void add_ampersand(Lexer& lexer, std::string_view part) {
  lexer.push(lexer.in_action ? Tok::ampersand : Tok::and_, part);
}

// clang-format off
template <unsigned Least, unsigned Most> struct figures : rep_min_max<Least, Most, digit> {};
template <Tok Kind, class... Rules> using checked = act<add_checked<Kind>, Rules...>;

// Numbers, times and dates
struct suffix        : act<add_suffix, letters> {};
struct number        : act<add_number, digits, opt<one<'.'>, digits>> {};
struct clock         : act<add_valued<Tok::clock, clock_value>, digits, one<':'>, digits, opt<one<':'>, digits, opt<one<'.'>, digits>>> {};
struct offset_size   : seq<rep<2, digit>, opt<opt<one<':'>>, rep<2, digit>>, not_at<digit>> {};
struct utc_offset    : act<add_valued<Tok::utc_offset, offset_value>, sor<whole_word<'z'>, seq<sor<one<'+'>, hyphen>, offset_size>>> {};
struct date_mark     : sor<one<'/', '.'>, hyphen> {};
struct year_first    : seq<figures<4, 5>, date_mark, figures<1, 2>, date_mark, figures<1, 2>> {};
struct year_last     : seq<figures<1, 2>, sor<seq<date_mark, figures<1, 2>, date_mark, figures<4, 5>>, seq<one<'/'>, figures<1, 2>, not_at<one<'/'>>>>> {};
struct month_named   : seq<figures<1, 2>, sor<one<'/'>, hyphen>, letters, opt<sor<one<'/'>, hyphen>, figures<4, 5>>> {};
struct date          : act<add_date, sor<year_first, year_last, month_named>> {};
struct date_and_time : act<check_time_of_date, one<'/', 'T', 't'>, clock, opt<utc_offset>> {};
// After a space, `09:00-17:00` is a window, so an offset with `-` needs the seconds before it.
struct plain_window  : seq<digits, one<':'>, digits, star<gap>, hyphen> {};
struct spaced_time   : seq<gaps, not_at<plain_window>, clock, opt<sor<utc_offset, seq<gaps, at<one<'+'>>, utc_offset>>>> {};
struct dated         : seq<at<digits, date_mark>, date, opt<sor<date_and_time, spaced_time>>> {};
struct fraction      : act<add_fraction, digit, one<'/'>, digit, at<gaps, letters>> {};
struct numeric       : seq<sor<clock, fraction, dated, number>, opt<at<alpha>, sor<dotted_am_pm, suffix>>> {};
using fixed_zone     = act<add_checked<Tok::zone_name, ZoneForm::offset>, sor<istring<'u', 't', 'c'>, istring<'g', 'm', 't'>>, sor<one<'+'>, hyphen>, sor<offset_size, digit>,
                           opt<one<':'>, rep<2, digit>>, not_at<in_word>>;
struct month_day     : act<add_month_day, one<'#'>, opt<hyphen>, digits> {};
struct past_hour     : act<add_past_hour, one<':'>, digits> {};

// Strings, paths and URLs
struct quoted        : seq<one<'"'>, star<sor<not_one<'"', '\\', '\r', '\n'>, seq<one<'\\'>, opt<not_one<'\r', '\n'>>>>>, opt<one<'"'>>> {};
struct literal       : sor<quoted, seq<one<'{'>, opt<when<raw_size, any>>>> {};
using text           = checked<Tok::string, literal>;
struct bare_rest     : when<bare_size, any> {};
using path           = checked<Tok::path, one<'%'>, opt<sor<literal, bare_rest>>>;
using url            = checked<Tok::url, letters, scheme_end, opt<bare_rest>>;
using param          = plain<Tok::param, one<':'>, letter, word_rest>;

struct sign          : sor<act<open_bracket, one<'[', '('>>, act<close_bracket, one<']', ')'>>, plain<Tok::comma, one<','>>, plain<Tok::dash, hyphen>,
                           plain<Tok::plus, one<'+'>>, plain<Tok::dots, two<'.'>>, act<add_dot, one<'.'>>, act<add_ampersand, one<'&'>>,
                           act<add_slash, one<'/'>>, plain<Tok::then, two<'>'>>, plain<Tok::at, one<'@'>>> {};
// clang-format on

}  // namespace sched::grammar::token_rules
