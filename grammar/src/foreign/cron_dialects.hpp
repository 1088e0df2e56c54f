// Cron's fields, and how its dialects differ. One reader of fields serves them all.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "sched/ast/foreign.hpp"
#include "sched/ast/limits.hpp"

namespace sched::grammar {

enum class FieldKind : std::uint8_t { second, minute, hour, day, month, weekday, year };

struct FieldShape {
  FieldKind kind;
  std::string_view name;
  int low;
  int high;
  ast::CronField ast::Cron::* member;
};

inline constexpr std::array<FieldShape, 7> field_shapes{{
    {FieldKind::second, "second", 0, 59, &ast::Cron::second},
    {FieldKind::minute, "minute", 0, 59, &ast::Cron::minute},
    {FieldKind::hour, "hour", 0, 23, &ast::Cron::hour},
    {FieldKind::day, "day", 1, 31, &ast::Cron::day},
    {FieldKind::month, "month", 1, 12, &ast::Cron::month},
    {FieldKind::weekday, "weekday", 0, 6, &ast::Cron::weekday},
    {FieldKind::year, "year", limits::first_year, limits::last_year, nullptr},
}};

/// What a dialect may have, beyond `*`, numbers, ranges, lists and a step after `*` or a range.
namespace syntax {
inline constexpr unsigned names = 1U << 0U;          ///< `JAN`, `MON`
inline constexpr unsigned named_steps = 1U << 1U;    ///< `MON-FRI/2`
inline constexpr unsigned open_steps = 1U << 2U;     ///< `5/15`
inline constexpr unsigned bare_steps = 1U << 3U;     ///< `/15`
inline constexpr unsigned long_steps = 1U << 4U;     ///< A step that is longer than its field.
inline constexpr unsigned wrapping = 1U << 5U;       ///< `22-2`
inline constexpr unsigned unspecified = 1U << 6U;    ///< `?` alone in a day field
inline constexpr unsigned wild_marks = 1U << 7U;     ///< `?` wherever `*` may stand
inline constexpr unsigned special_days = 1U << 8U;   ///< `L`, `L-3`, `LW`, `15W`, `5L`, `5#2`
inline constexpr unsigned special_lists = 1U << 9U;  ///< Those in a list.
inline constexpr unsigned more_lasts = 1U << 10U;    ///< `L-3W`, and `L` for Saturday
inline constexpr unsigned hashes = 1U << 11U;        ///< `H`, `H(0-29)/10`; shorthands stand for these.
inline constexpr unsigned tildes = 1U << 12U;        ///< `~`, `0~29/10`
inline constexpr unsigned shorthands = 1U << 13U;    ///< `@daily`
inline constexpr unsigned intervals = 1U << 14U;     ///< `@every 1h30m`
inline constexpr unsigned calls = 1U << 15U;         ///< `cron(…)`, `rate(…)`, `at(…)`
inline constexpr unsigned lines = 1U << 16U;         ///< Comments, and `TZ=` on a line of its own.

inline constexpr unsigned usual = names | named_steps | open_steps | long_steps;
inline constexpr unsigned of_quartz = wrapping | special_days | more_lasts;
}  // namespace syntax

/// The numbers of the weekdays, in the order in which `*` counts them.
enum class Week : std::uint8_t {
  sunday_0,       ///< 0 to 6
  sunday_0_or_7,  ///< 0 to 6, and 7
  sunday_7_or_0,  ///< 1 to 7, and 0
  sunday_1,       ///< 1 to 7
};

/// What it means to restrict both the day of the month and the weekday.
enum class DayFields : std::uint8_t {
  by_star,  ///< Both must match if one begins with `*`, and else either.
  either,
  both,
  refused,  ///< Exactly one of them must be `?`.
};

struct CronDialect {
  ast::Notation home;
  std::string_view word;
  std::string_view name;
  bool has_seconds;
  std::size_t least_fields;
  std::size_t most_fields;
  Week week;
  DayFields day_fields;
  ast::Passes passes;
  std::string_view zone;  ///< Empty for the plan's.
  unsigned terms;

  [[nodiscard]] constexpr bool has(unsigned any) const { return (terms & any) != 0; }
};

/// The first is sched's own.
inline constexpr std::array<CronDialect, 8> cron_dialects = [] {
  using namespace syntax;
  using enum ast::Notation;
  using enum Week;
  using Days = DayFields;
  using ast::Passes;
  // clang-format off
  return std::array<CronDialect, 8>{{
    {cron,       "cron",       "cron",       true,  5, 7, sunday_0_or_7, Days::by_star, Passes::as_cron, "",    usual | wrapping | unspecified | special_days | special_lists | tildes | shorthands},
    {quartz,     "quartz",     "Quartz",     true,  6, 7, sunday_1,      Days::refused, Passes::second,  "",    names | open_steps | bare_steps | unspecified | of_quartz},
    {spring,     "spring",     "Spring",     true,  6, 6, sunday_7_or_0, Days::both,    Passes::both,    "",    usual | unspecified | special_days | special_lists | shorthands},
    {aws,        "aws",        "AWS",        false, 6, 6, sunday_1,      Days::refused, Passes::first,   "UTC", usual | bare_steps | unspecified | of_quartz | calls},
    {kubernetes, "kubernetes", "Kubernetes", false, 5, 5, sunday_0,      Days::either,  Passes::both,    "",    usual | wild_marks | shorthands | intervals},
    {jenkins,    "jenkins",    "Jenkins",    false, 5, 5, sunday_0_or_7, Days::both,    Passes::both,    "",    long_steps | hashes | shorthands | lines},
    {github,     "github",     "GitHub",     false, 5, 5, sunday_0,      Days::either,  Passes::as_cron, "UTC", usual},
    {cloudflare, "cloudflare", "Cloudflare", false, 5, 5, sunday_1,      Days::either,  Passes::as_cron, "UTC", names | named_steps | open_steps | of_quartz},
  }};
  // clang-format on
}();

inline constexpr const CronDialect& plain_cron = cron_dialects[0];

}  // namespace sched::grammar
