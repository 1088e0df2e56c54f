// Many rows as parameters, in PostgreSQL's binary form of an array.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sql/query.hpp"

namespace sched::store::postgres {

/// Statements over many rows are cut to this many, so that none takes long.
inline constexpr std::size_t rows_per_statement = 5000;

template <class Items, class Function>
void in_chunks(const Items& items, const Function& function) {
  for (std::size_t first = 0; first < items.size(); first += rows_per_statement) {
    function(std::span(items).subspan(first, std::min(rows_per_statement, items.size() - first)));
  }
}

/// The number by which the server knows a type.
[[nodiscard]] unsigned oid_of(Value::Type type);

/// A parameter that holds one column of many rows, for `unnest` and `ANY`.
class Column {
 public:
  /// Integers, or else text and bytes.
  void add(const Value& value);
  operator Value() const { return {type_, bytes_}; }

  template <class Range>
  static Column of(const Range& values) {
    Column column;
    for (const auto& value : values) column.add(value);
    return column;
  }

 private:
  static constexpr std::size_t header_size = 20;
  Value::Type type_ = Value::Type::integer_array;
  std::uint32_t count_ = 0;
  std::string bytes_ = empty_array();

  static std::string empty_array();
};

/// Rows, kept by column.
class Columns {
 public:
  void add(Values row);
  [[nodiscard]] bool empty() const { return columns_.empty(); }
  /// Whether it holds as much as one statement should take.
  [[nodiscard]] bool full() const { return rows_ >= rows_per_statement || bytes_ >= std::size_t{4} << 20; }
  [[nodiscard]] std::vector<Value> values() const { return {columns_.begin(), columns_.end()}; }

 private:
  std::vector<Column> columns_;
  std::size_t rows_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace sched::store::postgres
