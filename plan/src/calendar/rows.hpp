// Delimited text, as spreadsheets save it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace sched::plan {

struct TableRow {
  std::size_t line = 0;
  std::vector<std::string> cells;  ///< Trimmed, and with no empty ones at the end.
};

/// The first `most` rows that hold something and are no `#` comment. A cell in quotes may hold separators and line
/// breaks; if its quote is never closed, this throws CalendarFault.
[[nodiscard]] std::vector<TableRow> split_rows(std::string_view text, char separator, std::size_t most);

}  // namespace sched::plan
