// A self-scheduling script as a job.
#pragma once

#include <optional>

#include "sched/ast/statement.hpp"

namespace sched::plan {

/// The job that runs the file, is named after it and has a rule for each SET SCHEDULE line.
[[nodiscard]] std::optional<ast::Job> job_of_script(const Source& script, Diagnostics& diagnostics);

}  // namespace sched::plan
