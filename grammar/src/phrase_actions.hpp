// The actions of the phrase grammar. Each turns the tokens and pieces of its Match into new pieces;
// one that returns false fails its rule.
#pragma once

#include <array>
#include <optional>

#include "reader.hpp"

namespace sched::grammar {

// values.cpp

/// What a glued `5m` on its own means.
enum class LoneM : std::uint8_t { minutes, refused };

struct Measure {
  ast::Length length;
  Unit finest = Unit::year;
  bool counts_months = false;  ///< Not only years.
};

/// Adds up the amounts and units among the tokens, and passes over the other words.
[[nodiscard]] Measure measure(const Match& match, LoneM lone_m);
/// The same as elapsed time, for an option or an argument.
[[nodiscard]] Duration measure_elapsed(const Match& match);

void read_clock(const Match& match);
/// `clock` on the 24-hour clock, given the part of the day.
[[nodiscard]] Duration during(Daypart part, Clock clock);
/// Refuses 24:00.
[[nodiscard]] Duration time_of_day(const Piece& clock);
/// Refuses `6` before `8pm` and `9` after `5am`, where twelve hours later would do as well.
void check_order(const Reader& reader, const Piece& earlier, const Piece& later, bool is_window);
/// Refuses `3`, which people mostly say of the afternoon.
void check_small_hour(const Reader& reader, Span span, Clock clock);
/// Refuses `9 - 17` where it may be days.
[[noreturn]] void refuse_bare_hours(const Reader& reader, Span span);
void read_window(const Match& match);
void read_weekly_window(const Match& match);
void refuse_weekly_until(const Match& match);
void read_open_window(const Match& match);
void read_hours(const Match& match);

// days.cpp

/// The first (0), second or third month of each quarter.
[[nodiscard]] std::array<ast::Months, 4> quarter_months(int place);

void read_rank(const Match& match);
void read_rank_range(const Match& match);
void read_noun(const Match& match);
void read_unit_scope(const Match& match);
bool read_days(const Match& match);
void read_related_day(const Match& match);

// items.cpp

void read_year(const Match& match);
void read_years(const Match& match);
void read_weekdays(const Match& match);
void read_week_part(const Match& match);
void read_month_range(const Match& match);
void read_months(const Match& match);
void read_months_from(const Match& match);
void read_hash_days(const Match& match);
void read_nearest(const Match& match);
void read_set_name(const Match& match);
void read_written_date(const Match& match);
void read_easter(const Match& match);
void read_relative_day(const Match& match);
void read_days_ahead(const Match& match);
void read_next_weekday(const Match& match);
void read_coming_day(const Match& match);
bool is_one_date(const Match& match);
bool is_range(const Match& match);
void read_dated_item(const Match& match);
bool read_named_date(const Match& match);
void read_block(const Match& match);

/// Refuses `this friday` where it is not the rule's one day.
[[noreturn]] void refuse_coming_day(const Reader& reader, Span span);
/// Refuses a day of the month beyond 31.
void check_month_days(const Reader& reader, const ast::Item& item);
/// Lends the year of one date to the other if it has none, and refuses them if they run backwards.
void align_years(const Match& match, ast::Date& first, ast::Date& last);
/// The first or the last day of a month, in that year or in any.
[[nodiscard]] ast::Date month_edge(std::chrono::month month, std::optional<std::chrono::year> year, bool last);

// clauses.cpp

bool read_period(const Match& match);
bool read_skipping(const Match& match);
bool read_quarterly(const Match& match);
void refuse_doubtful(const Match& match);
void read_count(const Match& match);
void read_frequency(const Match& match);
void read_delay(const Match& match);
void read_lasting(const Match& match);
void read_moment(const Match& match);
/// `starting in may`, or with `ends`, `through may`.
void read_month_moment(const Match& match, bool ends);
void read_bounds(const Match& match);
void read_from(const Match& match);
void read_until(const Match& match);
void read_offsets(const Match& match);
void read_link(const Match& match);
void read_daypart(const Match& match);
void read_otherwise(const Match& match);
void read_zone(const Match& match);
void refuse_zone_letters(const Match& match);

/// The name after `zone`, bare or in quotes.
[[nodiscard]] std::string zone_name(const Reader& reader, const Token& token);

}  // namespace sched::grammar
