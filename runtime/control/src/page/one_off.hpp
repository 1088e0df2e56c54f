// A one-off is the added job `once-NAME-STAMP: at MOMENT do trigger "NAME"`. The server writes every word of it.
#pragma once

#include <optional>
#include <string>

#include "request.hpp"

namespace sched::control::page {

/// The job that `job` triggers, if it is a one-off.
[[nodiscard]] std::optional<std::string> one_off_target(SchedulerView& view, const runtime::JobStatus& job);

}  // namespace sched::control::page
