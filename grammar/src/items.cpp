// The items of a set that need no ranks: weekdays, months, dates and their ranges, names and blocks.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "literals.hpp"
#include "phrase_actions.hpp"
#include "sched/ast/limits.hpp"
#include "sched/ast/print.hpp"

namespace sched::grammar {
namespace {

std::chrono::weekday weekday_of(const Token& token) { return std::chrono::weekday(static_cast<unsigned>(token.value)); }
std::chrono::month month_of(const Token& token) { return std::chrono::month(static_cast<unsigned>(token.value)); }
std::chrono::year year_of(const Piece& piece) { return std::chrono::year(static_cast<int>(piece.number())); }

int day_of_month(const Match& match, std::int64_t day) {
  if (day == 0 || std::abs(day) > 31) {
    refuse(match.span(), fmt::format("no month has the day {}", match.quoted()),
           "days run from #1 to #31, and #-1 is the last");
  }
  return static_cast<int>(day);
}

void check_days_away(const Match& match, std::int64_t days, std::int64_t most) {
  if (days > most) match.complain(fmt::format("is more than {} days away", most));
}

/// The `+ 2` or `- 2` that ends a match, or 0.
int days_shifted(const Match& match, std::int64_t most) {
  const Token* count = match.find(Tok::number);
  if (!count) return 0;
  check_days_away(match, count->value, most);
  return static_cast<int>(match.find(Tok::dash) ? -count->value : count->value);
}

ast::DateRange whole_months(const Match& match, std::chrono::month first, std::chrono::year first_year,
                            std::chrono::month last, std::chrono::year last_year) {
  ast::DateRange range{month_edge(first, first_year, false), month_edge(last, last_year, true)};
  align_years(match, range.first, range.last);
  return range;
}

}  // namespace

ast::Date month_edge(std::chrono::month month, std::optional<std::chrono::year> year, bool last) {
  constexpr int end_of_february = -307;
  if (!last) return ast::CalendarDate{year, month, std::chrono::day{1}};
  if (!year && month == std::chrono::February) return ast::YearDay{end_of_february};
  return ast::CalendarDate{year, month, (year.value_or(std::chrono::year{1}) / month / std::chrono::last).day()};
}

void align_years(const Match& match, ast::Date& first, ast::Date& last) {
  auto* begin = std::get_if<ast::CalendarDate>(&first);
  auto* end = std::get_if<ast::CalendarDate>(&last);
  if (!begin || !end || (!begin->year && !end->year)) return;
  const std::chrono::years apart{end->month / end->day < begin->month / begin->day ? 1 : 0};
  if (!begin->year) begin->year = *end->year - apart;
  if (!end->year) end->year = *begin->year + apart;
  for (const ast::CalendarDate* date : {begin, end}) {
    check_date(*date, match.span());
  }
  if (*end->year < *begin->year + apart) match.complain("ends before it begins");
}

void check_month_days(const Reader& reader, const ast::Item& item) {
  const auto* days = std::get_if<ast::MonthDays>(&item.value);
  if (!days || Ranks{days->first, days->last}.reach() <= 31) return;
  refuse(item.span, fmt::format("no month has the day {}", reader.quoted(item.span)),
         "a day of the year is written as in '100th day of the year'");
}

void read_year(const Match& match) {
  const Token& year = match.tokens[0];
  check_date(std::max<std::int64_t>(year.value, 1), 1, 1, match.reader.text_of(year), year.span);
  match.yield(Role::year, year.value);
}

void read_years(const Match& match) {
  match.yield_item(whole_months(match, std::chrono::January, year_of(match.pieces().front()), std::chrono::December,
                                year_of(match.pieces().back())),
                   Piece::whole_months);
}

void read_weekdays(const Match& match) {
  const Token& first = match.tokens.front();
  const Token& last = match.tokens.back();
  if (match.find(Tok::until)) {
    match.complain("is ambiguous: it may be a range of weekdays, or the rule's end",
                   fmt::format("write '{0} through {1}' or 'until next {1}'", match.reader.text_of(first),
                               match.reader.text_of(last)));
  }
  const bool recurs = first.has(Token::plural) || &first != &last;
  match.yield_item(ast::Weekdays{weekday_of(first), weekday_of(last)}, recurs ? Piece::plural : Piece::singular);
}

void read_week_part(const Match& match) {
  const bool weekend = match.find(Tok::weekend) != nullptr;
  match.yield_item(weekend ? ast::Weekdays{std::chrono::Saturday, std::chrono::Sunday}
                           : ast::Weekdays{std::chrono::Monday, std::chrono::Friday},
                   weekend && !match.tokens.back().has(Token::plural) ? Piece::singular : Piece::plural);
}

void read_month_range(const Match& match) {
  match.yield_item(ast::Months{month_of(match.tokens.front()), month_of(match.tokens.back())});
}

void read_months(const Match& match) {
  if (match.pieces().size() == 1) return;
  const ast::Months months = *match.pieces()[0].item_as<ast::Months>();
  const std::chrono::year year = year_of(match.pieces()[1]);
  match.yield_item(whole_months(match, months.first, year - std::chrono::years{months.last < months.first ? 1 : 0},
                                months.last, year),
                   Piece::whole_months);
}

void read_months_from(const Match& match) {
  const Token& last =
      *std::find_if(match.tokens.begin() + 1, match.tokens.end(), [](const Token& t) { return t.kind == Tok::month; });
  match.yield_item(whole_months(match, month_of(match.tokens[0]), year_of(match.pieces()[0]), month_of(last),
                                year_of(match.pieces()[1])),
                   Piece::whole_months);
}

void read_hash_days(const Match& match) {
  const Token* last = match.find(Tok::last);
  match.yield_item(ast::MonthDays{day_of_month(match, match.tokens[0].value),
                                  day_of_month(match, last ? last->value : match.tokens.back().value)},
                   Piece::with_hash);
}

void read_nearest(const Match& match) {
  const std::int64_t day =
      match.pieces().empty() ? match.tokens.back().value : std::get<Ranks>(match.pieces()[0].value).first;
  match.yield_item(ast::NearestWeekday{day_of_month(match, day)});
}

void read_set_name(const Match& match) {
  match.yield_item(
      ast::SetName{match.tokens.size() > 1 ? "business-hours" : std::string{match.reader.text_of(match.tokens[0])}});
}

void read_written_date(const Match& match) {
  const auto packed = static_cast<unsigned>(match.tokens[0].value);
  ast::CalendarDate date{{}, std::chrono::month{packed / 100 % 100}, std::chrono::day{packed % 100}};
  if (packed >= 10'000) date.year = std::chrono::year(static_cast<int>(packed / 10'000));
  match.yield_item(ast::SingleDate{date});
}

void read_easter(const Match& match) {
  const Token* weekday = match.find(Tok::weekday);
  match.yield_item(ast::SingleDate{ast::Easter{weekday ? static_cast<int>(weekday->value) : days_shifted(match, 250)}});
}

void read_relative_day(const Match& match) {
  const auto base = static_cast<int>(match.find(Tok::today)->value);
  const int days = base + (match.find(Tok::after) ? 1 : days_shifted(match, limits::days_ahead - base));
  match.yield_item(ast::SingleDate{ast::RelativeDate{days}});
}

void read_days_ahead(const Match& match) {
  const auto days = measure(match, LoneM::refused).length.days.count() + match.tokens.back().value;
  check_days_away(match, days, limits::days_ahead);
  match.yield_item(ast::SingleDate{ast::RelativeDate{static_cast<int>(days)}});
}

void read_coming_day(const Match& match) {
  const std::chrono::weekday day = weekday_of(match.tokens.back());
  match.yield_item(ast::Weekdays{day, day}, Piece::coming);
}

void refuse_coming_day(const Reader& reader, Span span) {
  reader.complain(span, "can only be a rule's one day", "write 'next' in place of 'this', or 'today'");
}

void read_next_weekday(const Match& match) {
  match.yield_item(ast::SingleDate{ast::NextWeekday{weekday_of(match.tokens[1])}});
}

bool is_one_date(const Match& match) {
  return match.pieces().size() == 1 && match.pieces()[0].item_as<ast::SingleDate>();
}

bool is_range(const Match& match) {
  const bool has_range_word =
      match.find(Tok::dash) || match.find(Tok::dots) || match.find(Tok::to) || match.find(Tok::through);
  return has_range_word && match.tokens[0].kind != Tok::open && !match.pieces()[0].item_as<ast::SingleDate>();
}

void read_dated_item(const Match& match) {
  const std::span<Piece> pieces = match.pieces();
  const Token& last = match.tokens.back();
  if (last.kind == Tok::observed) {
    for (Piece& piece : pieces) {
      auto* single = piece.item_as<ast::SingleDate>();
      if (!single) refuse(last.span, fmt::format("only a date can be {}", match.reader.quoted(last.span)));
      single->weekend = static_cast<ast::WeekendRule>(last.value);
    }
  } else if (pieces.front().span.end != pieces.back().span.end) {
    if (pieces.size() != 2 || !pieces[0].item_as<ast::SingleDate>()) {
      match.complain("is not a range from one date to another", "give each end its month");
    }
    ast::DateRange range{pieces[0].item_as<ast::SingleDate>()->date, pieces[1].item_as<ast::SingleDate>()->date};
    align_years(match, range.first, range.last);
    match.yield_item(range);
  }
}

bool read_named_date(const Match& match) {
  const Token& named = match.tokens[0];
  if (named.kind != Tok::weekday) return true;
  const auto* date = std::get_if<ast::CalendarDate>(&match.pieces()[0].item_as<ast::SingleDate>()->date);
  if (!date || !date->year || named.has(Token::plural)) return false;
  const std::chrono::weekday actual{std::chrono::sys_days{*date->year / date->month / date->day}};
  if (actual != weekday_of(named)) {
    match.complain(fmt::format("names the wrong weekday: that date is a '{}'",
                               ast::print(ast::Item{ast::Weekdays{actual, actual}})));
  }
  return true;
}

void read_block(const Match& match) {
  ast::Set set{{}, match.span()};
  set.items.reserve(match.pieces().size());
  for (Piece& piece : match.pieces()) {
    if (piece.role == Role::clock) set.items.push_back({ast::Time{time_of_day(piece)}, piece.span});
    if (piece.role != Role::item && piece.role != Role::block) continue;
    if (piece.has(Piece::bare_hours)) refuse_bare_hours(match.reader, piece.span);
    if (const auto* group = piece.item_as<ast::Set>();
        group && (group->items.empty() || holds<ast::Set>(group->items))) {
      refuse(piece.span, group->items.empty() ? "this group is empty" : "groups nest only one level deep");
    }
    check_month_days(match.reader, piece.item());
    set.items.push_back(std::move(piece.item()));
  }
  match.yield_item(std::move(set));
}

}  // namespace sched::grammar
