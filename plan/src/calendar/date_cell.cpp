#include "calendar/date_cell.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "sched/text/utf8.hpp"

namespace sched::plan {
namespace {

/// A number or a word in small letters, and the signs before it.
struct CellToken {
  std::string signs;  ///< With no spaces.
  bool spaced = false;
  std::string word;
  int number = 0;
  int digits = 0;

  [[nodiscard]] bool is_small() const { return digits == 1 || digits == 2; }
  [[nodiscard]] bool is_any(std::initializer_list<std::string_view> words) const {
    return std::ranges::find(words, word) != words.end();
  }
};
using CellTokens = std::span<const CellToken>;

/// The ASCII character that does the same in a date. All letters of other alphabets are one.
char plain_character(char32_t code) {
  if (code < 0x80) return static_cast<char>(code >= 'A' && code <= 'Z' ? code - 'A' + 'a' : code);
  if (code >= 0xFF10 && code <= 0xFF19) return static_cast<char>(code - 0xFF10 + '0');
  if ((code >= 0x2010 && code <= 0x2015) || code == 0x2212 || code == U'年' || code == U'月') return '-';
  const bool is_space = code == 0xA0 || (code >= 0x2000 && code <= 0x200F) || code == 0x202F || code == 0x3000;
  return is_space || code == 0xFEFF || code == U'日' ? ' ' : 'x';
}

/// Only as many as a range and the start of a label can take.
std::vector<CellToken> cell_tokens(std::string_view text) {
  constexpr std::size_t most = 48;
  std::vector<CellToken> tokens;
  CellToken next;
  for (bool within = false; !text.empty() && tokens.size() < most;) {
    const utf8::Character character = utf8::first(text);
    text.remove_prefix(character.size);
    // Alone, this byte is a no-break space in the older encodings of Windows.
    const char c = !character.valid() && *(text.data() - 1) == '\xA0' ? ' ' : plain_character(character.code);
    const bool digit = c >= '0' && c <= '9';
    if (!digit && (c < 'a' || c > 'z')) {
      within = false;
      next.spaced = next.spaced || c <= ' ';
      if (c > ' ') next.signs += c;
      continue;
    }
    if (!within || digit != (tokens.back().digits > 0)) tokens.push_back(std::exchange(next, {}));
    within = true;
    CellToken& token = tokens.back();
    if (!digit) token.word += c;
    if (digit && ++token.digits <= 8) token.number = token.number * 10 + (c - '0');
  }
  return tokens;
}

/// The position, from 1, of the name that a word is or shortens; 0 if there is none.
int position_among(std::span<const std::string_view> names, const CellToken& token) {
  const auto found = std::ranges::find_if(names, [&](std::string_view name) { return name.starts_with(token.word); });
  return token.word.size() < 3 || found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
}

int month_named(const CellToken& token) {
  constexpr std::array<std::string_view, 12> names{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};
  return position_among(names, token);
}

int weekday_named(const CellToken& token) {
  constexpr std::array<std::string_view, 7> names{"monday", "tuesday",  "wednesday", "thursday",
                                                  "friday", "saturday", "sunday"};
  return position_among(names, token);
}

bool is_range_word(const CellToken& token) { return token.is_any({"to", "through", "thru", "until", "till", "bis"}); }

/// Takes `00:00:00.000`, `T00:00Z`, `12:00 AM` and the like. True if it is within the day.
bool take_time(CellTokens& rest) {
  CellTokens time = rest.subspan(!rest.empty() && rest[0].word == "t" ? 1 : 0);
  if (time.size() < 2 || !time[0].is_small() || time[1].signs != ":" || time[1].digits != 2) return false;
  int hour = time[0].number;
  const int minute = time[1].number;
  time = time.subspan(2);
  // Seconds, their fraction and an offset.
  while (!time.empty() && time[0].digits > 0 && time[0].signs.size() == 1 &&
         (time[0].signs == "+" || (!time[0].spaced && time[0].signs != "/" && time[0].signs != ","))) {
    time = time.subspan(1);
  }
  if (!time.empty() && time[0].is_any({"am", "pm"})) hour = hour % 12 + (time[0].word == "pm" ? 12 : 0);
  rest = time.subspan(!time.empty() && time[0].is_any({"am", "pm", "z", "utc"}) ? 1 : 0);
  return !(hour == 0 && minute == 0) && !(hour == 23 && minute == 59);
}

std::optional<WrittenDate> date_of_parts(const CellToken& a, const CellToken& b, const CellToken& c) {
  const int month = b.is_small() ? b.number : month_named(b);
  if (a.digits == 4 && month != 0 && c.is_small()) return WrittenDate{a.number, month, c.number};
  if (c.digits != 2 && c.digits != 4) return std::nullopt;
  WrittenDate date{.year = c.digits == 2 ? 2000 + c.number : c.number, .short_year = c.digits == 2};
  if (month_named(a) != 0 && b.is_small()) {
    date.month = month_named(a);
    date.day = b.number;
    // `Dec 24-26`
    return date.short_year && b.signs != c.signs && c.signs != "," ? std::nullopt : std::optional{date};
  }
  if (!a.is_small() || month == 0) return std::nullopt;
  date.day = a.number;
  date.month = month;
  date.in_doubt = b.is_small();
  // `24/12 - 26/12`, `24 Dec - 26 Dec`
  if ((date.in_doubt || date.short_year) && b.signs != c.signs) return std::nullopt;
  return date.in_doubt && (b.signs.empty() || b.signs == ":") ? std::nullopt : std::optional{date};
}

/// Leaves `rest` as it was if it does not begin with a date.
std::optional<WrittenDate> take_date(CellTokens& rest) {
  const int weekday = rest.empty() ? 0 : weekday_named(rest[0]);
  CellTokens after = rest.subspan(weekday == 0 ? 0 : 1);
  std::optional<WrittenDate> date;
  if (!after.empty() && after[0].digits == 8) {
    date = WrittenDate{after[0].number / 10'000, after[0].number / 100 % 100, after[0].number % 100};
    if (date->year < 1900 || date->year > 2999) return std::nullopt;
    after = after.subspan(1);
  } else {
    std::array<const CellToken*, 3> parts{};
    for (const CellToken*& part : parts) {
      while (&part != parts.data() && !after.empty() && after[0].is_any({"st", "nd", "rd", "th", "of"}))
        after = after.subspan(1);
      if (after.empty()) return std::nullopt;
      part = after.data();
      after = after.subspan(1);
    }
    date = date_of_parts(*parts[0], *parts[1], *parts[2]);
    if (!date) return std::nullopt;
  }
  if (weekday != 0) date->weekday = std::chrono::weekday{static_cast<unsigned>(weekday)};
  date->has_time = take_time(after);
  rest = after;
  return date;
}

/// Whether the words after a date could be the rest of a range or of a list.
bool continues_dates(CellTokens rest) {
  const bool ordinal = rest.size() > 2 && rest[1].is_any({"st", "nd", "rd", "th"}) && month_named(rest[2]) == 0;
  if (!rest[0].spaced || (rest[0].digits > 0 && !ordinal)) return true;
  if ((is_range_word(rest[0]) || rest[0].word == "and") && rest.size() > 1 && rest[1].digits > 0) return true;
  for (; rest.size() > 1; rest = rest.subspan(1)) {
    if (CellTokens tried = rest; take_date(tried)) return true;
    if ((month_named(rest[0]) != 0 && rest[1].is_small()) || (rest[0].is_small() && month_named(rest[1]) != 0))
      return true;
  }
  return rest[0].digits == 8;
}

}  // namespace

std::chrono::year_month_day WrittenDate::date(DayOrder order) const {
  const bool swapped = in_doubt && order == DayOrder::month_first;
  return std::chrono::year{year} / (swapped ? day : month) / (swapped ? month : day);
}

std::optional<DateCell> read_date_cell(std::string_view text) {
  const std::vector<CellToken> tokens = cell_tokens(text);
  CellTokens rest = tokens;
  if (!rest.empty() && rest[0].word == "from") rest = rest.subspan(1);
  const auto first = take_date(rest);
  if (!first) return std::nullopt;
  DateCell cell{*first};
  if (!rest.empty()) {
    constexpr std::array<std::string_view, 7> dashes{"-", "--", "..", "...", "/", "~", "->"};
    const bool worded = is_range_word(rest[0]);
    CellTokens end = rest.subspan(worded ? 1 : 0);
    if (worded || std::ranges::find(dashes, rest[0].signs) != dashes.end()) cell.last = take_date(end);
    if (cell.last) rest = end;
  }
  cell.labelled = !rest.empty();
  return cell.labelled && continues_dates(rest) ? std::nullopt : std::optional{cell};
}

bool resembles_date(std::string_view text) {
  const std::vector<CellToken> tokens = cell_tokens(text);
  if (tokens.empty() || (tokens[0].digits == 0 && month_named(tokens[0]) == 0 && weekday_named(tokens[0]) == 0))
    return false;
  const bool serial = tokens.size() == 1 && tokens[0].digits >= 5;
  return serial || (tokens.size() > 1 && std::ranges::any_of(tokens, &CellToken::is_small));
}

}  // namespace sched::plan
