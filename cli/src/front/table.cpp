#include "table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/output.hpp"

namespace sched::cli {
namespace {

bool is_plain(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

/// On a terminal. fmt knows the wide characters, and shows it in how it pads.
std::size_t columns_taken(std::string_view text) {
  return is_plain(text) ? text.size() : 2 * text.size() - fmt::formatted_size("{:<{}}", text, text.size());
}

Style style_of(std::string_view heading, std::string_view word) {
  if (heading != "STATE" && heading != "LAST" && heading != "OUTCOME") return {};
  if (word == "ok") return style::green;
  if (word == "running") return style::cyan;
  if (word == "failed" || word == "timed-out" || word == "interrupted") return style::red;
  if (word == "paused" || word == "skipped" || word == "missed" || word == "stopped" || word == "waiting")
    return style::yellow;
  return word == "finished" ? style::faint : Style{};
}

}  // namespace

void Table::add(std::initializer_list<std::string_view> row) {
  for (auto width = widths_.begin(); const std::string_view text : row) {
    const std::string shown = is_plain(text) ? std::string{text} : printable(text);
    cells_.append(shown) += '\0';
    *width = std::max(*width, columns_taken(shown));
    ++width;
  }
}

void Table::show() const {
  std::vector<std::string_view> row = headings_;
  if (!cells_.empty()) show_row(row, true);
  for (std::size_t at = 0; at < cells_.size();) {
    for (std::string_view& cell : row) {
      cell = cells_.c_str() + at;
      at += cell.size() + 1;
    }
    show_row(row, false);
  }
}

void Table::show_row(const std::vector<std::string_view>& row, bool is_heading) const {
  std::string line;
  for (std::size_t column = 0, gap = 0; column < row.size(); ++column) {
    if (widths_[column] == 0) continue;
    const std::string_view text = row[column].empty() ? "-" : row[column];
    line.append(gap, ' ').append(styled(is_heading ? style::bold : style_of(headings_[column], text), text));
    gap = std::max(widths_[column], headings_[column].size()) - columns_taken(text) + 2;
  }
  print(line += '\n');
}

}  // namespace sched::cli
