// What a calendar file holds, whatever its format.
#pragma once

#include <chrono>
#include <compare>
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

/// A timed event, which does not include its end.
struct TimedEvent {
  std::chrono::seconds begin;  ///< Since 1970 in UTC or, if it is floating, on the clock of whoever reads it.
  std::chrono::seconds end;
  bool floating = false;

  bool operator==(const TimedEvent&) const = default;
};

class Events {
 public:
  /// Both throw CalendarFault past limits::calendar_entries, and leave out what lies outside the years of instants.
  void add(std::chrono::local_days first, std::chrono::local_days last);
  void add(const TimedEvent& event);
  /// Notes that a series goes on after `day`, where the reading of it stops.
  void cut_at(std::chrono::local_days day);

  [[nodiscard]] bool empty() const { return days_.empty() && timed_.empty(); }
  [[nodiscard]] bool depends_on_zone() const;
  /// The last day for which it is complete. It must not be empty.
  [[nodiscard]] std::chrono::local_days last_day() const;
  /// Whole days as dates and the rest as groups of a date and a window, in order, on the clock of `zone`.
  [[nodiscard]] ast::Set as_set(const Zone& zone, Span span) const;

  bool operator==(const Events&) const = default;

 private:
  void count(std::int64_t entries);

  std::vector<std::chrono::local_days> days_;
  std::vector<TimedEvent> timed_;
  std::int64_t entries_ = 0;
  std::chrono::local_days cut_ = std::chrono::local_days::max();
};

/// Keeps what holds one of some texts, in any letter case; with none, everything.
class EventFilter {
 public:
  explicit EventFilter(std::span<const std::string> wanted);
  [[nodiscard]] bool keeps(std::string_view text) const;

 private:
  std::vector<std::string> wanted_;
};

/// The fault of a calendar that has more than `limit` of `what`.
[[nodiscard]] CalendarFault past_limit(std::int64_t limit, std::string_view what);

}  // namespace sched::plan
