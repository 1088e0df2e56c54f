#include "lexer/literals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "character_rules.hpp"
#include "lexer/words.hpp"
#include "refusal.hpp"
#include "sched/ast/limits.hpp"
#include "sched/ast/print.hpp"

namespace sched::grammar {
namespace {

/// The first runs of digits or of letters in `text`.
std::array<std::string_view, 4> runs_of(std::string_view text) {
  const auto sort_of = [](char c) { return c >= '0' && c <= '9' ? 1 : c >= 'A' && c <= 'z' ? 2 : 0; };
  std::array<std::string_view, 4> runs;
  std::size_t at = 0;
  for (std::string_view& run : runs) {
    while (at < text.size() && sort_of(text[at]) == 0) ++at;
    const std::size_t begin = at;
    while (at < text.size() && sort_of(text[at]) == sort_of(text[begin])) ++at;
    run = text.substr(begin, at - begin);
  }
  return runs;
}

bool is_in_limits(std::int64_t year) { return year >= limits::first_year && year <= limits::last_year; }

bool is_date(std::int64_t year, std::int64_t month, std::int64_t day) {
  constexpr int leap_year = 2000;
  return month <= 12 && day <= 31 &&
         (std::chrono::year{year == 0 ? leap_year : static_cast<int>(year)} / static_cast<int>(month) /
          static_cast<int>(day))
             .ok();
}

[[noreturn]] void refuse_year(std::string_view text, Span span) {
  refuse(span, fmt::format("'{}' is outside the years {} to {}", text, limits::first_year, limits::last_year));
}

std::int64_t pack_date(std::int64_t year, std::int64_t month, std::int64_t day) {
  return (year * 100 + month) * 100 + day;
}

struct Lookalike {
  std::string_view character;
  std::string_view name;
  std::string_view hint;
};

constexpr std::string_view straighten = "strings take straight quotes: \"like this\"";
constexpr std::string_view respace = "type a plain space in its place";
constexpr std::string_view take_out = "delete it";
constexpr std::string_view rebreak = "type a plain line break in its place";

constexpr auto lookalikes = std::to_array<Lookalike>({
    {"“", "the curly quote '“'", straighten},
    {"”", "the curly quote '”'", straighten},
    {"„", "the curly quote '„'", straighten},
    {"‘", "the curly quote '‘'", straighten},
    {"’", "the curly quote '’'", straighten},
    {"«", "the curly quote '«'", straighten},
    {"»", "the curly quote '»'", straighten},
    {"\u00a0", "a no-break space (U+00A0)", respace},
    {"\u202f", "a no-break space (U+202F)", respace},
    {"\x1a", "an end-of-file mark (Ctrl-Z)", take_out},
    {"\x1b", "an escape code for a terminal", take_out},
    {"\u00ad", "a soft hyphen (U+00AD)", take_out},
    {"\u200b", "a zero-width space (U+200B)", take_out},
    {"\u200e", "a direction mark (U+200E)", take_out},
    {"\u200f", "a direction mark (U+200F)", take_out},
    {"\u2060", "a word joiner (U+2060)", take_out},
    {"\xc2\x85", "a next-line mark (U+0085)", rebreak},
    {"\u2028", "a line separator (U+2028)", rebreak},
    {"\u2029", "a paragraph separator (U+2029)", rebreak},
});

}  // namespace

std::optional<Diagnostic> find_lookalike(std::string_view text, std::uint32_t begin) {
  for (std::uint32_t at = 0; at < text.size(); ++at) {
    if (text[at] >= ' ' && text[at] <= '~') continue;
    for (const auto& [character, name, hint] : lookalikes) {
      if (!text.substr(at).starts_with(character)) continue;
      const Span span{begin + at, begin + at + static_cast<std::uint32_t>(character.size())};
      return Diagnostic{span, std::string{name}, std::string{hint}};
    }
  }
  return std::nullopt;
}

[[gnu::flatten]] void check_encoding(std::string_view text, Span span) {
  TextInput in{text};
  run_grammar<tao::pegtl::star<tao::pegtl::utf8::not_one<0>>>(in);
  if (in.empty()) return;
  const auto at = span.begin + static_cast<std::uint32_t>(in.current() - text.data());
  if (in.peek_char() == '\0') refuse({at, at + 1}, "found a NUL byte", "a plan is plain text, saved as UTF-8");
  refuse({at, at + 1}, fmt::format("the byte 0x{:02X} is not valid UTF-8", in.peek_uint8()), "save the text as UTF-8");
}

std::string unquote(std::string_view literal, Span span) {
  const bool raw = literal[0] == '{';
  std::string content;
  for (std::size_t at = 1; at < literal.size(); ++at) {
    const std::size_t plain = at;
    while (at + 1 < literal.size() && literal[at] != '\r' && literal[at] != '\\' && literal[at] != '"') ++at;
    if (at != plain) content.append(literal, plain, at - plain);
    char c = literal[at];
    if (raw ? at + 1 == literal.size() : c == '"') return content;
    if (c == '\r') {
      if (literal[at + 1] == '\n') continue;
      c = '\n';
    } else if (c == '\\' && !raw && at + 1 < literal.size()) {
      const auto escape = std::string_view{"\"\\ntr"}.find(literal[++at]);
      if (escape == std::string_view::npos) {
        const auto end = span.end - static_cast<std::uint32_t>(literal.size() - at - 1);
        refuse({end - 2, end}, R"(expected one of the escapes \" \\ \n \t \r)",
               R"(write \\ for a backslash, or put the string in {braces})");
      }
      c = "\"\\\n\t\r"[escape];
    }
    content += c;
  }
  const bool curly = literal.find("”") != std::string_view::npos || literal.find("“") != std::string_view::npos;
  refuse(span, "this string has no closing '\"'",
         curly ? "a curly quote does not close it" : "a string that spans lines goes in {braces}");
}

std::int64_t clock_value(std::string_view text, Span span) {
  const auto [hours, minutes, seconds, fraction] = runs_of(text);
  const auto is_below_60 = [](std::string_view digits) { return digits.size() == 2 && digits[0] < '6'; };
  if (hours.size() <= 2 && is_below_60(minutes) && (seconds.empty() || is_below_60(seconds))) {
    std::int64_t value = (leading_number(hours) * 60 + leading_number(minutes)) * 60 + leading_number(seconds);
    for (std::size_t at = 0; at < 3; ++at) value = value * 10 + (at < fraction.size() ? fraction[at] - '0' : 0);
    if (Duration{value} <= std::chrono::hours{24}) return value;
  }
  refuse(span, fmt::format("'{}' is not a time of day", text), clock_hint);
}

std::int64_t offset_value(std::string_view text, Span span) {
  if (text.size() == 1) return 0;
  const auto runs = runs_of(text);
  const std::int64_t hours = leading_number(runs[0].substr(0, 2));
  const std::int64_t minutes = leading_number(runs[0].size() > 2 ? runs[0].substr(2) : runs[1]);
  if (hours > 18 || minutes > 59) refuse(span, fmt::format("'{}' is not an offset from UTC", text));
  return (hours * 60 + minutes) * (text[0] == '+' ? 1 : -1);
}

std::int64_t date_value(std::string_view text, Span span) {
  const auto runs = runs_of(text);
  const bool year_first = runs[0].size() > 2;
  const std::string_view year_text = runs[year_first ? 0 : 2];
  const std::int64_t year = leading_number(year_text);
  std::int64_t day = leading_number(runs[year_first ? 2 : 0]);
  std::int64_t month = leading_number(runs[1]);
  if (runs[1][0] > '9') {
    const Word& word = look_up(runs[1]);
    if (word.kind != Tok::month) return 0;
    month = static_cast<unsigned char>(word.value);
  } else if (!year_first && day != month && is_date(0, day, month)) {
    if (is_date(0, month, day)) {
      const auto spell = [](std::int64_t date) { return ast::print(ast::Moment{.date = unpack_date(date)}); };
      refuse(span, fmt::format("'{}' is ambiguous: the day or the month may come first", text),
             fmt::format("write '{}' or '{}'", spell(pack_date(year, month, day)), spell(pack_date(year, day, month))));
    }
    std::swap(day, month);
  }
  if (year == 0 && !year_text.empty()) refuse_year(text, span);
  check_date(year, month, day, text, span);
  return pack_date(year, month, day);
}

ast::CalendarDate unpack_date(std::int64_t value) {
  const auto packed = static_cast<unsigned>(value);
  ast::CalendarDate date{{}, std::chrono::month{packed / 100 % 100}, std::chrono::day{packed % 100}};
  if (packed >= 10'000) date.year = std::chrono::year(static_cast<int>(packed / 10'000));
  return date;
}

void check_date(std::int64_t year, std::int64_t month, std::int64_t day, std::string_view text, Span span) {
  if (year != 0 && !is_in_limits(year)) refuse_year(text, span);
  if (!is_date(year, month, day)) refuse(span, fmt::format("there is no such date as '{}'", text));
}

void check_date(const ast::CalendarDate& date, Span span) {
  const int year{*date.year};
  if (is_in_limits(year) && (*date.year / date.month / date.day).ok()) return;
  check_date(year, unsigned{date.month}, unsigned{date.day}, ast::print(ast::Moment{.date = date}), span);
}

}  // namespace sched::grammar
