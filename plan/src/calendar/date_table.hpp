// `.csv` and `.txt` files to events.
#pragma once

#include <string_view>

#include "calendar/events.hpp"

namespace sched::plan {

/// A date or a range a row, among titles, a header and other columns. Throws CalendarFault for whatever is in doubt.
[[nodiscard]] Events read_date_table(std::string_view text, bool is_txt, EventFilter filter);

}  // namespace sched::plan
