// The tokens that the lexer makes of a statement.
#pragma once

#include <cstdint>
#include <string_view>

#include "sched/ast/source.hpp"

namespace sched::grammar {

/// A keyword's kind stands for all its synonyms; words.cpp lists them.
// clang-format off
enum class Tok : std::uint8_t {
  // Values
  end, stray, name, label, number, decimal, fraction, ordinal, month_day, clock, past_hour, date, utc_offset, zone_name, zone_letters,
  cron_field, cron_shorthand, foreign, series, string, path, url, param,
  // Punctuation
  open, close, open_paren, close_paren, comma, dash, plus, dot, dots, then, ampersand, slash,
  schedule_open, schedule_close, cron_open, cron_close,
  // Days, times and units
  weekday, weekdays, weekend, workday, month, unit, second, adverb, quarterly, doubtful, quarter, half, meridiem,
  noon, oclock, daypart, nightly, tonight, today, now, easter, observed, last, edge, beginning, business, nearest,
  // Clauses
  every, at_every, other, once, times, per, at, on, of, in, only, from, starting, between, to, through, until, ending,
  before, after, past, top, for_, not_, but, and_, else_, next, previous, zone, with, also, startup, the, a, single, up,
  this_, apart, than, filler,
  // Statements and actions
  do_, env, folder, func, does, shell, method, header, input, timeout, retry, overlap, missed, jitter, on_failure,
  on_success,
};
// clang-format on

/// The value of a `unit` or `adverb` token, from short to long. `m` is months or minutes, by its place.
/// The word `second` is 2 both as a unit and as a rank.
enum class Unit : std::uint8_t { millisecond = 1, second, minute, hour, day, week, fortnight, m, month, year };
enum class Daypart : std::uint8_t { morning, afternoon, evening, night };
enum class Filler : std::uint8_t { plain, inclusive, forever };
enum class ZoneForm : std::uint8_t { name, offset };  ///< `Europe/Paris`, `UTC+2`
/// The value of a `name` token that also means something in one place, and so takes no name from a plan.
// clang-format off
enum class Cue : std::uint8_t {
  commencing = 1, onwards, including, coming, skip,
  // None of the rest is suggested for a misspelt word. The four short zones have one value.
  odd, even, numbered, iso, following, preceding, matching, zone,
  defaults, user, optional, none, env_file, overdue, try_, notify, pool, uses, wait, open,
};
// clang-format on

struct Token {
  enum Flag : std::uint16_t {
    spelled = 1,    ///< Written in letters.
    glued = 2,      ///< No space before it.
    bracketed = 4,  ///< Inside `[ ]`.
    plural = 8,
    soft = 16,         ///< A keyword that may also name a set.
    reserved = 32,     ///< A keyword that may name nothing.
    in_quotes = 64,    ///< Inside `set schedule "…"`.
    inner = 128,       ///< The sign between two numbers in one word, as in `first-third`.
    hyphenated = 256,  ///< A keyword after a hyphen in one word, as `third` is there.
  };

  Tok kind = Tok::end;
  std::uint16_t flags = 0;
  Span span;
  /// A number (held at `huge`), a weekday from Sunday, a month, milliseconds of the day, a date as YYYYMMDD, or
  /// minutes east of UTC.
  std::int64_t value = 0;

  [[nodiscard]] constexpr bool has(Flag flag) const { return (flags & flag) != 0; }
  [[nodiscard]] constexpr std::uint32_t size() const { return span.end - span.begin; }
  [[nodiscard]] constexpr bool is(Cue word) const {
    return kind == Tok::name && value == static_cast<std::int64_t>(word);
  }

  /// Beyond every limit, and safe to add to.
  static constexpr std::int64_t huge = 1'000'000'000'000'000;
};

/// Takes the leading digits off `text`, and returns their value, held at Token::huge.
constexpr std::int64_t take_number(std::string_view& text) {
  std::int64_t value = 0;
  for (; !text.empty() && text[0] >= '0' && text[0] <= '9'; text.remove_prefix(1)) {
    value = value >= Token::huge / 10 ? Token::huge : value * 10 + (text[0] - '0');
  }
  return value;
}

constexpr std::int64_t leading_number(std::string_view text) { return take_number(text); }

/// Where `part` lies in `text`.
inline Span span_in(std::string_view text, std::string_view part) {
  const auto begin = static_cast<std::uint32_t>(part.data() - text.data());
  return {begin, begin + static_cast<std::uint32_t>(part.size())};
}

}  // namespace sched::grammar
