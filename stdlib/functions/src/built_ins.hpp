// print, prin, wait, fail, plan, cancel and trigger.
#pragma once

#include "sched/runtime/command.hpp"
#include "sched/runtime/registry.hpp"

namespace sched::functions {

void define_built_ins(runtime::Registry& registry, runtime::Clock& clock, const runtime::Submit& submit);

}  // namespace sched::functions
