// A zone's offsets as a flat table with a direct index.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "civil.hpp"
#include "zone/posix_rule.hpp"

namespace sched::evaluation {

/// No offset from UTC is this large.
inline constexpr Duration offset_limit = std::chrono::hours{26};

struct Transition {
  Instant at;
  Duration offset{};
  ClockName name;
};

/// What a zone file or a `TZ` string says.
struct ZoneHistory {
  Transition first;                     ///< In force at `min_instant`.
  std::vector<Transition> transitions;  ///< In order, between `min_instant` and `max_instant`.
  std::optional<PosixRule> rule;        ///< Governs from the last transition on.
};

/// Reads a TZif file as it is now. Throws std::runtime_error, with the path and the cause, if it is not a sound one.
[[nodiscard]] ZoneHistory read_zone_file(const std::filesystem::path& path);

/// A stretch of time with one offset and one name; `end` is the first instant of the next.
struct Era {
  Instant begin;
  Instant end;
  Duration offset{};
  Duration previous_offset{};
};

class ZoneTable {
 public:
  /// The ends of the first and the last era: far outside the calendar, yet safe to add to.
  static constexpr Instant long_ago = min_instant - cycle_length;
  static constexpr Instant far_off = max_instant + cycle_length;

  ZoneTable(std::string name, const ZoneHistory& history);

  [[nodiscard]] const std::string& name() const { return name_; }

  /// `at` must lie between `long_ago` and `far_off`.
  [[nodiscard]] Era era_at(Instant at) const {
    // Field by field, so that the caller can keep an era in registers.
    if (at >= last_era_.begin) return {last_era_.begin, last_era_.end, last_era_.offset, last_era_.previous_offset};
    const Duration cycles = cycles_before(at);
    const Transition* found = find(at - cycles);
    return {found->at + cycles, found[1].at + cycles, found->offset, found[-1].offset};
  }
  [[nodiscard]] ClockName name_at(Instant at) const { return find(at - cycles_before(at))->name; }

 private:
  static constexpr int bucket_bits = 33;  // 99 days.

  [[nodiscard]] Duration cycles_before(Instant at) const {
    return at < cycle_end_ ? Duration{} : ((at - cycle_end_) / cycle_length + 1) * cycle_length;
  }

  [[nodiscard]] const Transition* find(Instant at) const {
    const std::int64_t bucket = std::clamp<std::int64_t>((at - min_instant).count() >> bucket_bits, 0, last_bucket_);
    const Transition* found = &transitions_[buckets_[static_cast<std::size_t>(bucket)]];
    // A bucket seldom holds more than one transition, so this step, which needs no branch, is nearly always enough.
    found += static_cast<int>(at >= found[1].at);
    while (at >= found[1].at) ++found;
    return found;
  }

  void add(Transition transition);
  void add_cycle(const PosixRule& rule, Instant from);

  std::string name_;
  std::vector<Transition> transitions_;  ///< The first and the last are sentinels.
  std::vector<std::uint32_t> buckets_;   ///< The transition in force as each bucket begins.
  std::int64_t last_bucket_ = 0;
  Era last_era_{Instant::max()};        ///< Of a zone whose clocks stop changing.
  Instant cycle_end_ = Instant::max();  ///< From here on the table's last 400 years repeat.
};

}  // namespace sched::evaluation
