// Aligned columns for people.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace sched::cli {

class Table {
 public:
  struct Column {
    std::string_view heading;
    bool coloured = false;  ///< Its cells are states or outcomes.
  };

  explicit Table(std::vector<Column> columns);

  /// A cell for each column. An empty cell shows as `-`, and a column with nothing in it is left out.
  void add(std::initializer_list<std::string_view> row);
  [[nodiscard]] bool empty() const { return cells_.empty(); }
  /// To standard output.
  void show() const;

 private:
  struct Cell {
    std::size_t bytes;
    std::size_t width;  ///< On a terminal.
  };

  std::vector<Column> columns_;
  std::vector<std::size_t> widths_;  ///< Of the cells alone.
  std::vector<Cell> cells_;
  std::string texts_;  ///< Of all cells, one after another.
};

}  // namespace sched::cli
