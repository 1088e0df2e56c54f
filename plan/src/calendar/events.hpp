// What a calendar file holds, whatever its format.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sched/ast/set.hpp"
#include "sched/evaluator/zone.hpp"

namespace sched::plan {

/// Thrown for a file that cannot be used. Line 0 is the file as a whole.
struct CalendarFault {
  std::size_t line = 0;
  std::string cause;
  std::string hint;
};

/// It does not include its end. Whole days float, from midnight to midnight.
struct CalendarEntry {
  std::chrono::seconds begin;  ///< Since 1970 in UTC or, if it is floating, on the clock of whoever reads it.
  std::chrono::seconds end;
  bool floating = false;

  bool operator==(const CalendarEntry&) const = default;
};

class Events {
 public:
  /// Both throw CalendarFault past limits::calendar_entries, and leave out what lies outside the years of instants.
  void add(CalendarEntry event);
  void add(std::chrono::local_days first, std::chrono::local_days last) {
    add({first.time_since_epoch(), last.time_since_epoch() + std::chrono::days{1}, true});
  }
  /// Notes that a series goes on after `day`, where the reading of it stops.
  void cut_at(std::chrono::local_days day) { cut_ = std::min(cut_, day); }

  [[nodiscard]] bool empty() const { return events_.empty(); }
  [[nodiscard]] bool depends_on_zone() const { return !std::ranges::all_of(events_, &CalendarEntry::floating); }
  /// The last day for which it is complete. It must not be empty.
  [[nodiscard]] std::chrono::local_days last_day() const;
  /// Whole days as dates and the rest as groups of a date and a window, in order, on the clock of `zone`.
  [[nodiscard]] ast::Set as_set(const Zone& zone, Span span) const;

  bool operator==(const Events&) const = default;

 private:
  std::vector<CalendarEntry> events_;
  std::int64_t entries_ = 0;
  std::chrono::local_days cut_ = std::chrono::local_days::max();
};

/// The texts of a `matching`.
using EventFilter = std::span<const std::string>;
/// Whether `text` holds one of them, in any letter case. With none, every text passes.
[[nodiscard]] bool passes(std::string_view text, EventFilter filter);

/// The fault of a calendar that has more than `limit` of `what`.
[[nodiscard]] CalendarFault past_limit(std::int64_t limit, std::string_view what);

}  // namespace sched::plan
