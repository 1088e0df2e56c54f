// What a rule's sets allow and forbid, day by day and item by item: the model's first half.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "sched/ast/rule.hpp"

namespace sched::test::modelling {

namespace chrono = std::chrono;
using chrono::days;
using Date = chrono::local_days;
using Civil = chrono::year_month_day;
using Hours = std::pair<Duration, Duration>;

inline constexpr Hours whole_day{Duration{}, days{1} - Duration{1}};

inline Date date_of(WallTime wall) { return chrono::floor<days>(wall); }
inline int day_number(Date date) { return static_cast<int>(static_cast<unsigned>(Civil{date}.day())); }
inline Date first_of_month(Date date) { return date - days{day_number(date) - 1}; }
inline int month_length(Date date) { return day_number(Date{Civil{date}.year() / Civil{date}.month() / chrono::last}); }
bool ranks(Date date, int rank);
bool is_nearest_weekday(Date date, int wanted);

template <class... Kinds>
bool mentions(const std::vector<ast::Set>& sets) {
  return std::ranges::any_of(sets, [](const ast::Set& set) {
    return std::ranges::any_of(set.items, [](const ast::Item& item) {
      const auto* difference = std::get_if<ast::Difference>(&item.value);
      const auto* group = difference != nullptr ? &difference->kept : std::get_if<ast::Set>(&item.value);
      return group != nullptr ? mentions<Kinds...>({*group}) : (std::holds_alternative<Kinds>(item.value) || ...);
    });
  });
}

class SetModel {
 public:
  SetModel(const ast::Rule& rule, const ast::Set& workdays) : rule_(rule), workdays_(workdays) {}

  bool is_workday(Date date) const;
  bool is_business_day(Date date) const;
  /// The hours that the rule allows, or forbids, from that midnight.
  const std::vector<Hours>& on(Date date, bool allow) const;
  bool is_allowed(WallTime nominal) const { return covers(nominal, true); }
  bool is_forbidden(WallTime nominal) const { return covers(nominal, false); }
  bool is_forbidden_day(Date date) const;

 private:
  bool is_holiday(const ast::Set& set, Date date) const;
  bool is_counted(const ast::DayOffset& offset, Date date) const;
  /// Whether one of the set's offsets leads to `date`.
  bool is_shifted(const ast::Set& set, Date date, bool by_business_days = true) const;
  bool is_business_day(Date date, ast::BusinessDay wanted) const;
  /// For days of the month, weekdays, months and weeks: whether any item matches, if there is one of that kind.
  std::array<std::optional<bool>, 4> kinds(const ast::Set& set, Date date) const;
  /// The hours that a block allows from the midnight of `date`; `whole_day` where it names none.
  std::vector<Hours> allowed_by(const ast::Set& set, Date date, bool forbidding = false) const;
  std::vector<Hours> allowed(Date date) const;
  std::vector<Hours> forbidden(Date date) const;
  std::vector<Hours> forbidden_by(const ast::Set& set, Date date) const;
  bool covers(WallTime nominal, bool allow) const;

  const ast::Rule& rule_;
  const ast::Set& workdays_;
  // The answers for each day are remembered, or the tests would take minutes.
  mutable std::map<std::pair<Date, bool>, std::vector<Hours>> known_;
  mutable std::map<Date, bool> business_days_;
};

}  // namespace sched::test::modelling
