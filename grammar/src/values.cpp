// Durations, times of day and windows.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "literals.hpp"
#include "phrase_actions.hpp"
#include "sched/ast/limits.hpp"
#include "sched/ast/print.hpp"

namespace sched::grammar {
namespace {

constexpr Duration half_day = std::chrono::hours{12};
constexpr Duration whole_day = std::chrono::hours{24};
constexpr std::int64_t longest_years = limits::last_year - limits::first_year + 1;

/// `whole` and `millionths` of a unit.
struct Amount {
  static constexpr std::int64_t one = 1'000'000;
  std::int64_t whole = 1;
  std::int64_t millionths = 0;
  Unit unit = Unit::second;
  const Token* unit_token = nullptr;
};

/// Units go from long to short, so there are no more amounts than units.
constexpr std::size_t most_amounts = 9;
using Amounts = SmallVector<Amount, most_amounts>;

[[noreturn]] void refuse_unit_order(const Match& match) {
  refuse(match.span(), fmt::format("the units of {} must go from longest to shortest", match.quoted()));
}

[[noreturn]] void refuse_length(const Match& match, std::int64_t most_years) {
  match.complain(fmt::format("is longer than the limit of {} years", most_years));
}

[[noreturn]] void refuse_fraction(const Match& match) {
  match.complain("is no whole number of months, days or milliseconds", "write it in a shorter unit");
}

std::int64_t millionths_of(const Match& match, const Token& decimal) {
  const std::string_view text = match.reader.text_of(decimal);
  std::string digits{text.substr(text.find('.') + 1)};
  if (digits.find_first_not_of('0', 6) != std::string::npos) refuse_fraction(match);
  digits.resize(6, '0');
  return leading_number(digits);
}

void gather_amounts(const Match& match, Amounts& amounts) {
  Amount next;
  bool counted = false;
  for (const Token& token : match.tokens) {
    const bool is_last = &token == &match.tokens.back();
    const bool before_unit = !is_last && (&token + 1)->kind == Tok::unit;
    if (token.kind == Tok::number || token.kind == Tok::decimal || token.kind == Tok::ordinal ||
        token.kind == Tok::other || (token.kind == Tok::second && before_unit)) {
      next.whole = token.value;
      if (token.kind == Tok::decimal) next.millionths = millionths_of(match, token);
      counted = true;
    } else if (token.kind == Tok::half && !counted && !amounts.empty() && !before_unit &&
               (is_last || (&token + 1)->kind != Tok::a)) {
      amounts.back().millionths += Amount::one / 2;
    } else if (token.kind == Tok::half || token.kind == Tok::quarter) {
      if (!counted) next.whole = 0;
      next.millionths = Amount::one / (token.kind == Tok::half ? 2 : 4);
    } else if (token.kind == Tok::unit || token.kind == Tok::adverb || token.kind == Tok::second) {
      if (amounts.size() == most_amounts) refuse_unit_order(match);
      next.unit = token.kind == Tok::second ? Unit::second : static_cast<Unit>(token.value);
      next.unit_token = &token;
      amounts.add(std::exchange(next, {}));
      counted = false;
    }
  }
}

/// `m` is months, unless its neighbours or its place leave only minutes.
Unit meaning_of_m(const Match& match, const Amounts& amounts, std::size_t at, LoneM lone_m) {
  if (at > 0) return amounts[at - 1].unit == Unit::year ? Unit::month : Unit::minute;
  const bool glued = amounts[at].unit_token->has(Token::glued);
  if (!glued) return Unit::month;
  if (amounts.size() > 1) return amounts[1].unit < Unit::minute ? Unit::minute : Unit::month;
  if (lone_m == LoneM::minutes) return Unit::minute;
  const Token& number = *(amounts[at].unit_token - 1);
  const std::string_view count = match.reader.text_of(number).substr(0, 20);
  refuse({number.span.begin, amounts[at].unit_token->span.end},
         fmt::format("'{}m' is ambiguous: it may be minutes or months", count),
         fmt::format("write '{0}mn' or '{0}mo'", count));
}

void add_amount(const Match& match, const Amount& amount, ast::Length& length) {
  constexpr std::int64_t day = whole_day.count();
  constexpr std::array<std::int64_t, 10> sizes{1, 1000, 60'000, 3'600'000, day, 7 * day, 14 * day, 1, 1, 12};
  const std::int64_t size = sizes.at(static_cast<std::size_t>(amount.unit));
  const bool in_months = amount.unit >= Unit::month;
  if (amount.whole > longest_years * (in_months ? 12 : 366 * day) / size) {
    refuse_length(match, longest_years);
  }
  if (amount.millionths * size % Amount::one != 0) refuse_fraction(match);
  const std::int64_t total = amount.whole * size + amount.millionths * size / Amount::one;
  if (in_months) {
    length.months += std::chrono::months{total};
  } else if (amount.unit >= Unit::day) {
    length.days += std::chrono::days{total / day};
    length.elapsed += Duration{total % day};
  } else {
    length.elapsed += Duration{total};
  }
}

Clock read_face(const Match& match, const Token& token) {
  const std::string_view text = match.reader.text_of(token);
  if (token.kind == Tok::noon) return {token.value * half_day, false, true};
  std::int64_t value = token.value;
  if (token.kind != Tok::clock) {
    const bool run_together = !token.has(Token::spelled) && token.kind == Tok::number && text.size() > 2;
    if (token.kind == Tok::decimal) {
      value = clock_value(text, token.span);
    } else if (run_together ? value % 100 > 59 || value > 2400 : value > 24) {
      match.reader.complain(token.span, "is not a time of day", clock_hint);
    } else {
      value = (run_together ? value / 100 * 60 + value % 100 : value * 60) * 60'000;
    }
  }
  const Duration of_day{value};
  return {of_day, text[0] != '0' && of_day >= std::chrono::hours{1} && of_day < std::chrono::hours{13}};
}

void apply_meridiem(const Match& match, const Token& token, Clock& clock) {
  const bool afternoon = token.value == 1;
  bool fits = clock.of_day < std::chrono::hours{13} && (clock.of_day >= std::chrono::hours{1} || !afternoon);
  if (token.kind == Tok::noon) fits = clock.of_day == half_day || (!afternoon && clock.of_day == Duration{});
  if (token.kind == Tok::daypart) {
    clock.loose = fits;
    clock.of_day = during(static_cast<Daypart>(token.value), clock);
  } else if (fits) {
    clock.of_day = clock.of_day % half_day + token.value * half_day;
  } else {
    match.complain("is not a time of day", "with am or pm, hours run from 1 to 12");
  }
  clock.loose = false;
  clock.meridiem = true;
}

}  // namespace

Measure measure(const Match& match, LoneM lone_m) {
  Amounts amounts;
  gather_amounts(match, amounts);
  Measure total{{.span = match.span()}};
  for (std::size_t at = 0; at < amounts.size(); ++at) {
    Amount& amount = amounts[at];
    if (amount.unit == Unit::m) {
      amount.unit = meaning_of_m(match, amounts, at, lone_m);
      total.length.bare_m = at == 0 && amount.unit == Unit::month;
    }
    if (at > 0 && amount.unit >= total.finest) refuse_unit_order(match);
    total.finest = amount.unit;
    total.counts_months |= amount.unit == Unit::month && (amount.whole != 0 || amount.millionths != 0);
    add_amount(match, amount, total.length);
  }
  const ast::Length& sum = total.length;
  if (sum.months > std::chrono::years{longest_years} ||
      std::max<Duration>(sum.days, sum.elapsed) > longest_years * 366 * whole_day) {
    refuse_length(match, longest_years);
  }
  return total;
}

Duration measure_elapsed(const Match& match) {
  constexpr std::chrono::years longest{100};
  const Measure total = measure(match, LoneM::minutes);
  if (total.counts_months) {
    match.complain("counts months, which have no fixed length",
                   total.length.bare_m ? "minutes are written 'mn'" : "write it in days");
  }
  const Duration elapsed =
      total.length.months.count() * 365 * whole_day / 12 + total.length.days + total.length.elapsed;
  if (elapsed > longest) refuse_length(match, longest.count());
  return elapsed;
}

Duration during(Daypart part, Clock clock) {
  if (!clock.loose) return clock.of_day;
  const Duration early = clock.of_day % half_day;
  const bool late = part == Daypart::afternoon || (part == Daypart::evening && early >= std::chrono::hours{1}) ||
                    (part == Daypart::night && early >= std::chrono::hours{6});
  return late ? early + half_day : early;
}

void read_clock(const Match& match) {
  std::span<const Token> tokens = match.tokens;
  std::chrono::minutes shift{};
  if (const Token* link = match.find(Tok::past) ? match.find(Tok::past) : match.find(Tok::to)) {
    const std::int64_t minutes = match.find(Tok::quarter) ? 15 : tokens[0].kind == Tok::half ? 30 : tokens[0].value;
    if (minutes > 59) match.complain("is not a time of day");
    shift = std::chrono::minutes{link->kind == Tok::past ? minutes : -minutes};
    tokens = {link + 1, std::to_address(tokens.end())};
  }
  Clock clock = read_face(match, tokens[0]);
  if (tokens.size() > 1 && tokens.back().kind != Tok::oclock) apply_meridiem(match, tokens.back(), clock);
  if (shift.count() != 0) clock.of_day = (clock.of_day + shift + whole_day) % whole_day;
  const bool bare = tokens.size() == 1 && tokens[0].kind == Tok::number;
  match.yield(Role::clock, clock, bare ? Piece::bare_hours : 0);
}

Duration time_of_day(const Piece& clock) {
  const Duration of_day = std::get<Clock>(clock.value).of_day;
  if (of_day == whole_day) refuse(clock.span, "24:00 only ends a window", "midnight is 00:00");
  return of_day;
}

void check_order(const Reader& reader, const Piece& earlier, const Piece& later, bool is_window) {
  const Clock first = std::get<Clock>(earlier.value);
  const Clock second = std::get<Clock>(later.value);
  const bool twelve_hour = is_window || later.has(Piece::bare_hours);
  const bool first_unsure = first.loose && second.meridiem && first.of_day + half_day < second.of_day;
  const bool second_unsure = second.loose &&
                             (first.meridiem || (twelve_hour && first.of_day < std::chrono::hours{13})) &&
                             second.of_day <= first.of_day && second.of_day + half_day > first.of_day;
  if (!first_unsure && !second_unsure) return;
  const Piece& unsure = first_unsure ? earlier : later;
  const Duration early = std::get<Clock>(unsure.value).of_day % half_day;
  reader.complain(unsure.span, "is ambiguous here: it may be before or after noon",
                  fmt::format("write '{}' or '{}'", ast::print_clock(early + half_day), ast::print_clock(early)));
}

void refuse_bare_hours(const Reader& reader, Span span) {
  reader.complain(span, "is ambiguous: it may be hours or days",
                  "write hours as '09:00 - 17:00' and days as '#9 - #17'");
}

void read_window(const Match& match) {
  const Piece& opens = match.pieces()[0];
  const Piece& closes = match.pieces()[1];
  check_order(match.reader, opens, closes, true);
  ast::Window window{time_of_day(opens), std::get<Clock>(closes.value).of_day};
  if (match.tokens.back().kind == Tok::noon && window.closes == Duration{} && window.opens == Duration{}) {
    window.closes = whole_day;
  }
  const Tok before = match.follows();
  const bool announced = before == Tok::from || before == Tok::between || before == Tok::at;
  const bool bare = !announced && opens.has(Piece::bare_hours) && closes.has(Piece::bare_hours);
  match.yield_item(window, bare ? Piece::bare_hours : 0);
}

namespace {

ast::WeeklyWindow weekly_window_of(const Match& match) {
  ast::WeeklyWindow window{.closes = whole_day};
  const Piece* opens = nullptr;
  for (std::size_t at = 0; Piece & piece : match.pieces()) {
    const bool first = at++ < 2;
    if (const auto* day = piece.item_as<ast::Weekdays>()) {
      (first ? window.first : window.last) = day->first;
      continue;
    }
    check_small_hour(match.reader, piece.span, std::get<Clock>(piece.value));
    if (first) window.opens = time_of_day(*(opens = &piece));
    if (!first) window.closes = std::get<Clock>(piece.value).of_day;
  }
  if (window.first == window.last && match.pieces().size() == 4)
    check_order(match.reader, *opens, match.pieces()[match.pieces()[3].role == Role::clock ? 3 : 2], true);
  return window;
}

}  // namespace

void check_small_hour(const Reader& reader, Span span, Clock clock) {
  if (!clock.loose || clock.of_day >= std::chrono::hours{7}) return;
  reader.complain(
      span, "is ambiguous here: it may be before or after noon",
      fmt::format("write '{}' or '{}'", ast::print_clock(clock.of_day + half_day), ast::print_clock(clock.of_day)));
}

void read_weekly_window(const Match& match) { match.yield_item(weekly_window_of(match), Piece::plural); }

void refuse_weekly_until(const Match& match) {
  const ast::WeeklyWindow window = weekly_window_of(match);
  const auto next = [](std::chrono::weekday day, Duration time) {
    return ast::print(
        ast::Moment{.date = ast::NextWeekday{day}, .time = time < whole_day ? std::optional{time} : std::nullopt});
  };
  match.complain("is ambiguous: it may be meant every week, or once",
                 fmt::format("write '[{}]' or 'from {} until {}'", ast::print(ast::Item{window}),
                             next(window.first, window.opens), next(window.last, window.closes)));
}

void read_open_window(const Match& match) {
  constexpr Duration tick{1};
  const std::span<Piece> clocks = match.pieces();
  const bool after_first = match.tokens[0].kind == Tok::after;
  const Piece* after = match.find(Tok::after) ? &(after_first ? clocks.front() : clocks.back()) : nullptr;
  const Piece* before = match.find(Tok::before) ? &(after_first ? clocks.back() : clocks.front()) : nullptr;
  if (after && before && after_first) check_order(match.reader, *after, *before, true);
  ast::Window window{after ? time_of_day(*after) : Duration{},
                     ((before ? std::get<Clock>(before->value).of_day : whole_day) - tick + whole_day) % whole_day};
  // `not after 5pm` leaves 17:00 itself.
  if (match.follows() == Tok::not_ && after) window.opens += tick;
  if (after_first || window.opens <= window.closes) return match.yield_item(window, Piece::open_ended);
  // `before 6am and after 10pm` are both ends of one day, not one night.
  match.yield_item(ast::Window{{}, window.closes}, Piece::open_ended);
  match.push_item(ast::Window{window.opens, whole_day - tick}, Piece::open_ended);
}

void read_hours(const Match& match) {
  const std::span<Piece> clocks = match.pieces();
  for (std::size_t at = 1; at < clocks.size(); ++at) {
    check_order(match.reader, clocks[at - 1], clocks[at], false);
  }
}

}  // namespace sched::grammar
