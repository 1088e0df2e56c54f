// A column of many rows as one parameter, in PostgreSQL's binary form of an array.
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
[[nodiscard]] unsigned oid_of(Parameter::Type type);

/// A parameter that holds one column of many rows, for `unnest` and `ANY`.
class ArrayParameter {
 public:
  /// Integers, or else text and bytes.
  void add(const Parameter& value);
  operator Parameter() const { return {type_, bytes_}; }

  template <class Range>
  static ArrayParameter of(const Range& values) {
    ArrayParameter column;
    for (const auto& value : values) column.add(value);
    return column;
  }

 private:
  static constexpr std::size_t header_size = 20;
  Parameter::Type type_ = Parameter::Type::integer_array;
  std::uint32_t count_ = 0;
  std::string bytes_ = empty_array();

  static std::string empty_array();
};

}  // namespace sched::store::postgres
