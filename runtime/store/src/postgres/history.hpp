// Writes sched_runs and sched_standings.
#pragma once

#include <span>

#include "postgres/connection.hpp"

namespace sched::store::postgres {

/// Statements over many rows are cut to this many, so that none takes long.
inline constexpr std::size_t rows_per_statement = 5000;

template <class Item, class Function>
void in_chunks(const std::vector<Item>& items, const Function& function) {
  for (std::size_t first = 0; first < items.size(); first += rows_per_statement) {
    function(std::span(items).subspan(first, std::min(rows_per_statement, items.size() - first)));
  }
}

struct Writing {
  JobId job{};
  const RunRecord* record = nullptr;
  std::optional<std::int64_t> lease;  ///< As in sched_runs.
  std::size_t place = 0;              ///< In the list; `write_history` sets it.
};

/// A later one replaces an earlier one of the same number. `node` is for the records that name none.
void write_history(Connection& connection, std::vector<Writing> writings, const std::string& node);

/// Ends the leases that have run out, and `own` if given: their rows are free and their runs interrupted.
/// It is a transaction of its own.
void end_leases(Connection& connection, std::int64_t own = 0);

}  // namespace sched::store::postgres
