// How values and params are looked up. All of these throw std::runtime_error for one that is not set.
#pragma once

#include "sched/runtime/params.hpp"
#include "sched/runtime/runner.hpp"

namespace sched::runtime {

/// The job's `with`, under the request's params.
[[nodiscard]] Params job_params(const RunRequest& request, const ast::Params& with);

/// The caller's params, and each of the function's: from its argument, else the caller's of that name, else its
/// default.
[[nodiscard]] Params call_params(const ast::FunctionDefinition& function, const ast::Call& call, const Params& caller,
                                 const RunRequest& request);

}  // namespace sched::runtime
