// print, prin, wait, fail, plan, cancel and trigger.
#pragma once

#include "file_waits.hpp"
#include "sched/runtime/command.hpp"
#include "sched/runtime/registry.hpp"

namespace sched::functions {

void define_built_ins(runtime::Registry& registry, runtime::Clock& clock, FileWaits& files,
                      const runtime::Submit& submit);

}  // namespace sched::functions
