#include "sched/evaluator/resolved_set.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <type_traits>
#include <utility>

#include "sets/dates.hpp"

namespace sched {
namespace {

std::uint16_t saturated(std::int64_t value) {
  return static_cast<std::uint16_t>(std::min<std::int64_t>(value, std::numeric_limits<std::uint16_t>::max()));
}

/// The days that an offset covers, with room for holidays.
int days_covered(const ast::DayOffset& offset) {
  using Unit = ast::DayOffset::Unit;
  const int count = std::abs(offset.count);
  return offset.unit == Unit::day ? count : offset.unit == Unit::named_weekday ? 7 * count : 2 * count + 7;
}

/// Adds a term's traits to those of its set.
struct TraitAdder {
  ResolvedSet& set;

  void operator()(const ast::Time& /*time*/) const { set.own |= trait::times; }
  void operator()(const ast::Window& window) const {
    set.own |= trait::times | trait::windows;
    if (window.closes < window.opens || window.closes >= std::chrono::days{1}) set.own |= trait::overnight;
  }
  void operator()(const ast::MonthDays& /*days*/) const { set.own |= trait::month_days; }
  void operator()(const ast::NearestWeekday& /*day*/) const { set.own |= trait::month_days; }
  void operator()(const ast::BusinessDay& day) const {
    set.own |= day.skips_holidays ? trait::month_days | trait::workdays : trait::month_days;
  }
  void operator()(const ast::IsoWeeks& /*weeks*/) const { set.own |= trait::iso_weeks; }
  void operator()(const ast::Weekdays& days) const {
    set.own |= days.business ? trait::weekdays | trait::workdays : trait::weekdays;
  }
  void operator()(const ast::RankedWeekday& /*day*/) const { set.own |= trait::weekdays | trait::ranked_weekdays; }
  void operator()(const ast::Months& /*months*/) const { set.own |= trait::months; }
  void operator()(const ast::SingleDate& single) const { add_date(single.date); }
  void operator()(const ast::DateRange& range) const {
    set.own |= trait::date_ranges;
    add_date(range.first);
    add_date(range.last);
  }
  void operator()(const ast::WeeklyWindow& /*window*/) const {
    set.own |= trait::weekly_windows | trait::groups;
    set.all |= trait::times | trait::windows | trait::timed_groups | trait::unplaced_groups;
  }
  void operator()(const ResolvedSet& group) const {
    take_in(group);
    set.own |= trait::groups;
    set.all |= group.own.has(trait::times) ? group.all.without(trait::whole_days) : group.all;
    if (group.all.has(trait::times)) set.all |= trait::timed_groups;
    if (group.is_ambiguous()) set.all |= trait::ambiguous_groups;
    if (!group.is_placed_in_year()) set.all |= trait::unplaced_groups;
    const SetTraits narrowing = trait::times | trait::month_days | trait::weekdays | trait::months | trait::iso_weeks;
    if (group.own.has(trait::groups) && group.own.has(narrowing)) set.all |= trait::nested_groups;
  }
  void operator()(const SetReference& reference) const {
    take_in(reference.target->set);
    set.own |= reference.target->set.own;
    set.all |= reference.target->set.all;
  }
  void operator()(const ShiftedSet& shifted) const {
    const ResolvedSet& base = *shifted.base;
    const int days = days_covered(shifted.offset);
    set.size += base.size;
    set.reach = std::max(set.reach, saturated(base.reach + days));
    set.effort = saturated(set.effort + (base.effort + 1) * (days / 28 + 2));
    set.own |= trait::dates | trait::shifted;
    set.all |= {base.all.bits & trait::dependencies.bits};
    if (shifted.offset.unit == ast::DayOffset::Unit::business_day) set.all |= trait::workdays;
    if (base.all.has(trait::times)) set.all |= trait::shifted_times;
    if (base.is_ambiguous() || base.all.has(trait::ambiguous_groups)) set.all |= trait::ambiguous_groups;
    if (!base.is_placed_in_year()) set.all |= trait::unplaced_groups;
  }
  void operator()(const SetDifference& difference) const {
    const ResolvedSet& kept = *difference.kept;
    const ResolvedSet& removed = *difference.removed;
    take_in(kept);
    take_in(removed);
    set.effort = saturated(set.effort + 2);
    set.own |= trait::differences;
    set.all |= kept.all;
    set.all |= {removed.all.bits & (trait::dependencies | trait::nested_groups).bits};
    if ((kept.all | removed.all).has(trait::times)) set.all |= trait::times | trait::timed_groups;
    if (kept.is_ambiguous()) set.all |= trait::ambiguous_groups;
    if (!kept.is_placed_in_year()) set.all |= trait::unplaced_groups;
  }

  void take_in(const ResolvedSet& inner) const {
    set.size += inner.size;
    set.reach = std::max(set.reach, inner.reach);
    set.effort = saturated(set.effort + inner.effort);
  }

  void add_date(const ast::Date& date) const {
    set.own |= trait::dates;
    if (std::holds_alternative<ast::Easter>(date)) set.own |= trait::easter;
    if (evaluation::is_far_from_easter(date)) set.own |= trait::far_from_easter;
    if (is_relative(date)) set.own |= trait::relative;
  }
};

}  // namespace

ResolvedSet::ResolvedSet(std::vector<Term> its_terms, Span its_span) : terms(std::move(its_terms)), span(its_span) {
  for (const Term& term : terms) {
    std::visit(TraitAdder{*this}, term.value);
    size = std::min(size + 1, 1'000'000U);
  }
  all |= own.has(trait::days) ? own | trait::whole_days : own;
}

bool ResolvedSet::is_placed_in_year() const {
  if (all.has(trait::unplaced_groups)) return false;
  return own.has(trait::months | trait::iso_weeks) ||
         (own.has(trait::dates | trait::groups | trait::differences) && !own.has(trait::month_days | trait::weekdays));
}

ast::Set ResolvedSet::spelled(const std::map<const NamedSet*, std::string>& renamed) const {
  const auto spell = [&]<class Value>(const Value& value) -> decltype(ast::Item::value) {
    if constexpr (std::is_same_v<Value, ResolvedSet>) {
      return value.spelled(renamed);
    } else if constexpr (std::is_same_v<Value, ShiftedSet>) {
      return ast::Shifted{value.offset, value.base->spelled(renamed)};
    } else if constexpr (std::is_same_v<Value, SetDifference>) {
      return ast::Difference{value.kept->spelled(renamed), value.removed->spelled(renamed)};
    } else if constexpr (std::is_same_v<Value, SetReference>) {
      const auto other = renamed.find(value.target.get());
      return ast::SetName{other != renamed.end() ? other->second : value.name};
    } else {
      return value;
    }
  };
  ast::Set set{.span = span};
  for (const Term& term : terms) set.items.push_back({std::visit(spell, term.value), term.span});
  return set;
}

}  // namespace sched
