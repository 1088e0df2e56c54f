// The three kinds of time, kept apart by type, and their one spelling in output.
#pragma once

#include <chrono>
#include <string>

namespace sched {

/// Elapsed time. A calendar day is not one: see ast::CalendarStep.
using Duration = std::chrono::milliseconds;
/// A point on the world's time line.
using Instant = std::chrono::sys_time<Duration>;
/// What a clock on a wall shows; a Zone turns it into no, one or two instants.
using WallTime = std::chrono::local_time<Duration>;
/// An instant as measured, for the start and end of a run.
using Timestamp = std::chrono::sys_time<std::chrono::microseconds>;

/// `2027-03-14T03:00:00-04:00`: UTC as `+00:00`, milliseconds only if any.
void append_iso(std::string& out, Instant at, std::chrono::seconds offset);
[[nodiscard]] std::string iso(Instant at, std::chrono::seconds offset = {});
/// The same, always with six decimals.
[[nodiscard]] std::string iso(Timestamp at, std::chrono::seconds offset = {});

/// As the language reads it back: `250 ms`, `90 mn`, `36 h`.
[[nodiscard]] std::string to_string(Duration duration);

}  // namespace sched
