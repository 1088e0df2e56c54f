// A job that a host makes of a name, a phrase and a callable.
#pragma once

#include "sched/embed/scheduler.hpp"
#include "sched/plan/parts.hpp"

namespace sched::embed {

/// It owns the callable. Throws PlanError.
[[nodiscard]] Job callable_job(plan::PartsCompiler& compiler, const std::string& name, std::string_view phrase,
                               HostFunction callable, const AddOptions& options, Instant now);

}  // namespace sched::embed
