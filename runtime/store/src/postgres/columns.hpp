// Many rows as parameters, in PostgreSQL's binary form of an array.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sql/query.hpp"

namespace sched::store::postgres {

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
  [[nodiscard]] std::vector<Value> values() const { return {columns_.begin(), columns_.end()}; }

 private:
  std::vector<Column> columns_;
};

}  // namespace sched::store::postgres
