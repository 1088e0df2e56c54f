// Where each job of a preview stands: fresh, or as the plan's state has it.
#pragma once

#include <vector>

#include "sched/preview/timetable.hpp"
#include "subject.hpp"

namespace sched::cli {

/// One for each of the subject's jobs, in order. A job starts at `settings.now` unless its plan has a state that
/// knows it and `--now` is absent.
[[nodiscard]] std::vector<JobProgress> standings(const Subject& subject, const Arguments& arguments,
                                                 const plan::Settings& settings);

/// Says what the times of the jobs that count from a run or from the startup take for granted.
void tell_assumptions(const Subject& subject, const Arguments& arguments);

}  // namespace sched::cli
