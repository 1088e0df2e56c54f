// Days named by rank: `1st and 15th`, `last friday of the quarter`, `dec 21 and 31`, `100th day of the year`.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "literals.hpp"
#include "phrase_actions.hpp"

namespace sched::grammar {
namespace {

constexpr int most_weekday_ranks = 5;
constexpr int most_business_days = 23;
constexpr int most_year_days = 366;

enum class Noun : std::uint8_t { none, day, weekday, workday, business_day, weekend };
/// The three months of a quarter are `first_month` and the two values after it.
enum class Scope : std::uint8_t { none, week, month, year, quarter, first_month };

/// The first of the seven days among which a weekday of that rank lies, counted from the same end.
int week_begin(int rank) { return rank > 0 ? 7 * rank - 6 : 7 * rank; }

/// The words of one phrase, sorted by what they do in it.
struct DayPhrase {
  SmallVector<Ranks, 4> ranks;
  SmallVector<std::chrono::weekday, 7> weekdays;
  SmallVector<ast::Months, 4> months;
  std::optional<std::chrono::year> year;
  Noun noun = Noun::none;
  Scope scope = Scope::none;
  unsigned traits = 0;

  explicit DayPhrase(std::span<Piece> pieces) {
    for (Piece& piece : pieces) {
      if (piece.role == Role::ranks) {
        ranks.add(std::get<Ranks>(piece.value));
        traits |= piece.traits;
      } else if (piece.role == Role::noun) {
        noun = static_cast<Noun>(piece.number());
      } else if (piece.role == Role::scope) {
        scope = static_cast<Scope>(piece.number());
      } else if (piece.role == Role::year) {
        year = std::chrono::year{static_cast<int>(piece.number())};
      } else if (const auto* day = piece.item_as<ast::Weekdays>()) {
        if (std::ranges::find(weekdays, day->first) == weekdays.end()) weekdays.add(day->first);
        noun = Noun::weekday;
      } else {
        months.add(*piece.item_as<ast::Months>());
      }
    }
    if (year && months.empty()) scope = Scope::year;
  }
};

class DayBuilder {
 public:
  explicit DayBuilder(const Match& match) : match_(match), phrase_(match.pieces()) {}

  bool build() {
    if ((phrase_.traits & Piece::bare_number) != 0 && !numbers_are_days()) return false;
    if (phrase_.noun == Noun::weekend || phrase_.scope == Scope::week) {
      match_.complain("is ambiguous: people count weeks differently",
                      "name the weekday, as in 'first saturday of the month' or 'every friday'");
    }
    if (may_be_period()) {
      match_.complain("is ambiguous: it may be a period, or one date",
                      "write 'every 2 days in march' or 'every march 2nd'");
    }
    match_.clear();
    if (phrase_.scope == Scope::year) {
      add_year_days();
    } else {
      add_month_days();
      if (phrase_.scope >= Scope::quarter) add_quarters();
      if (!phrase_.months.empty()) add_months();
    }
    finish();
    return true;
  }

  /// `tuesday after the first monday` is that weekday in a stretch of seven days.
  void build_related() {
    const int rank = phrase_.ranks[0].first;
    const std::chrono::weekday wanted = phrase_.weekdays[0];
    const bool after = match_.find(Tok::after) != nullptr;
    const auto apart =
        static_cast<int>((after ? wanted - phrase_.weekdays.back() : phrase_.weekdays.back() - wanted).count());
    const int first = week_begin(rank) + (apart == 0 ? 7 : apart) * (after ? 1 : -1);
    const bool in_month = rank > 0 ? first >= 1 && first + 6 <= 28 : first >= -28 && first + 6 <= -1;
    if (!in_month || phrase_.year || (phrase_.scope != Scope::none && phrase_.scope != Scope::month)) {
      match_.complain("may fall outside its month", "name the days that it can fall on, as in '[#2 - #8 tuesday]'");
    }
    match_.clear();
    add(ast::MonthDays{first, first + 6});
    add(ast::Weekdays{wanted, wanted});
    group_with(phrase_.months);
    finish();
  }

 private:
  void add(auto sort) { items_.add(std::move(sort), match_.span()); }

  /// `every 2nd day in march`
  [[nodiscard]] bool may_be_period() const {
    return match_.follows() == Tok::every && phrase_.noun == Noun::day && !phrase_.months.empty() &&
           match_.find(Tok::in) && phrase_.ranks.size() == 1 && phrase_.ranks[0].first > 1;
  }

  [[nodiscard]] bool numbers_are_days() const {
    return match_.follows() == Tok::on || match_.tokens[0].kind != Tok::number || phrase_.scope != Scope::none ||
           !phrase_.months.empty();
  }

  void check_rank(Ranks ranks, int most, std::string_view what) const {
    if (ranks.reach() <= most) return;
    match_.complain(fmt::format("counts too far: there are at most {} {}", most, what));
  }

  void each_rank(Ranks ranks, int most, std::string_view what, auto take) const {
    check_rank(ranks, most, what);
    const int last = ranks.first > 0 && ranks.last == -1 ? most : ranks.last;
    if (last < ranks.first || (last > 0) != (ranks.first > 0)) {
      refuse(match_.span(), fmt::format("the ranks of {} run backwards", match_.quoted()));
    }
    for (int rank = ranks.first; rank <= last; ++rank) take(rank);
  }

  void add_month_days() {
    const std::span<const Ranks> ranks = phrase_.ranks;
    std::size_t plain_days = 0;
    if (phrase_.noun == Noun::weekday) {
      // `15th and last friday`: no month has a 15th friday, so all up to it are days of the month.
      const auto days = std::find_if(ranks.rbegin(), ranks.rend(),
                                     [](Ranks r) { return std::max(r.first, r.last) > most_weekday_ranks; });
      plain_days = static_cast<std::size_t>(ranks.rend() - days);
    } else if (phrase_.noun <= Noun::day) {
      plain_days = ranks.size();
    } else if (ranks.size() == 2 && ranks[0].first > 10 && ranks[1].first < 0) {
      match_.complain(
          "is ambiguous: its first rank may count all days",
          fmt::format("write '#{0} and last business day', or give each rank its own 'business day'", ranks[0].first));
    }
    for (const Ranks days : ranks.first(plain_days)) add(ast::MonthDays{days.first, days.last});
    for (const Ranks some : ranks.subspan(plain_days)) {
      if (phrase_.noun == Noun::weekday) {
        each_rank(some, most_weekday_ranks, "of a weekday in a month", [&](int rank) {
          for (const auto weekday : phrase_.weekdays) add(ast::RankedWeekday{rank, weekday});
        });
      } else {
        each_rank(some, most_business_days, "business days in a month",
                  [&](int rank) { add(ast::BusinessDay{rank, phrase_.noun == Noun::business_day}); });
      }
    }
    if (phrase_.noun != Noun::weekday || plain_days == 0) return;
    if (plain_days == ranks.size()) {
      if (ranks.size() == 1 && ranks[0].first == ranks[0].last && match_.find(Tok::of)) {
        check_rank(ranks[0], most_weekday_ranks, "of a weekday in a month");
      }
      for (const auto weekday : phrase_.weekdays) add(ast::Weekdays{weekday, weekday});
    } else if (!phrase_.months.empty() || phrase_.scope >= Scope::quarter) {
      match_.complain("mixes days of the month and weekdays", "give each its own month");
    } else {
      adds_up_at_ = plain_days;
    }
  }

  void group_with(std::span<const ast::Months> months) {
    for (const ast::Item& item : items_) check_month_days(match_.reader, item);
    for (const ast::Months some : months) add(some);
    add(ast::Set{items_.take_all(), match_.span()});
  }

  void add_quarters() {
    const auto from_end = [](Ranks ranks) { return ranks.first < 0; };
    int month = static_cast<int>(phrase_.scope) - static_cast<int>(Scope::first_month);
    if (phrase_.scope == Scope::quarter) {
      const int most = phrase_.noun == Noun::weekday ? 4 : phrase_.noun <= Noun::day ? 30 : 20;
      for (const Ranks ranks : phrase_.ranks) {
        if (from_end(ranks) == from_end(phrase_.ranks[0]) && (ranks.last < 0) == from_end(ranks) &&
            ranks.reach() <= most) {
          continue;
        }
        match_.complain("does not keep to one month of the quarter",
                        "name the months, as in 'on #15 in [feb may aug nov]'");
      }
      month = from_end(phrase_.ranks[0]) ? 2 : 0;
    }
    group_with(quarter_months(month));
  }

  [[nodiscard]] ast::Date date_of(int day, std::chrono::month month) const {
    check_date(phrase_.year ? int{*phrase_.year} : 0, unsigned{month}, std::abs(day),
               match_.reader.excerpt(match_.span()), match_.span());
    if (day > 0) return ast::CalendarDate{phrase_.year, month, std::chrono::day(static_cast<unsigned>(day))};
    ast::Date date = month_edge(month, phrase_.year, true);
    if (auto* fixed = std::get_if<ast::CalendarDate>(&date)) fixed->day += std::chrono::days{day + 1};
    if (auto* counted = std::get_if<ast::YearDay>(&date)) counted->day += day + 1;
    return date;
  }

  /// With one month the days become dates, which one-offs, `observed` and business days need.
  void add_months() {
    const ast::Months first = phrase_.months[0];
    const bool datable = std::ranges::all_of(items_, [&](const ast::Item& item) {
      const auto* days = std::get_if<ast::MonthDays>(&item.value);
      if (!days) return std::holds_alternative<ast::RankedWeekday>(item.value);
      const bool ends_february = first.first == std::chrono::February && days->last < 0 && !phrase_.year;
      return (days->first <= days->last || (days->first > 0 && days->last < 0)) &&
             (!ends_february || match_.find(Tok::edge));
    });
    if (phrase_.months.size() > 1 || first.first != first.last || !datable) {
      group_with(phrase_.months);
      if (phrase_.year) {
        add(ast::DateRange{month_edge(std::chrono::January, phrase_.year, false),
                           month_edge(std::chrono::December, phrase_.year, true)});
        narrows_at_ = 1;
      }
      return;
    }
    for (ast::Item& item : items_) {
      if (const auto* ranked = std::get_if<ast::RankedWeekday>(&item.value)) {
        item.value = ast::SingleDate{ast::RankedDate{ranked->rank, ranked->weekday, first.first, phrase_.year}};
      } else if (const auto days = std::get<ast::MonthDays>(item.value); days.first == days.last) {
        item.value = ast::SingleDate{date_of(days.first, first.first)};
      } else {
        item.value = ast::DateRange{date_of(days.first, first.first), date_of(days.last, first.first)};
      }
    }
  }

  void add_year_days() {
    const auto year_day = [&](int day) { return ast::YearDay{day, phrase_.year}; };
    for (const Ranks ranks : phrase_.ranks) {
      const std::chrono::month month = ranks.first > 0 ? std::chrono::January : std::chrono::December;
      if (phrase_.noun <= Noun::day) {
        check_rank(ranks, most_year_days, "days in a year");
        if (ranks.first == ranks.last) {
          add(ast::SingleDate{year_day(ranks.first)});
        } else {
          add(ast::DateRange{year_day(ranks.first), year_day(ranks.last)});
        }
      } else if (phrase_.noun == Noun::weekday && ranks.reach() < most_weekday_ranks) {
        each_rank(ranks, most_weekday_ranks - 1, "", [&](int rank) {
          for (const auto weekday : phrase_.weekdays)
            add(ast::SingleDate{ast::RankedDate{rank, weekday, month, phrase_.year}});
        });
      } else if (phrase_.ranks.size() > 1 || ranks.first != ranks.last ||
                 (phrase_.year && phrase_.noun != Noun::weekday)) {
        match_.complain("counts too much at once", "name the month of each day");
      } else if (phrase_.noun == Noun::weekday) {
        check_rank(ranks, most_year_days / 7, "weeks in every year");
        const int first = week_begin(ranks.first);
        add(ast::DateRange{year_day(first), year_day(first + 6)});
        for (const auto weekday : phrase_.weekdays) add(ast::Weekdays{weekday, weekday});
        narrows_at_ = 1;
      } else {
        check_rank(ranks, 15, "business days that can be counted in a year");
        add(ast::BusinessDay{ranks.first, phrase_.noun == Noun::business_day});
        group_with(std::array{ast::Months{month, month}});
      }
    }
  }

  [[nodiscard]] unsigned traits() const {
    const bool lone = phrase_.ranks.size() == 1 && phrase_.ranks[0].first == phrase_.ranks[0].last;
    const bool unscoped = phrase_.scope == Scope::none && phrase_.months.empty();
    const bool counted =
        phrase_.noun == Noun::day || match_.tokens[0].kind == Tok::unit || (phrase_.traits & Piece::counted_day) != 0;
    unsigned traits = 0;
    if (unscoped && (counted || phrase_.noun > Noun::weekday)) traits |= Piece::counted_day;
    if (unscoped && lone && phrase_.noun == Noun::none && !counted) traits |= Piece::singular;
    if (unscoped && lone && phrase_.noun == Noun::weekday && phrase_.ranks[0].first > 1) traits |= Piece::lone_rank;
    if (phrase_.scope != Scope::none && !phrase_.year) traits |= Piece::plural;
    const bool terse = (phrase_.traits & Piece::bare_number) != 0 && match_.find(Tok::of);
    if (!phrase_.months.empty() && !phrase_.year &&
        (phrase_.noun != Noun::none || terse || counted || (!lone && match_.find(Tok::of)))) {
      const bool one_month = phrase_.months.size() == 1 && phrase_.months[0].first == phrase_.months[0].last;
      traits |= lone && one_month && phrase_.weekdays.size() < 2 ? Piece::yearly : Piece::plural;
    }
    if (match_.find(Tok::every)) traits = (traits | Piece::plural) & ~unsigned{Piece::yearly};
    return traits;
  }

  void finish() {
    if (narrows_at_ != 0 && match_.tokens[0].has(Token::bracketed)) {
      match_.complain("cannot stand in a block", "write it as a clause of the rule");
    }
    const unsigned shared = traits();
    for (std::size_t at = 0; at < items_.size(); ++at) {
      if (at > 0 && at == adds_up_at_) match_.push(Role::and_);
      if (at > 0 && at == narrows_at_) match_.push(Role::preposition);
      match_.push(Role::item, std::move(items_[at]), shared);
    }
  }

  const Match& match_;
  DayPhrase phrase_;
  SmallVector<ast::Item, 4> items_;
  std::size_t adds_up_at_ = 0;  ///< The item that an `and` goes before, or 0.
  std::size_t narrows_at_ = 0;  ///< The item that an `on` goes before, or 0.
};

}  // namespace

std::array<ast::Months, 4> quarter_months(int place) {
  std::array<ast::Months, 4> all;
  std::chrono::month month = std::chrono::January + std::chrono::months{place};
  for (ast::Months& one : all) {
    one = {month, month};
    month += std::chrono::months{3};
  }
  return all;
}

void read_rank(const Match& match) {
  const Token& first = match.tokens[match.tokens[0].kind == Tok::the ? 1 : 0];
  const Token& last = match.tokens.back();
  if (first.kind != Tok::next && (first.value == 0 || first.value > most_year_days)) {
    refuse(match.span(), fmt::format("there is no such day as {}", match.quoted()), "days are counted from 1");
  }
  auto rank = static_cast<int>(first.value);
  if (&first != &last) rank = first.kind == Tok::next ? -2 : -rank;
  if (rank < -most_weekday_ranks && (match.find(Tok::to) || match.find(Tok::dash))) {
    const std::string_view word = match.reader.text_of(first);
    match.complain("is ambiguous: it may be a range, or one day counted from the end",
                   fmt::format("write 'from the {0} to the last' or '{0} last'", word));
  }
  const bool edge = first.kind == Tok::edge || first.kind == Tok::beginning;
  match.yield(Role::ranks, Ranks{rank, rank},
              edge                        ? Piece::counted_day
              : first.kind == Tok::number ? Piece::bare_number
                                          : 0);
}

void read_rank_range(const Match& match) {
  const std::span<Piece> ends = match.pieces();
  if (!ends.empty()) {
    const Ranks ranks{std::get<Ranks>(ends.front().value).first, std::get<Ranks>(ends.back().value).last};
    return match.yield(Role::ranks, ranks, ends.front().traits);
  }
  const auto count = static_cast<int>(match.tokens.back().value);
  if (count == 0) match.complain("names no day");
  match.yield(Role::ranks, match.find(Tok::last) ? Ranks{-count, -1} : Ranks{1, count});
}

void read_noun(const Match& match) {
  const Tok kind = match.tokens[0].kind;
  const Noun noun = kind == Tok::unit       ? Noun::day
                    : kind == Tok::weekdays ? Noun::workday
                    : kind == Tok::weekend  ? Noun::weekend
                                            : Noun::business_day;
  match.yield(Role::noun, static_cast<std::int64_t>(noun));
}

void read_unit_scope(const Match& match) {
  const Token& word = match.tokens.back();
  const auto unit = static_cast<Unit>(word.value);
  auto scope = static_cast<std::int64_t>(word.kind == Tok::quarter ? Scope::quarter
                                         : unit == Unit::year      ? Scope::year
                                         : unit < Unit::m          ? Scope::week
                                                                   : Scope::month);
  if (!match.pieces().empty()) {
    const int rank = std::get<Ranks>(match.pieces()[0].value).first;
    if (word.kind != Tok::quarter || std::abs(rank) > 3) {
      refuse(match.span(), fmt::format("expected a month of the quarter, found {}", match.quoted()), "name the month");
    }
    scope = static_cast<std::int64_t>(Scope::first_month) + (rank > 0 ? rank - 1 : rank + 3);
  }
  match.yield(Role::scope, scope);
}

bool read_days(const Match& match) { return DayBuilder{match}.build(); }
void read_related_day(const Match& match) { DayBuilder{match}.build_related(); }

}  // namespace sched::grammar
