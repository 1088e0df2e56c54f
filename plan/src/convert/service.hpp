// A systemd service as a job's action, and the lines that stand above the job.
#pragma once

#include <vector>

#include "convert/unit_reader.hpp"

namespace sched::plan {

struct ConvertedService {
  std::vector<ast::Statement> statements;
  ast::Action action;
};

/// Throws JobLeftOut.
[[nodiscard]] ConvertedService convert_service(UnitReader& service);

}  // namespace sched::plan
