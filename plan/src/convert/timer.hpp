// A systemd timer and its service as a part of a plan.
#pragma once

#include <functional>
#include <optional>

#include "convert/section.hpp"
#include "convert/unit.hpp"
#include "sched/plan/plan.hpp"

namespace sched::plan {

/// Nothing if there is no such unit.
using FindUnit = std::function<std::optional<SystemdUnit>(const UnitName&)>;

/// `manager` is the user whose own systemd has the timer; null for the system's. A job that would do something else
/// than its service did is left out, with a warning.
[[nodiscard]] Section convert_timer(SystemdUnit timer, const FindUnit& find, const Account* manager,
                                    const Settings& settings);

}  // namespace sched::plan
