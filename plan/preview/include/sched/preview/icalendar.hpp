// Runs exported as iCalendar.
#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "sched/job/job.hpp"

namespace sched {

/// One run, or all of one day's.
struct CalendarEvent {
  struct WholeDay {
    std::chrono::year_month_day date;
    std::uint64_t runs = 0;
  };
  const Job* job = nullptr;
  std::variant<Instant, WholeDay> when;
};

/// An RFC 5545 calendar. An event's UID depends only on `plan`, its job's name and its time, so a new export
/// updates an imported one. With no `plan`, the job's schedule and action stand in for it. Actions appear redacted.
[[nodiscard]] std::string to_icalendar(std::span<const CalendarEvent> events, Instant now, std::string_view plan = {});

}  // namespace sched
