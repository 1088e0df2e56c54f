// The parts of the store's contract that are the same wherever rows are kept.
#pragma once

#include <chrono>
#include <cstddef>
#include <set>
#include <span>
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

/// The row that an offer makes if its name has none.
[[nodiscard]] inline JobRow first_row(JobId id, const Offer& offer) {
  JobRow row{id, offer.definition, first_progress(offer.definition)};
  row.progress.paused = offer.paused;
  row.progress.paused_until = offer.paused_until;
  return row;
}

/// The epochs that the row's progress has not yet been carried through.
[[nodiscard]] inline std::span<const Epoch> open_epochs(const JobRow& row) {
  const Progress& progress = row.progress;
  if (row.epochs.empty()) return {};
  if (progress.hash == row.definition.timing->hash && row.epochs.back().until <= progress.last_due) return {};
  // An owner that never heard of an edit and its undoing has gone on past both.
  auto first = row.epochs.end();
  for (auto epoch = row.epochs.begin(); epoch != row.epochs.end(); ++epoch) {
    if (epoch->timing->hash != progress.hash) continue;
    if (first == row.epochs.end() || epoch[-1].until < progress.last_due) first = epoch;
  }
  return {first, row.epochs.end()};
}

/// Gives the row another timing, or brings it back from retirement, and keeps what it had as epochs.
inline void supersede(JobRow& row, Definition definition) {
  row.epochs.erase(row.epochs.begin(), row.epochs.end() - std::ssize(open_epochs(row)));
  const auto& timing = row.definition.timing;
  if (row.retired) row.epochs.push_back({timing, std::min(row.retired_at, definition.since)});
  row.epochs.push_back({timing, definition.since, row.retired});
  row.definition = std::move(definition);
  row.retired = false;
}

[[nodiscard]] inline bool is_live(const JobRow& row) { return !row.retired && !row.progress.finished; }

[[nodiscard]] inline bool refuses(const JobRow& row, const Offer& offer) {
  const PackedJob& added = offer.definition.added;
  return offer.mode == Offer::Mode::create &&
         (is_live(row) || (row.progress.finished && row.definition.added == added && added.unpack().schedule));
}

enum class Offered : std::uint8_t { refused, unchanged, edited, restarted };

/// Applies an offer to the row that already has its name, and notes a refusal or a displaced job in `update`.
[[nodiscard]] inline Offered take_offer(JobRow& row, const Offer& offer, Update& update) {
  const Definition& given = offer.definition;
  Definition& held = row.definition;
  if (refuses(row, offer)) {
    update.refused.push_back(given.name);
    return Offered::refused;
  }
  const bool displaces = held.added && !given.added;
  if (displaces && is_live(row)) update.displaced.push_back(given.name);
  const bool restart = offer.mode != Offer::Mode::keep || displaces;
  const bool anew = restart || row.retired || held.timing->hash != given.timing->hash;
  const bool same_text = held.added == given.added;
  if (!anew && same_text && held.name == given.name) return Offered::unchanged;
  if (row.retired && offer.paused) {
    row.progress.paused = true;
    row.progress.paused_until = offer.paused_until;
  }
  if (!restart) {
    if (anew) supersede(row, given);
    held = {given.name, given.timing, given.added, held.since};
    return Offered::edited;
  }
  held = given;
  row.retired = false;
  row.epochs.clear();
  row.progress = first_progress(given, row.progress.records);
  return Offered::restarted;
}

/// The rows that the only scheduler of a store owns.
class SoleOwnership {
 public:
  [[nodiscard]] bool owns(JobId id) const { return index(id) < owned_.size() && owned_[index(id)]; }

  /// True if the row is to be handed over.
  bool take(JobId id, Offered offered = Offered::unchanged) {
    if (owns(id)) return offered == Offered::restarted;
    if (index(id) >= owned_.size()) owned_.resize(index(id) + 1);
    released_.erase(id);
    owned_[index(id)] = true;
    return true;
  }

  void retire(JobId id) {
    if (owns(id)) owned_[index(id)] = false;
    released_.erase(id);
  }

  /// The end of a batch. Returns the rows that were released earlier and that its `renew` takes back.
  std::vector<JobId> settle(const Batch& batch) {
    std::vector<JobId> taken;
    if (batch.renew) taken.assign(released_.begin(), released_.end());
    for (const JobId id : taken) take(id);
    for (const JobId id : batch.released) {
      if (!owns(id)) continue;
      owned_[index(id)] = false;
      released_.insert(id);
    }
    return taken;
  }

 private:
  static std::size_t index(JobId id) { return static_cast<std::size_t>(id); }

  std::vector<bool> owned_;
  std::set<JobId> released_;
};

}  // namespace sched::runtime
