// Reading the files of `env-file` and `env NAME %file`.
#pragma once

#include "sched/job/variables.hpp"

namespace sched {

/// Its variables, in the order of its lines, so a name may come twice. Throws std::runtime_error with the file, the
/// line and the cause, and nothing of what the file holds.
[[nodiscard]] Variables::Entries read_env_file(const EnvFile& file);

}  // namespace sched
