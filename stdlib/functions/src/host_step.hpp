// A host function as a step.
#pragma once

#include "sched/functions/host.hpp"
#include "services.hpp"

namespace sched::functions {

[[nodiscard]] runtime::Function make_host_step(HostFunction function, const Services& services, Pool& pool);

}  // namespace sched::functions
