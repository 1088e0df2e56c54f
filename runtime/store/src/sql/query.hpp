// What SQLite and PostgreSQL have in common: statements with parameters, and rows of integers and bytes.
#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "sched/runtime/history_rules.hpp"
#include "sched/runtime/row_rules.hpp"

namespace sched::store {

using runtime::Batch;
using runtime::Change;
using runtime::Definition;
using runtime::HistoryQuery;
using runtime::JobId;
using runtime::JobRow;
using runtime::Offer;
using runtime::Offered;
using runtime::Outcome;
using runtime::Progress;
using runtime::RunRecord;
using runtime::StoreError;
using runtime::Timing;
using runtime::Update;

/// For what will not mend by itself.
[[noreturn]] inline void refuse(const std::string& cause) { throw StoreError(StoreError::Kind::lasting, cause); }

/// A stored number as a number, an enum, a duration or a time. Throws StoreError for one that names no outcome or
/// cause.
template <class Value>
[[nodiscard]] Value from_number(std::int64_t number) {
  if constexpr (std::same_as<Value, Outcome> || std::same_as<Value, runtime::Cause>) {
    const int count = std::same_as<Value, Outcome> ? runtime::outcome_count : runtime::cause_count;
    if (number < 0 || number >= count) refuse("the state is damaged: a run has an unknown outcome or cause");
  }
  if constexpr (requires { typename Value::duration; }) {
    return Value(typename Value::duration(number));
  } else {
    return static_cast<Value>(number);
  }
}

/// A parameter. It does not own its bytes. Times are counts since 1970, in their own unit.
struct SqlValue {
  enum class Type : std::uint8_t { integer, text, bytes };

  template <class Number>
    requires std::is_integral_v<Number> || std::is_enum_v<Number>
  SqlValue(Number number) : integer(static_cast<std::int64_t>(number)) {}
  template <class Unit>
  SqlValue(std::chrono::sys_time<Unit> time) : integer(time.time_since_epoch().count()) {}
  template <class Count, class Unit>
  SqlValue(std::chrono::duration<Count, Unit> length) : integer(length.count()) {}
  template <class Number>
  SqlValue(const std::optional<Number>& number) : SqlValue(number.value_or(Number{})) {
    null = !number;
  }
  SqlValue(const std::string& text) : type(Type::text), bytes(text) {}
  SqlValue(Type kind, std::string_view content) : type(kind), bytes(content) {}

  Type type = Type::integer;
  bool null = false;
  std::int64_t integer = 0;
  std::string_view bytes;
};

using SqlValues = std::initializer_list<SqlValue>;

[[nodiscard]] inline SqlValue blob(std::string_view bytes) { return {SqlValue::Type::bytes, bytes}; }

/// Null if there are none.
[[nodiscard]] inline SqlValue blob_or_null(std::string_view bytes) {
  SqlValue value = blob(bytes);
  value.null = bytes.empty();
  return value;
}

/// `$1, $2, $3`
[[nodiscard]] inline std::string placeholders(std::size_t count) {
  std::string list = "$1";
  for (std::size_t number = 2; number <= count; ++number) list += ", $" + std::to_string(number);
  return list;
}

/// Sorts them, and leaves each once.
void sort_unique(auto& items) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

/// A row of a result, read once from left to right.
class Row {
 public:
  template <class Number = std::int64_t>
  std::optional<Number> maybe() {
    const std::optional<std::int64_t> number = integer_at(column_++);
    return number ? std::optional(from_number<Number>(*number)) : std::nullopt;
  }
  template <class Number = std::int64_t>
  Number get() {
    return maybe<Number>().value_or(Number{});
  }
  /// Empty for null. Valid as long as the row.
  std::string_view bytes() { return bytes_at(column_++); }
  std::string text() { return std::string(bytes()); }
  void skip(int columns) { column_ += columns; }

 protected:
  ~Row() = default;
  virtual std::optional<std::int64_t> integer_at(int column) = 0;
  virtual std::string_view bytes_at(int column) = 0;

 private:
  int column_ = 0;
};

using EachRow = std::function<void(Row&)>;
using AddRow = std::function<void(SqlValues)>;

/// Reads a row's first columns, which are numbers, into `numbers`.
template <class... Numbers>
[[nodiscard]] EachRow into(Numbers&... numbers) {
  return [&numbers...](Row& row) { ((numbers = row.get<Numbers>()), ...); };
}

/// A connection, for one thread at a time. Throws StoreError.
class Session {
 public:
  virtual ~Session() = default;

  /// One statement, whose parameters are $1, $2 and so on.
  virtual void run(std::string_view sql, SqlValues values = {}, const EachRow& each = {}) = 0;

  /// A statement about any number of rows, which `rows` adds. In it, `{rows}` lists them, and `{any}` compares with
  /// their first column: `WHERE id {any}`. The parameters `more` are numbered on from their columns.
  virtual void run_rows(std::string_view sql, const std::function<void(const AddRow&)>& rows, SqlValues more = {},
                        const EachRow& each = {}) = 0;
  void run_for(std::string_view sql, const auto& ids, SqlValues more = {}, const EachRow& each = {}) {
    const auto rows = [&](const AddRow& add) {
      for (const auto& id : ids) add({id});
    };
    run_rows(sql, rows, more, each);
  }
  /// Several statements, with no parameters.
  virtual void script(const std::string& sql) = 0;
  /// All that `read` selects is as of one moment.
  virtual void snapshot(const std::function<void()>& read) = 0;
  /// Until the transaction ends. False if another writer has the lock on sched_counts.
  [[nodiscard]] virtual bool try_lock_counts() { return true; }

  /// False once it has failed or been lost.
  [[nodiscard]] virtual bool usable() { return true; }

  /// The first column of the last row; 0 if there is none.
  std::int64_t number(std::string_view sql, SqlValues values = {}) {
    std::int64_t found = 0;
    run(sql, values, into(found));
    return found;
  }
  /// What `read` makes of each row.
  template <class Read>
  auto list(std::string_view sql, SqlValues values, const Read& read) {
    std::vector<std::invoke_result_t<Read, Row&>> items;
    run(sql, values, [&](Row& row) { items.push_back(std::invoke(read, row)); });
    return items;
  }
};

}  // namespace sched::store
