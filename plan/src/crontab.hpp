// A crontab as a plan.
#pragma once

#include "sched/plan/plan.hpp"
#include "texts.hpp"

namespace sched::plan {

/// Replaces a crontab by the plan that does the same, and keeps the crontab as its `original`.
/// An empty CRON_TZ goes back to `zone`.
void translate(Text& crontab, const CrontabOptions& options, const Zone& zone);

}  // namespace sched::plan
