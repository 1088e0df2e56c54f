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
  if (is_plain(text)) return text.size();
  return 2 * text.size() - fmt::formatted_size("{:<{}}", text, text.size());
}

Style style_of(std::string_view word) {
  if (word == "ok") return style::green;
  if (word == "running") return style::cyan;
  if (word == "failed" || word == "timed-out" || word == "interrupted") return style::red;
  if (word == "paused" || word == "skipped" || word == "missed") return style::yellow;
  return word == "finished" ? style::faint : Style{};
}

}  // namespace

Table::Table(std::vector<Column> columns) : columns_{std::move(columns)}, widths_(columns_.size()) {}

void Table::add(std::initializer_list<std::string_view> row) {
  auto width = widths_.begin();
  for (const std::string_view cell : row) {
    cells_.push_back(is_plain(cell) ? std::string{cell} : printable(cell));
    *width = std::max(*width, columns_taken(cells_.back()));
    ++width;
  }
}

void Table::show() const {
  std::string line;
  const auto show_row = [&](const auto& cell_of, bool is_heading) {
    line.clear();
    std::size_t gap = 0;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (widths_[column] == 0) continue;
      const std::string_view text = cell_of(column).empty() ? "-" : cell_of(column);
      const Style look = is_heading ? style::bold : columns_[column].coloured ? style_of(text) : Style{};
      line.append(gap, ' ').append(styled(look, text));
      gap = std::max(widths_[column], columns_[column].heading.size()) - columns_taken(text) + 2;
    }
    print(line += '\n');
  };
  if (!empty()) show_row([this](std::size_t column) { return columns_[column].heading; }, true);
  for (std::size_t first = 0; first < cells_.size(); first += columns_.size()) {
    show_row([&](std::size_t column) { return std::string_view{cells_[first + column]}; }, false);
  }
}

}  // namespace sched::cli
