// What the items of a set are read as, until the rule that holds them is complete.
#pragma once

#include <algorithm>
#include <vector>

#include "parser/match.hpp"
#include "sched/ast/rule.hpp"

namespace sched::grammar {

/// A time of day as it was written.
struct ClockTime {
  Duration of_day{};
  Span span;
  bool loose = false;     ///< From 1 to 12 with no `am`, `pm` or leading zero, so it may mean twelve hours later.
  bool meridiem = false;  ///< Written with `am` or `pm`.
  bool bare = false;      ///< A number alone.

  /// Refuses 24:00.
  [[nodiscard]] Duration time() const {
    if (of_day == std::chrono::days{1}) refuse(span, "24:00 only ends a window", "midnight is 00:00");
    return of_day;
  }
};

/// What the words of a day say of how often it comes, in a rule with no period.
enum class Repetition : std::uint8_t {
  unsaid,
  once_or_each,    ///< `monday`, `the 15th`
  once_or_yearly,  ///< `3rd monday of jan`
  each,            ///< `mondays`, `15th of the month`
  once,            ///< `this friday`
};

/// A wording whose reading depends on the rest of the rule.
enum class Wording : std::uint8_t {
  plain,
  bare_hours,    ///< `9 - 17`: only a period of hours or less makes these times.
  open_window,   ///< `after 9am` names no time to run at.
  whole_months,  ///< `may 2010`, `2013`: a range of dates that names no day.
  counted_day,   ///< `31st day`, `the end`: counts days of the rule's own unit.
  lone_rank,     ///< `2nd tuesday`: after `every` it may be a period.
  hash_day,      ///< `#15`: a day of the month whatever the period.
  in_quarters,   ///< `1st of every quarter`: a dated `from` may move its months.
};

/// Items of one kind, any of which will do: `monday`, or `monday and friday`.
struct Factor {
  enum class Kind : std::uint8_t { clock, window, month, week, month_day, weekday, date, name, block };
  enum class Lead : std::uint8_t { none, on, at, every };
  enum class Joint : std::uint8_t { none, comma, and_ };

  Kind kind = Kind::block;
  Repetition recurrence = Repetition::unsaid;
  Wording wording = Wording::plain;
  Lead lead = Lead::none;     ///< The word before it.
  Joint joint = Joint::none;  ///< What adds it to the factors before it. With none, it narrows them.
  Span span;
  std::vector<ast::Item> items;   ///< Empty for the kind `clock`.
  std::vector<ClockTime> clocks;  ///< Empty for any other.
  std::vector<ast::Item> within;  ///< What the same words narrow it to: the friday of `13th friday`.

  [[nodiscard]] bool is_time() const { return kind == Kind::clock || kind == Kind::window; }
  [[nodiscard]] bool is_day() const { return !is_time() && kind != Kind::month && kind != Kind::week; }
  /// Whether a block may hold it beside other kinds, and still narrow them.
  [[nodiscard]] bool is_simple() const { return kind != Kind::date && kind != Kind::name && kind != Kind::block; }
  [[nodiscard]] bool has_lead() const { return lead != Lead::none; }
  [[nodiscard]] bool begins_term() const { return joint != Joint::none; }
  [[nodiscard]] std::size_t size() const { return items.size() + clocks.size(); }
  /// Its first item, if that is of this sort.
  template <class Sort>
  [[nodiscard]] const Sort* first_as() const {
    return items.empty() ? nullptr : std::get_if<Sort>(&items[0].value);
  }
};

template <class... Sorts>
[[nodiscard]] bool is_one_of(const ast::Item& item) {
  return (std::holds_alternative<Sorts>(item.value) || ...);
}

/// Whether any of the items is of one of these sorts.
template <class... Sorts>
[[nodiscard]] bool holds(std::span<const ast::Item> items) {
  return std::ranges::any_of(items, is_one_of<Sorts...>);
}

[[nodiscard]] Factor::Kind kind_of(const ast::Item& item);
[[nodiscard]] Factor factor_of(ast::Item&& item, Repetition recurrence = {}, Wording wording = {});
void append(std::vector<ast::Item>& to, std::vector<ast::Item>&& from);
/// Its items, or its clocks as items.
[[nodiscard]] std::vector<ast::Item> take_items(Factor& factor);

}  // namespace sched::grammar
