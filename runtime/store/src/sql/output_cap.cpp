#include "sql/output_cap.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <vector>

#include "sql/history.hpp"

namespace sched::store {
namespace {

constexpr std::size_t sweep_page_rows = 10'000;

struct SweptTable {
  std::string_view name;
  std::string_view key;  ///< With the record's number, an index has it.
  std::string_view order;
};
constexpr std::array swept_tables{SweptTable{ring_table, "id", "id"},
                                  SweptTable{older_table, "id % 1000000000000", "id % 1000000000000, number"}};

/// To its first nine bits, so that there are only some thousands of them.
std::int64_t rough_age(Timestamp now, Timestamp started) {
  const auto age = static_cast<std::uint64_t>(std::max<std::int64_t>((now - started).count(), 0));
  const int dropped = std::max(static_cast<int>(std::bit_width(age)) - 9, 0);
  return static_cast<std::int64_t>(age >> dropped << dropped);
}

}  // namespace

void OutputCap::assume_at_most(std::uint64_t bytes) {
  if (bytes >= cap_) return start_over();
  room_ = cap_ - bytes;
}

void OutputCap::note_written(const Batch& batch) {
  for (const RunRecord& record : batch.records) {
    if (record.result.outcome != Outcome::running) written_ += record.result.output.size();
  }
}

void OutputCap::start_over() {
  sweep_.reset();
  room_ = 0;
  written_ = 1;
}

void OutputCap::attempt(const std::function<void()>& work) try {
  work();
  failing_ = false;
} catch (const StoreError& error) {
  start_over();
  if (!std::exchange(failing_, true)) warn_(std::string("old output cannot be dropped: ") + error.what());
}

void OutputCap::step(Session& session, std::uint64_t writers) {
  if (!sweep_) {
    sweep_ = Sweep{std::chrono::floor<Timestamp::duration>(std::chrono::system_clock::now())};
    written_ = 0;
  }
  Sweep& sweep = *sweep_;
  bool done = false;
  for (std::size_t rows = 0; !done && rows < sweep_page_rows;) {
    rows += sweep_page(session, sweep);
    if (sweep.position.table == swept_tables.size()) done = sweep.last || !choose(sweep);
  }
  if (!done) return;
  room_ = (cap_ - std::min(sweep.total, runtime::trimmed_output(cap_))) / std::max<std::uint64_t>(writers, 1);
  sweep_.reset();
}

bool OutputCap::choose(Sweep& sweep) const {
  const std::uint64_t wanted = runtime::trimmed_output(cap_);
  if (sweep.total <= wanted) return false;
  std::uint64_t excess = sweep.total - wanted;
  for (const auto& [order, bytes] : sweep.bytes) {
    sweep.last = order;
    sweep.last_bytes = std::min(excess, bytes);
    excess -= sweep.last_bytes;
    if (excess == 0) break;
  }
  sweep.position = {};
  return sweep.last.has_value();
}

std::size_t OutputCap::sweep_page(Session& session, Sweep& sweep) const {
  SweepPoint& position = sweep.position;
  const SweptTable& table = swept_tables.at(position.table);
  std::size_t rows = 0;
  std::vector<SweepPoint> chosen;
  const EachRow look = [&](Row& row) {
    ++rows;
    position.key = row.get();
    position.number = row.get();
    const auto outcome = row.get<Outcome>();
    const Order order{runtime::output_rank(outcome), -rough_age(sweep.began, row.get<Timestamp>())};
    const auto bytes = row.get<std::uint64_t>();
    if (!sweep.last) sweep.total += bytes;
    if (bytes == 0 || outcome == Outcome::running) return;
    if (!sweep.last) {
      sweep.bytes[order] += bytes;
    } else if (order < *sweep.last || (order == *sweep.last && sweep.last_bytes > 0)) {
      if (order == *sweep.last) sweep.last_bytes -= std::min(sweep.last_bytes, bytes);
      chosen.push_back(position);
    }
  };
  session.run(fmt::format("SELECT {0}, number, outcome, started, length(output) FROM {1} "
                          "WHERE {0} >= $1 AND ({0} > $1 OR number > $2) ORDER BY {2} LIMIT $3",
                          table.key, table.name, table.order),
              {position.key, position.number, sweep_page_rows}, look);
  const std::string wanted =
      shared_ ? fmt::format(
                    "({0}, number) IN (SELECT place, record FROM ({{rows}}) AS given (place, record) JOIN {1} AS r "
                    "ON {0} = place AND number = record FOR UPDATE OF r SKIP LOCKED)",
                    table.key, table.name)
              : fmt::format("{} = $1 AND number = $2", table.key);
  session.run_rows(fmt::format("UPDATE {} SET output = '' WHERE {}", table.name, wanted), [&](const AddRow& add) {
    for (const SweepPoint& each : chosen) add({each.key, each.number});
  });
  if (rows < sweep_page_rows) position = {position.table + 1};
  return rows;
}

}  // namespace sched::store
