// An anacrontab as a part of a plan.
#pragma once

#include "convert/section.hpp"

namespace sched::plan {

[[nodiscard]] Section convert_anacrontab(const Source& source);

}  // namespace sched::plan
