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

/// What a spreadsheet shows in place of a value: `#N/A` and its like, or `#####` in too narrow a column.
[[nodiscard]] bool is_error_value(std::string_view cell);

/// The first `most` rows that hold something and are no `#` comment. An error value begins no comment, but with
/// `has_rules` a line of `#` signs alone is one. A cell in quotes may hold separators and line breaks; if its quote is
/// never closed, this throws CalendarFault.
[[nodiscard]] std::vector<TableRow> split_rows(std::string_view text, char separator, std::size_t most,
                                               bool has_rules = true);

}  // namespace sched::plan
