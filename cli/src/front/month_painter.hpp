// Draws months as boxed grids, Monday first.
#pragma once

#include <array>
#include <span>
#include <string>

#include "sched/preview/timetable.hpp"
#include "subject.hpp"

namespace sched::cli {

inline constexpr std::array<std::string_view, 7> weekday_labels{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};

/// A day with more shows their number.
inline constexpr std::size_t runs_in_a_cell = 4;

/// With cells that fit the terminal.
[[nodiscard]] std::string paint_month(const Subject& subject, const Zone& zone, std::chrono::year_month month,
                                      std::span<const Timetable::DayRuns> days, std::chrono::year_month_day today);

}  // namespace sched::cli
