// Days named by rank: `1st and 15th`, `last friday of the quarter`, `dec 21 and 31`, `100th day of the year`.
#pragma once

#include <cstdlib>
#include <optional>

#include "schedule/factor.hpp"

namespace sched::grammar {

inline constexpr int most_weekday_ranks = 5;
inline constexpr int most_year_days = 366;
inline constexpr int most_business_days_in_year = 15;  ///< Those that surely lie in January, or in December.

/// `3rd`, `last`, `1st - 7th`. Negative ranks count from the end.
struct Ranks {
  enum class Spelling : std::uint8_t { ordinal, number, edge };  ///< `1st`, `1`, `the start`
  int first = 1;
  int last = 1;
  Spelling spelling = Spelling::ordinal;

  /// How far it counts, from either end.
  [[nodiscard]] int reach() const { return std::max(std::abs(first), std::abs(last)); }
};

/// What ranks count.
enum class Noun : std::uint8_t { none, day, weekday, workday, business_day, weekend };

/// What they count it in: `of the year`, `in march and april 2028`.
struct RankScope {
  enum class Unit : std::uint8_t { none, week, month, quarter, month_of_quarter, year, named_months };
  Unit unit = Unit::none;
  bool after_of = false;
  bool after_every = false;
  int month_of_quarter = 0;  ///< From 0.
  std::optional<std::chrono::year> year;
  std::vector<ast::Months> months;
};

/// `1st and 3rd monday of march`
[[nodiscard]] Factor read_ranked_days(const Match& match, List<Ranks> ranks, std::optional<Noun> noun,
                                      const List<std::chrono::weekday>& weekdays, std::optional<RankScope> scope);
/// `tuesday after the first monday` is that weekday in a stretch of seven days, if those keep to the month.
[[nodiscard]] std::optional<Factor> read_related_day(const Match& match, std::chrono::weekday wanted, Token side,
                                                     Ranks rank, std::chrono::weekday ranked,
                                                     std::optional<RankScope> scope);

/// The first of the seven days among which a weekday of that rank lies, counted from the same end.
constexpr int week_begin(int rank) { return rank > 0 ? 7 * rank - 6 : 7 * rank; }
/// Appends the first (0), second or third month of each quarter.
void add_quarter_months(int place, Span span, std::vector<ast::Item>& items);
/// One day or a range of days, counted in that year or in any.
[[nodiscard]] decltype(ast::Item::value) year_days(Ranks some, std::optional<std::chrono::year> year = {});
/// The first or the last day of a month, in that year or in any.
[[nodiscard]] ast::Date month_edge(std::chrono::month month, std::optional<std::chrono::year> year, bool last);
/// Refuses a day of the month beyond 31.
void check_month_days(const Match& match, std::span<const ast::Item> items);

}  // namespace sched::grammar
