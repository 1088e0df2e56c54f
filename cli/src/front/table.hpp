// Aligned columns for people.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sched::cli {

class Table {
 public:
  /// The cells under `STATE`, `LAST` and `OUTCOME` take the colour of their word.
  explicit Table(std::vector<std::string_view> headings) : headings_{std::move(headings)}, widths_(headings_.size()) {}

  /// A cell for each column. An empty cell shows as `-`, and a column with nothing in it is left out.
  void add(std::initializer_list<std::string_view> row);
  /// To standard output, unless it has no row.
  void show() const;

 private:
  void show_row(const std::vector<std::string_view>& row, bool is_heading) const;

  std::vector<std::string_view> headings_;
  std::vector<std::size_t> widths_;  ///< Of the cells alone.
  std::string cells_;                ///< Printable, row by row, with a NUL after each.
};

}  // namespace sched::cli
