// Where sched runs a crontab's line otherwise than Debian's cron did.
#pragma once

#include <string_view>

#include "sched/grammar/crontab.hpp"

namespace sched::plan {

/// Appends a warning for each such part of `job`, a line of `crontab`.
void compare_with_debian(std::string_view crontab, const grammar::CrontabJob& job, Diagnostics& diagnostics);

}  // namespace sched::plan
