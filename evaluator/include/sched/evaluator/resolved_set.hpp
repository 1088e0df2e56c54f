// A set with its names resolved: the expression from which masks, explanations and fingerprints are made.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <variant>
#include <vector>

#include "sched/ast/set.hpp"

namespace sched {

/// Any number of the traits below.
struct SetTraits {
  std::uint32_t bits = 0;

  [[nodiscard]] constexpr bool has(SetTraits any) const { return (bits & any.bits) != 0; }
  [[nodiscard]] constexpr SetTraits without(SetTraits these) const { return {bits & ~these.bits}; }
  constexpr SetTraits operator|(SetTraits other) const { return {bits | other.bits}; }
  constexpr SetTraits& operator|=(SetTraits other) { return *this = *this | other; }
};

namespace trait {
inline constexpr SetTraits month_days{1U << 0};
inline constexpr SetTraits weekdays{1U << 1};
inline constexpr SetTraits months{1U << 2};
inline constexpr SetTraits dates{1U << 3};  ///< Single ones or ranges.
inline constexpr SetTraits date_ranges{1U << 4};
inline constexpr SetTraits easter{1U << 5};
inline constexpr SetTraits far_from_easter{1U << 6};
inline constexpr SetTraits relative{1U << 7};  ///< Dates that count from the job's start.
inline constexpr SetTraits ranked_weekdays{1U << 8};
inline constexpr SetTraits times{1U << 9};  ///< Single ones or windows.
inline constexpr SetTraits windows{1U << 10};
inline constexpr SetTraits overnight{1U << 11};
inline constexpr SetTraits weekly_windows{1U << 12};
inline constexpr SetTraits whole_days{1U << 13};  ///< Days that no times in their group narrow.
inline constexpr SetTraits groups{1U << 14};
inline constexpr SetTraits timed_groups{1U << 15};
inline constexpr SetTraits ambiguous_groups{1U << 16};
inline constexpr SetTraits nested_groups{1U << 17};
inline constexpr SetTraits unplaced_groups{1U << 18};  ///< See ResolvedSet::is_placed_in_year.
inline constexpr SetTraits iso_weeks{1U << 19};
inline constexpr SetTraits shifted{1U << 20};
inline constexpr SetTraits differences{1U << 21};
inline constexpr SetTraits workdays{1U << 22};       ///< Days that depend on the set `workdays`.
inline constexpr SetTraits shifted_times{1U << 23};  ///< An offset from something that is no whole day.

inline constexpr SetTraits days = month_days | weekdays | dates | weekly_windows;
inline constexpr SetTraits beyond_weekdays = month_days | ranked_weekdays | months | dates | iso_weeks | differences;
/// Those that a set passes on to whatever is derived from it.
inline constexpr SetTraits dependencies = easter | far_from_easter | relative | workdays | shifted_times;
}  // namespace trait

struct Term;
struct NamedSet;

/// A block. As a term of another it is a group.
struct ResolvedSet {
  ResolvedSet(std::vector<Term> its_terms, Span its_span);

  std::vector<Term> terms;
  Span span;
  SetTraits own;             ///< Outside its groups.
  SetTraits all;             ///< Its groups included.
  std::uint32_t size = 0;    ///< Its terms, with those of its groups and names; a million at most.
  std::uint16_t reach = 0;   ///< About how many days its offsets cover, one upon another.
  std::uint16_t effort = 0;  ///< How many blocks its offsets and differences look at for one month.

  /// A range of dates beside weekdays reads as "both", but in an allowed block it would mean "either".
  [[nodiscard]] bool is_ambiguous() const { return own.has(trait::date_ranges) && own.has(trait::weekdays); }
  /// Whether every day that it allows is tied to a month or a date.
  [[nodiscard]] bool is_placed_in_year() const;
  /// As it is written, but with the names in `renamed`.
  [[nodiscard]] ast::Set spelled(const std::map<const NamedSet*, std::string>& renamed = {}) const;
};

/// A name, and the set that it stood for where it was written.
struct SetReference {
  std::string name;
  std::shared_ptr<const NamedSet> target;
};

/// As ast::Shifted. Its set is never null.
struct ShiftedSet {
  ast::DayOffset offset;
  std::shared_ptr<const ResolvedSet> base;
};

/// As ast::Difference. Its sets are never null.
struct SetDifference {
  std::shared_ptr<const ResolvedSet> kept;
  std::shared_ptr<const ResolvedSet> removed;
};

struct Term {
  std::variant<ast::Time, ast::Window, ast::MonthDays, ast::NearestWeekday, ast::BusinessDay, ast::Weekdays,
               ast::RankedWeekday, ast::Months, ast::SingleDate, ast::DateRange, ast::WeeklyWindow, ResolvedSet,
               SetReference, ast::IsoWeeks, ShiftedSet, SetDifference>
      value;
  Span span;
};

/// Calls `visit(set)` for each block directly within `term`.
template <class Visit>
void each_subset(const Term& term, const Visit& visit) {
  if (const auto* group = std::get_if<ResolvedSet>(&term.value)) visit(*group);
  if (const auto* shifted = std::get_if<ShiftedSet>(&term.value)) visit(*shifted->base);
  if (const auto* difference = std::get_if<SetDifference>(&term.value)) {
    visit(*difference->kept);
    visit(*difference->removed);
  }
}

/// A value that the first thread to ask for it makes.
template <class T>
class Lazy {
 public:
  template <class Make>
  const T& get(const Make& make) const {
    std::call_once(once_, [&] { value_ = make(); });
    return value_;
  }

 private:
  mutable std::once_flag once_;
  mutable T value_{};
};

namespace evaluation {
struct CompiledSet;
}

struct NamedSet {
  NamedSet(std::string its_name, ResolvedSet its_set) : name(std::move(its_name)), set(std::move(its_set)) {}

  std::string name;  ///< In lower case.
  ResolvedSet set;
  // What the evaluator derives from it, once for all the rules that name it.
  Lazy<std::shared_ptr<const evaluation::CompiledSet>> masks;
  Lazy<std::array<std::uint64_t, 2>> digest;
  Lazy<std::string> definition;
};

}  // namespace sched
