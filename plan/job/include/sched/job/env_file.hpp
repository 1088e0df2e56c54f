// Reading the files of `env-file` and `env NAME %file`.
#pragma once

#include "sched/job/variables.hpp"

namespace sched {

/// Its variables, in the order of its lines, so a name may come twice. Throws std::runtime_error with the file, the
/// line and the cause, and nothing of what the file holds. It is read with the rights of `account`, unless that is
/// null.
[[nodiscard]] Variables::Entries read_env_file(const EnvFile& file, const Account* account);

}  // namespace sched
