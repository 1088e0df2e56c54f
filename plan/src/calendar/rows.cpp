#include "calendar/rows.hpp"

#include <utility>

#include "calendar/events.hpp"

namespace sched::plan {
namespace {

/// Excel's, so that a line of separators alone cannot take many times the file's size.
constexpr std::size_t most_columns = 16'384;

class RowSplitter {
 public:
  RowSplitter(std::string_view text, char separator) : rest_{text}, separator_{separator} {}

  [[nodiscard]] bool done() const { return rest_.empty(); }

  TableRow take_row() {
    TableRow row{line_};
    // A header may begin with `#`, for a column of row numbers.
    const bool comment = rest_.starts_with('#') && !rest_.substr(1).starts_with(separator_);
    while (comment && !done() && !at_line_end()) take();
    for (std::size_t column = 0; !comment; ++column) {
      if (std::string cell = take_cell(); !cell.empty()) {
        if (column >= most_columns) throw CalendarFault{row.line, past_limit(most_columns, "columns").cause};
        row.cells.resize(column);
        row.cells.push_back(std::move(cell));
      }
      if (!rest_.starts_with(separator_)) break;
      take();
    }
    if (rest_.starts_with("\r\n")) take();
    if (!done()) take();
    return row;
  }

 private:
  [[nodiscard]] bool at_line_end() const { return rest_[0] == '\n' || rest_[0] == '\r'; }

  char take() {
    const char c = rest_[0];
    rest_.remove_prefix(1);
    if (c == '\n' || (c == '\r' && !rest_.starts_with('\n'))) ++line_;
    return c;
  }

  std::string take_cell() {
    std::string cell;
    while (rest_.starts_with(' ')) take();
    if (rest_.starts_with('"')) {
      const std::size_t opened = line_;
      for (take(); !rest_.starts_with('"') || rest_.starts_with("\"\""); cell += take()) {
        if (done()) throw CalendarFault{opened, "this quote is never closed"};
        if (rest_.starts_with('"')) take();
      }
      take();
      // Else a stray quote would take the rows up to the next one for a part of its cell.
      if (line_ != opened && !done() && !at_line_end() && rest_[0] != separator_ && rest_[0] != ' ')
        throw CalendarFault{opened, "this quote is never closed"};
    }
    while (!done() && !at_line_end() && rest_[0] != separator_) cell += take();
    constexpr const char* blanks = " \t\r\n\x1A";  // 0x1A is DOS's end-of-file mark.
    cell.erase(cell.find_last_not_of(blanks) + 1);
    cell.erase(0, cell.find_first_not_of(blanks));
    return cell;
  }

  std::string_view rest_;
  char separator_;
  std::size_t line_ = 1;
};

}  // namespace

std::vector<TableRow> split_rows(std::string_view text, char separator, std::size_t most) {
  std::vector<TableRow> rows;
  for (RowSplitter splitter{text, separator}; !splitter.done() && rows.size() < most;) {
    if (TableRow row = splitter.take_row(); !row.cells.empty()) rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace sched::plan
