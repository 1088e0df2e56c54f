#include "schedule/ranked_days.hpp"

#include "lexer/literals.hpp"

namespace sched::grammar {
namespace {

constexpr int most_business_days = 23;
constexpr std::string_view weekdays_in_month = "of a weekday in a month";

/// Makes one factor of ranks, what they count, and what they count it in.
struct DayBuilder {
  const Match& match;
  List<Ranks> ranks;
  Noun noun = Noun::none;
  RankScope scope;
  List<std::chrono::weekday> weekdays;
  Factor factor;

  Factor build() {
    if (noun == Noun::weekend || scope.unit == RankScope::Unit::week) {
      match.complain("is ambiguous: people count weeks differently",
                     "name the weekday, as in 'first saturday of the month' or 'every friday'");
    }
    // `every 2nd day in march`
    if (match.follows() == Tok::every && noun == Noun::day && !scope.months.empty() && !scope.after_of &&
        ranks.size() == 1 && ranks[0].first > 1) {
      match.complain("is ambiguous: it may be a period, or one date",
                     "write 'every 2 days in march' or 'every march 2nd'");
    }
    for (const Ranks some : ranks) scope.unit == RankScope::Unit::year ? add_year_days(some) : add_month_days(some);
    if (scope.unit == RankScope::Unit::quarter || scope.unit == RankScope::Unit::month_of_quarter) add_quarters();
    if (!scope.months.empty()) add_months();
    return finish();
  }

  /// The weekday among the seven days from `first`.
  Factor build_week(int first) {
    add(ast::MonthDays{first, first + 6});
    add(ast::Weekdays{weekdays[0], weekdays[0]});
    add_scope_months();
    group();
    return finish();
  }

 private:
  void add(decltype(ast::Item::value)&& value) { factor.items.push_back({std::move(value), match.span()}); }
  void narrow_to_weekdays() {
    factor.within.clear();
    for (const auto weekday : weekdays) factor.within.push_back({ast::Weekdays{weekday, weekday}, match.span()});
  }
  void add_scope_months() {
    for (const ast::Months some : scope.months) add(some);
  }
  /// Makes one group of all the items.
  void group() {
    append(factor.items, std::exchange(factor.within, {}));
    check_month_days(match, factor.items);
    add(ast::Set{std::exchange(factor.items, {}), match.span()});
  }

  [[nodiscard]] bool counts_all_days() const { return noun == Noun::none || noun == Noun::day; }
  [[nodiscard]] bool is_lone() const { return ranks.size() == 1 && ranks[0].first == ranks[0].last; }
  [[nodiscard]] bool has_one_month() const {
    return scope.months.size() == 1 && scope.months[0].first == scope.months[0].last;
  }
  [[nodiscard]] bool is_spelled(Ranks::Spelling spelling) const {
    return std::ranges::count(ranks, spelling, &Ranks::spelling) > 0;
  }

  void check_rank(Ranks some, int most, std::string_view what) const {
    if (some.reach() > most) match.complain(fmt::format("counts too far: there are at most {} {}", most, what));
  }

  /// The last of the ranks to count through, where `last` is the `most`th.
  [[nodiscard]] int last_rank(Ranks some, int most, std::string_view what) const {
    check_rank(some, most, what);
    const int last = some.first > 0 && some.last == -1 ? most : some.last;
    if (last < some.first || (last > 0) != (some.first > 0))
      refuse(match.span(), fmt::format("the ranks of {} run backwards", match.quoted()));
    return last;
  }

  void add_month_days(Ranks some) {
    if (counts_all_days()) return add(ast::MonthDays{some.first, some.last});
    if (noun != Noun::weekday) return add_business_days(some);
    // No month has a 13th friday, so that is friday the 13th.
    if (std::max(ranks.back().first, ranks.back().last) > most_weekday_ranks) {
      if (is_lone() && scope.after_of) check_rank(some, most_weekday_ranks, weekdays_in_month);
      add(ast::MonthDays{some.first, some.last});
      return narrow_to_weekdays();
    }
    for (int rank = some.first, last = last_rank(some, most_weekday_ranks, weekdays_in_month); rank <= last; ++rank) {
      for (const auto weekday : weekdays) add(ast::RankedWeekday{rank, weekday});
    }
  }

  void add_business_days(Ranks some) {
    if (ranks.size() == 2 && ranks[0].first > 10 && ranks[1].first < 0) {
      match.complain(
          "is ambiguous: its first rank may count all days",
          fmt::format("write '#{} and last business day', or give each rank its own 'business day'", ranks[0].first));
    }
    const int last = last_rank(some, most_business_days, "business days in a month");
    for (int rank = some.first; rank <= last; ++rank) add(ast::BusinessDay{rank, noun == Noun::business_day});
  }

  void add_quarters() {
    const bool from_end = ranks[0].first < 0;
    const int most = noun == Noun::weekday ? 4 : counts_all_days() ? 30 : 20;
    for (const Ranks some : ranks) {
      const bool one_month = (some.first < 0) == from_end && (some.last < 0) == from_end && some.reach() <= most;
      if (one_month || scope.unit == RankScope::Unit::month_of_quarter) continue;
      match.complain("does not keep to one month of the quarter",
                     "name the months, as in 'on #15 in [feb may aug nov]'");
    }
    append(factor.items, std::exchange(factor.within, {}));
    add_quarter_months(scope.unit == RankScope::Unit::quarter ? (from_end ? 2 : 0) : scope.month_of_quarter,
                       match.span(), factor.items);
    group();
    factor.wording = Wording::in_quarters;
  }

  [[nodiscard]] ast::Date date_of(int day, std::chrono::month month) const {
    check_date(scope.year ? int{*scope.year} : 0, unsigned{month}, std::abs(day), match.excerpt(match.span()),
               match.span());
    if (day > 0) return ast::CalendarDate{scope.year, month, std::chrono::day(static_cast<unsigned>(day))};
    ast::Date date = month_edge(month, scope.year, true);
    if (auto* fixed = std::get_if<ast::CalendarDate>(&date)) fixed->day += std::chrono::days{day + 1};
    if (auto* counted = std::get_if<ast::YearDay>(&date)) counted->day += day + 1;
    return date;
  }

  /// With one month the days become dates, which one-offs, `observed` and business days need.
  void add_months() {
    const std::chrono::month month = scope.months[0].first;
    const auto is_datable = [&](const ast::Item& item) {
      const auto* days = std::get_if<ast::MonthDays>(&item.value);
      if (!days) return std::holds_alternative<ast::RankedWeekday>(item.value);
      const bool ends_february = month == std::chrono::February && days->last < 0 && !scope.year;
      return (days->first <= days->last || (days->first > 0 && days->last < 0)) &&
             (!ends_february || is_spelled(Ranks::Spelling::edge));
    };
    if (!has_one_month() || !factor.within.empty() || !std::ranges::all_of(factor.items, is_datable)) {
      append(factor.items, std::exchange(factor.within, {}));
      add_scope_months();
      group();
      if (!scope.year) return;
      const ast::DateRange year{month_edge(std::chrono::January, scope.year, false),
                                month_edge(std::chrono::December, scope.year, true)};
      return factor.within.push_back({year, match.span()});
    }
    for (ast::Item& item : factor.items) {
      if (const auto* ranked = std::get_if<ast::RankedWeekday>(&item.value)) {
        item.value = ast::SingleDate{ast::RankedDate{ranked->rank, ranked->weekday, month, scope.year}};
      } else if (const auto days = std::get<ast::MonthDays>(item.value); days.first == days.last) {
        item.value = ast::SingleDate{date_of(days.first, month)};
      } else {
        item.value = ast::DateRange{date_of(days.first, month), date_of(days.last, month)};
      }
    }
  }

  void add_year_days(Ranks some) {
    const std::chrono::month month = some.first > 0 ? std::chrono::January : std::chrono::December;
    if (counts_all_days()) {
      check_rank(some, most_year_days, "days in a year");
      add(year_days(some, scope.year));
    } else if (noun == Noun::weekday && some.reach() < most_weekday_ranks) {
      for (int rank = some.first, last = last_rank(some, most_weekday_ranks - 1, ""); rank <= last; ++rank) {
        for (const auto weekday : weekdays) add(ast::SingleDate{ast::RankedDate{rank, weekday, month, scope.year}});
      }
    } else if (!is_lone() || (scope.year && noun != Noun::weekday)) {
      match.complain("counts too much at once", "name the month of each day");
    } else if (noun == Noun::weekday) {
      check_rank(some, most_year_days / 7, "weeks in every year");
      add(year_days({week_begin(some.first), week_begin(some.first) + 6}, scope.year));
      narrow_to_weekdays();
    } else {
      check_rank(some, most_business_days_in_year, "business days that can be counted in a year");
      add(ast::BusinessDay{some.first, noun == Noun::business_day});
      add(ast::Months{month, month});
      group();
    }
  }

  [[nodiscard]] Repetition recurrence(bool counted) const {
    if (scope.after_every) return Repetition::each;
    if (scope.unit == RankScope::Unit::none)
      return is_lone() && noun == Noun::none && !counted ? Repetition::once_or_each : Repetition::unsaid;
    if (scope.year) return Repetition::unsaid;
    if (scope.unit != RankScope::Unit::named_months) return Repetition::each;
    // `dec 25` and `25th of december` are dates like any other.
    const bool terse = scope.after_of && (!is_lone() || is_spelled(Ranks::Spelling::number));
    if (noun == Noun::none && !counted && !terse) return Repetition::unsaid;
    return is_lone() && has_one_month() && weekdays.size() < 2 ? Repetition::once_or_yearly : Repetition::each;
  }

  Factor finish() {
    const bool counted = (noun != Noun::none && noun != Noun::weekday) || is_spelled(Ranks::Spelling::edge);
    if (scope.unit == RankScope::Unit::none && counted) factor.wording = Wording::counted_day;
    if (scope.unit == RankScope::Unit::none && noun == Noun::weekday && is_lone() && ranks[0].first > 1)
      factor.wording = Wording::lone_rank;
    factor.recurrence = recurrence(counted);
    factor.kind = kind_of(factor.items[0]);
    factor.span = match.span();
    return std::move(factor);
  }
};

}  // namespace

Factor read_ranked_days(const Match& match, List<Ranks> ranks, std::optional<Noun> noun,
                        const List<std::chrono::weekday>& weekdays, std::optional<RankScope> scope) {
  DayBuilder days{match, std::move(ranks), noun.value_or(Noun::none), std::move(scope).value_or(RankScope{})};
  for (const auto weekday : weekdays) {
    if (std::ranges::count(days.weekdays, weekday) == 0) days.weekdays.push_back(weekday);
  }
  return days.build();
}

std::optional<Factor> read_related_day(const Match& match, std::chrono::weekday wanted, Token side, Ranks rank,
                                       std::chrono::weekday ranked, std::optional<RankScope> scope) {
  DayBuilder days{match, {rank}, Noun::weekday, std::move(scope).value_or(RankScope{}), {wanted, ranked}};
  const bool after = side.kind == Tok::after;
  const auto apart = static_cast<int>((after ? wanted - ranked : ranked - wanted).count());
  const int first = week_begin(rank.first) + (apart == 0 ? 7 : apart) * (after ? 1 : -1);
  const bool in_month = rank.first > 0 ? first >= 1 && first + 6 <= 28 : first >= -28 && first + 6 <= -1;
  const RankScope::Unit unit = days.scope.unit;
  if (!in_month || days.scope.year ||
      (unit != RankScope::Unit::none && unit != RankScope::Unit::month && unit != RankScope::Unit::named_months))
    return std::nullopt;
  Factor factor = days.build_week(first);
  factor.wording = Wording::plain;
  return factor;
}

void add_quarter_months(int place, Span span, std::vector<ast::Item>& items) {
  for (int after_january = place % 3; after_january < 12; after_january += 3) {
    const std::chrono::month month = std::chrono::January + std::chrono::months{after_january};
    items.push_back({ast::Months{month, month}, span});
  }
}

decltype(ast::Item::value) year_days(Ranks some, std::optional<std::chrono::year> year) {
  const ast::YearDay first{some.first, year};
  if (some.first == some.last) return ast::SingleDate{first};
  return ast::DateRange{first, ast::YearDay{some.last, year}};
}

ast::Date month_edge(std::chrono::month month, std::optional<std::chrono::year> year, bool last) {
  constexpr int end_of_february = -307;
  if (!last) return ast::CalendarDate{year, month, std::chrono::day{1}};
  if (!year && month == std::chrono::February) return ast::YearDay{end_of_february};
  return ast::CalendarDate{year, month, (year.value_or(std::chrono::year{1}) / month / std::chrono::last).day()};
}

void check_month_days(const Match& match, std::span<const ast::Item> items) {
  for (const ast::Item& item : items) {
    const auto* days = std::get_if<ast::MonthDays>(&item.value);
    if (!days || Ranks{days->first, days->last}.reach() <= 31) continue;
    refuse(item.span, fmt::format("no month has the day {}", match.quoted(item.span)),
           "a day of the year is written as in '100th day of the year'");
  }
}

}  // namespace sched::grammar
