// The parts of the store's contract that are the same wherever rows are kept.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <tuple>
#include <vector>

#include "sched/runtime/store.hpp"

namespace sched::runtime {

/// Retired rows are dropped with their history: added jobs beyond the latest so many, a plan's jobs after so long.
inline constexpr std::size_t kept_retired_added = 10'000;
inline constexpr std::chrono::days kept_retired_planned{400};

/// The progress of a job that has just been defined.
[[nodiscard]] inline Progress first_progress(const Definition& definition, std::uint64_t records = 0) {
  return {.hash = definition.timing->hash, .start = definition.since, .last_due = definition.since, .records = records};
}

enum class Offered : std::uint8_t { refused, unchanged, edited, restarted };

/// Applies an offer to the row that already has its name.
[[nodiscard]] inline Offered take_offer(JobRow& row, const Offer& offer) {
  const Definition& given = offer.definition;
  Definition& held = row.definition;
  if (offer.mode == Offer::Mode::create && !row.retired && !row.progress.finished) return Offered::refused;
  const bool restart = offer.mode != Offer::Mode::keep;
  const bool anew = restart || row.retired || held.timing->hash != given.timing->hash;
  const bool same_text = held.added && given.added ? *held.added == *given.added : held.added == given.added;
  if (!anew && same_text && held.name == given.name) return Offered::unchanged;
  held = {given.name, given.timing, given.added, anew ? given.since : held.since};
  row.retired = false;
  if (!restart) return Offered::edited;
  row.progress = first_progress(given, row.progress.records);
  return Offered::restarted;
}

/// Leaves the newest `query.most` of the records, oldest first.
inline void keep_newest(std::vector<RunRecord>& records, const HistoryQuery& query) {
  std::ranges::sort(records, [&](const RunRecord& a, const RunRecord& b) {
    return query.job ? a.number < b.number : std::tie(a.due, a.job_id, a.number) < std::tie(b.due, b.job_id, b.number);
  });
  if (records.size() > query.most) {
    records.erase(records.begin(), records.end() - static_cast<std::ptrdiff_t>(query.most));
  }
}

}  // namespace sched::runtime
