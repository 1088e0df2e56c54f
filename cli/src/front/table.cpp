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
  return 2 * text.size() - fmt::formatted_size("{:<{}}", text, text.size());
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
  auto width = widths_.begin();
  for (const std::string_view text : row) {
    const std::size_t begin = texts_.size();
    const bool plain = is_plain(text);
    texts_ += plain ? text : std::string_view{printable(text)};
    const std::string_view shown = std::string_view{texts_}.substr(begin);
    cells_.push_back({shown.size(), plain ? shown.size() : columns_taken(shown)});
    *width = std::max(*width, cells_.back().width);
    ++width;
  }
}

void Table::show() const {
  if (cells_.empty()) return;
  std::string line;
  std::size_t gap = 0;
  const auto put = [&](std::size_t column, std::string_view text, std::size_t width, Style look) {
    if (widths_[column] != 0) {
      line.append(gap, ' ').append(look.empty() ? text : std::string_view{styled(look, text)});
      gap = std::max(widths_[column], headings_[column].size()) - width + 2;
    }
    if (column + 1 < headings_.size()) return;
    print(line += '\n');
    line.clear();
    gap = 0;
  };
  for (std::size_t column = 0; column < headings_.size(); ++column) {
    put(column, headings_[column], headings_[column].size(), style::bold);
  }
  std::string_view rest = texts_;
  for (std::size_t index = 0; const auto [bytes, width] : cells_) {
    const std::size_t column = index++ % headings_.size();
    const std::string_view text = bytes == 0 ? "-" : rest.substr(0, bytes);
    put(column, text, bytes == 0 ? 1 : width, style_of(headings_[column], text));
    rest.remove_prefix(bytes);
  }
}

}  // namespace sched::cli
