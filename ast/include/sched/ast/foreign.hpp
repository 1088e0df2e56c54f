// A head in another scheduler's spelling. It is lowered to one of sched's own, and this is what that cannot hold.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sched/ast/cron.hpp"

namespace sched::ast {

enum class Notation : std::uint8_t { cron, quartz, spring, aws, kubernetes, jenkins, github, cloudflare, systemd };

/// The last year in which systemd and AWS run anything.
inline constexpr int last_foreign_year = 2199;

/// Which showings of a wall time run when the clocks change. With all but `as_cron`, a skipped time does not run.
enum class Passes : std::uint8_t { as_cron, both, first, second };

/// Jenkins's `H` or cronie's `~`: one value from `first` to `last` or, with a step, the offset of that step.
struct CronPick {
  std::uint8_t field = 0;  ///< Its place in `cron_fields`.
  int first = 0;
  int last = 0;
  int step = 0;
  std::uint64_t beside = 0;  ///< What the field's terms that pick nothing select.
  bool operator==(const CronPick&) const = default;
};

/// Gives `cron` the values that `seed` picks. Stored due times depend on them, so the recipe must never change.
void apply_picks(Cron& cron, std::span<const CronPick> picks, std::uint64_t seed);

/// A set of numbers, as runs that all have one step.
struct Progressions {
  struct Run {
    int first = 0;
    int last = 0;
    bool operator==(const Run&) const = default;
  };

  Progressions() = default;
  /// `values` must be in order and distinct.
  Progressions(std::span<const int> values, int its_step);
  /// With the commonest step between neighbours.
  explicit Progressions(std::span<const int> values);

  [[nodiscard]] bool empty() const { return runs.empty(); }
  bool operator==(const Progressions&) const = default;

  int step = 1;
  std::vector<Run> runs;  ///< In order of `first`.
};

/// Years that are in order and distinct, as a year field has them.
[[nodiscard]] std::vector<CronYears> year_ranges(std::span<const int> years);

struct Foreign {
  Notation home = Notation::cron;
  std::string text;  ///< The head's canonical spelling.
  std::string zone;  ///< The one that the text names or implies, if any.
  Passes passes = Passes::as_cron;
  std::vector<CronPick> picks;
  Progressions milliseconds;  ///< Of each minute, in place of the seconds, if any of those has a fraction.
  bool operator==(const Foreign&) const = default;
};

/// `Mon..Fri *-*-* 09:00:00`. Both day fields must match. Days count from one end of the month, and have no `W` or `#`.
[[nodiscard]] std::string print_oncalendar(const Cron& cron, const Progressions& milliseconds);
/// `23.42`
[[nodiscard]] std::string print_seconds(int milliseconds);

}  // namespace sched::ast
