// The requests that only the page needs; docs/api.md describes them. Times are in the scheduler's zone.
#pragma once

#include <string>

#include "request.hpp"

namespace sched::control::page {

Handler answer_month, answer_coming, answer_past, answer_timeline, answer_repeats;
Handler answer_pulse, answer_jobs, answer_job;
Handler answer_one_off, answer_cancel_one_off;

/// In Prometheus's text format.
[[nodiscard]] std::string metrics(SchedulerView& view);

}  // namespace sched::control::page
