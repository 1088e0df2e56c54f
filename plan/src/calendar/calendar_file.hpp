// A calendar on disk, read as its name's ending says.
#pragma once

#include <filesystem>

#include "calendar/events.hpp"
#include "sched/plan/plan.hpp"

namespace sched::plan {

/// Throws CalendarFault.
[[nodiscard]] Events read_calendar(const std::filesystem::path& path, EventFilter filter, const Settings& settings);

}  // namespace sched::plan
