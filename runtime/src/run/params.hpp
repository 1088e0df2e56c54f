// How params are laid over each other. A value that is not set throws std::runtime_error.
#pragma once

#include "sched/runtime/params.hpp"
#include "sched/runtime/runner.hpp"

namespace sched::runtime {

/// Adds it, or replaces the one of that name.
void set_param(Params& params, const std::string& name, Argument value, bool passed = false);

/// The job's `with`, under the request's params.
[[nodiscard]] Params job_params(const RunRequest& request, const ast::Params& with);

/// The caller's params, and each of the function's: from its argument, else the caller's of that name, else its
/// default.
[[nodiscard]] Params call_params(const ast::FunctionDefinition& function, const ast::Call& call, const Params& caller,
                                 const RunRequest& request);

}  // namespace sched::runtime
