// A host function as a step.
#pragma once

#include "sched/functions/host.hpp"
#include "services.hpp"

namespace sched::functions {

[[nodiscard]] std::unique_ptr<runtime::Work> start_host_step(runtime::Step& step, SharedHostFunction function,
                                                             const Services& services, runtime::ThreadPool& pool);

}  // namespace sched::functions
