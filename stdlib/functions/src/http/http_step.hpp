// HTTP requests as steps.
#pragma once

#include "http/transfers.hpp"

namespace sched::functions {

[[nodiscard]] runtime::Function make_http_step(runtime::Clock& clock, Transfers& transfers);

}  // namespace sched::functions
