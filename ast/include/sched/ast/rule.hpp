// When something happens. The dialect, English and cron all parse to these values.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sched/ast/box.hpp"
#include "sched/ast/cron.hpp"
#include "sched/ast/foreign.hpp"
#include "sched/ast/series.hpp"
#include "sched/ast/set.hpp"
#include "sched/ast/value.hpp"

namespace sched::ast {

/// A date, a time or both; with neither it is `now`. An offset pins the instant.
struct Moment {
  std::optional<Date> date;
  std::optional<Duration> time;
  std::optional<std::chrono::duration<std::int16_t, std::chrono::minutes::period>> offset;
  Span span;

  [[nodiscard]] bool is_now() const { return !date && !time; }
  bool operator==(const Moment& other) const {
    return date == other.date && time == other.time && offset == other.offset;
  }
};

/// `1 month 2 days 3 hours`: months and days keep the wall time, the rest is elapsed time.
struct Length {
  std::chrono::months months{};
  std::chrono::days days{};
  Duration elapsed{};
  Span span;
  bool bare_m = false;  ///< The months were written `m`.

  [[nodiscard]] bool is_under_a_day() const {
    return months.count() == 0 && days.count() == 0 && elapsed < std::chrono::days{1};
  }
  bool operator==(const Length& other) const {
    return months == other.months && days == other.days && elapsed == other.elapsed;
  }
};

enum class CalendarUnit : std::uint8_t { day, week, month, year };

struct CalendarStep {
  std::int32_t count = 1;
  CalendarUnit unit = CalendarUnit::day;
  bool operator==(const CalendarStep&) const = default;
};

/// For a frequency of days or more.
inline CalendarStep step_of(const RRule& rule) {
  return {rule.interval,
          static_cast<CalendarUnit>(static_cast<int>(rule.frequency) - static_cast<int>(Frequency::daily))};
}

struct At {
  Moment moment;
  bool operator==(const At&) const = default;
};

struct In {
  Length length;
  bool business = false;  ///< `in 3 business days`, which takes `not` and one `at` time.
  bool operator==(const In&) const = default;
};

/// `at startup`, or `15 mn after startup`.
struct AtStartup {
  Duration delay{};
  bool operator==(const AtStartup&) const = default;
};

/// `10 mn after each run`
struct AfterEachRun {
  Duration delay{};
  bool from_start = false;  ///< `after each start`, though never before that run has ended.
  bool operator==(const AfterEachRun&) const = default;
};

/// `manual`, or `on demand`. If the plan has a set with the name of that word, the rule is daily on the set instead.
struct Manual {
  Clause<std::string> word{"manual"};
  bool operator==(const Manual& /*other*/) const { return true; }
};

/// `every 24 hours` is a Duration and `every day` a CalendarStep. `every SET` arrives with its unit filled in.
struct Every {
  std::variant<Duration, CalendarStep> period;
  Span span;
  bool bare_m = false;    ///< The unit was written `m`, which is months.
  bool implied = false;   ///< No unit was written. It becomes months if the names in the sets stand only for months.
  bool business = false;  ///< `every 5 business days`.
  bool operator==(const Every& other) const { return period == other.period && business == other.business; }
};

/// `at minute 10 and 40`, `at :15`, `at second 10`: offsets within the hour or the minute.
struct Offsets {
  enum class Unit : std::uint8_t { minute, second };
  Unit unit = Unit::minute;
  std::vector<int> values;
  Span span;

  /// The hour for `at minute 15`, and the minute for `at second 10`.
  [[nodiscard]] Duration cycle() const { return std::chrono::minutes{unit == Unit::minute ? 60 : 1}; }
  bool operator==(const Offsets& other) const { return unit == other.unit && values == other.values; }
};

enum class Else : std::uint8_t { next, previous };

/// `else next business day within the month`.
struct Otherwise {
  Else value = Else::next;
  Span span;
  bool business = false;
  bool within_month = false;
  bool operator==(const Otherwise& other) const {
    return value == other.value && business == other.business && within_month == other.within_month;
  }
};

struct Rule {
  std::variant<Every, Cron, At, In, AtStartup, AfterEachRun, Manual, Series> head;
  std::vector<Set> allowed;    ///< All must hold.
  std::vector<Set> forbidden;  ///< Any item of any forbids.
  std::vector<Clause<Duration>> at;
  Box<Offsets> offsets;
  Box<Moment> from;
  Box<Moment> until;
  Box<Length> lasting;  ///< `for DURATION`.
  Box<Clause<std::uint32_t>> times;
  std::optional<Otherwise> otherwise;
  Box<Clause<std::string>> zone;
  std::vector<Param> preset;
  Span span;
  Box<Foreign> foreign;  ///< Printed in place of the head.

  /// `at MOMENT` or `in DURATION`.
  [[nodiscard]] bool is_one_off() const { return std::holds_alternative<At>(head) || std::holds_alternative<In>(head); }
  [[nodiscard]] bool is_at_startup() const { return std::holds_alternative<AtStartup>(head); }
  [[nodiscard]] bool has_clauses() const {
    return !allowed.empty() || !forbidden.empty() || !at.empty() || offsets || from || until || lasting || times ||
           otherwise || zone || !preset.empty();
  }
  bool operator==(const Rule& other) const {
    return head == other.head && allowed == other.allowed && forbidden == other.forbidden && at == other.at &&
           offsets == other.offsets && from == other.from && until == other.until && lasting == other.lasting &&
           times == other.times && otherwise == other.otherwise && zone == other.zone && preset == other.preset &&
           foreign == other.foreign;
  }
};

/// Whether a plan's sets can bear on it though it names none: through `workdays`, or a set called `ET` or
/// `manual`.
[[nodiscard]] bool implies_names(const Rule& rule);

/// Rules joined by `also`.
struct RuleList {
  std::vector<Rule> rules;
  Span span;
  bool operator==(const RuleList& other) const { return rules == other.rules; }
};

}  // namespace sched::ast
