// What the phrase grammar makes of a rule: a flat row of pieces, which build_rule then puts together.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>
#include <utility>
#include <variant>

#include "sched/ast/rule.hpp"

namespace sched::grammar {

// clang-format off
enum class Role : std::uint8_t {
  // Parts of a larger piece
  ranks, noun, scope,
  // Members of a set
  item, block, clock, year,
  // What stands between them
  and_, comma, preposition, at, negation, every, recurs, daypart,
  // Heads
  period, cron, delay, startup,
  // Other clauses
  from, until, lasting, times, once, frequency, otherwise, zone, preset, offsets, utc_offset,
};
// clang-format on

/// A time of day as it was written.
struct Clock {
  Duration of_day{};
  bool loose = false;     ///< From 1 to 12 with no `am`, `pm` or leading zero, so it may mean twelve hours later.
  bool meridiem = false;  ///< Written with `am` or `pm`.
};

/// `3rd`, `last`, `1st - 7th`. Negative ranks count from the end.
struct Ranks {
  int first = 1;
  int last = 1;

  /// How far it counts, from either end.
  [[nodiscard]] int reach() const { return std::max(std::abs(first), std::abs(last)); }
};

struct Piece {
  /// How it was worded, where that decides a reading or rules one out.
  enum Trait : std::uint16_t {
    plural = 1,          ///< `mondays`: it recurs without `every`.
    singular = 2,        ///< `monday`, `the 15th`: without `every` it may be meant once.
    counted_day = 4,     ///< `31st day`, `the end`: counts days of the rule's own unit.
    lone_rank = 8,       ///< `2nd tuesday`: after `every` it may be a period.
    yearly = 16,         ///< `3rd monday of jan`: without `at` it may be meant every year.
    bare_hours = 32,     ///< `9 - 17`: only a period of hours or less makes these times.
    open_ended = 64,     ///< `after 9am`, `before 5pm`.
    whole_months = 128,  ///< `may 2010`, `2013`: a range of dates that names no day.
    quarterly = 256,     ///< A monthly period that keeps to four months.
    scoping = 512,       ///< `of every month`: a period that does not interrupt a list.
    bare_number = 1024,  ///< `15`, where an ordinal would do.
    coming = 2048,       ///< `this friday`, `for the next hour`: counted from the start.
    with_hash = 4096,    ///< `#15`
    unsure = 8192,       ///< `twice`, with no word that makes it a total.
  };

  Role role = Role::item;
  std::uint16_t traits = 0;
  Span span;
  std::variant<std::int64_t, Clock, Ranks, ast::Item, ast::Moment, ast::Length, ast::Every, ast::Offsets, ast::Params,
               std::string>
      value;

  [[nodiscard]] bool has(Trait trait) const { return (traits & trait) != 0; }
  [[nodiscard]] std::int64_t number() const { return std::get<std::int64_t>(value); }
  [[nodiscard]] ast::Item& item() { return std::get<ast::Item>(value); }

  template <class Sort>
  void hold_item(Sort sort) {
    ast::Item& held = value.emplace<ast::Item>();
    held.value.emplace<Sort>(std::move(sort));
    held.span = span;
  }

  /// The item of this sort that it holds, or null.
  template <class Sort>
  [[nodiscard]] Sort* item_as() {
    auto* held = std::get_if<ast::Item>(&value);
    return held ? std::get_if<Sort>(&held->value) : nullptr;
  }
};

/// Whether any of the items is of one of these sorts.
template <class... Sorts>
[[nodiscard]] bool holds(std::span<const ast::Item> items) {
  for (const ast::Item& item : items) {
    if ((std::holds_alternative<Sorts>(item.value) || ...)) return true;
  }
  return false;
}

}  // namespace sched::grammar
