// A one-off is the added job `once-NAME-STAMP: at MOMENT do trigger "NAME"`. The server writes every word of it.
#pragma once

#include <optional>
#include <string>

#include "request.hpp"

namespace sched::control::page {

/// The job that a one-off is a run of.
struct OneOffTarget {
  std::string job;
  bool left = false;  ///< It is no longer planned.

  void add_to(JsonLine& json) const { json.text("one_off_of", job).boolean("job_left", left); }
};

/// Nothing unless it is a one-off, or the record of one.
[[nodiscard]] std::optional<OneOffTarget> one_off_target(SchedulerView& view, const runtime::JobStatus& job);
[[nodiscard]] std::optional<OneOffTarget> one_off_target(SchedulerView& view, const runtime::RunRecord& record);

/// False for a job that was removed or has left the plan.
[[nodiscard]] bool is_planned(SchedulerView& view, const std::string& job);

}  // namespace sched::control::page
