// The parts of the store's contract that are the same wherever rows are kept.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <map>
#include <set>
#include <span>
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

/// Applies an offer to the row that already has its name, and notes a refusal or a displaced job in `update`.
[[nodiscard]] inline Offered take_offer(JobRow& row, const Offer& offer, Update& update) {
  const Definition& given = offer.definition;
  Definition& held = row.definition;
  const bool live = !row.retired && !row.progress.finished;
  if (offer.mode == Offer::Mode::create && live) {
    update.refused.push_back(given.name);
    return Offered::refused;
  }
  const bool displaces = held.added && !given.added;
  if (displaces && live) update.displaced.push_back(given.name);
  const bool restart = offer.mode != Offer::Mode::keep || displaces;
  const bool anew = restart || row.retired || held.timing->hash != given.timing->hash;
  const bool same_text = held.added && given.added ? *held.added == *given.added : held.added == given.added;
  if (!anew && same_text && held.name == given.name) return Offered::unchanged;
  held = {given.name, given.timing, given.added, anew ? given.since : held.since};
  row.retired = false;
  if (!restart) return Offered::edited;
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

/// A job's summary as it is kept. It outlasts the records that it comes from.
struct Standing {
  /// Each is a record's number times 8 plus its outcome, or 0.
  std::uint64_t last = 0;
  std::uint64_t last_run = 0;
  std::optional<Timestamp> last_success;

  void note(const RunRecord& record) {
    const Outcome outcome = record.result.outcome;
    const std::uint64_t mark = (record.number * 8) + static_cast<std::uint64_t>(outcome);
    if (outcome == Outcome::running) return;
    if (record.number >= last / 8) last = mark;
    if (outcome == Outcome::skipped || outcome == Outcome::missed) return;
    if (record.number >= last_run / 8) last_run = mark;
    if (outcome == Outcome::ok) last_success = std::max(last_success, record.ended);
  }

  [[nodiscard]] JobSummary summary(std::string job, bool running) const {
    const auto outcome = [](std::uint64_t mark) {
      return mark == 0 ? std::nullopt : std::optional(static_cast<Outcome>(mark % 8));
    };
    return {std::move(job), outcome(last), outcome(last_run), last_success, running};
  }
};

/// Counts records by span and outcome. A stretch too long to count is one occurrence.
class Tallies {
 public:
  explicit Tallies(std::span<const Instant> bounds) : bounds_(bounds) {}

  void note(const RunRecord& record) {
    const auto end = std::ranges::upper_bound(bounds_, record.due);
    if (end == bounds_.begin() || end == bounds_.end()) return;
    counts_[{end - bounds_.begin() - 1, record.result.outcome}] += std::max<std::uint64_t>(record.count, 1);
  }

  [[nodiscard]] std::vector<Tally> list() const {
    std::vector<Tally> tallies;
    tallies.reserve(counts_.size());
    for (const auto& [key, count] : counts_) tallies.push_back({key.first, key.second, count});
    return tallies;
  }

 private:
  std::span<const Instant> bounds_;
  std::map<std::pair<std::size_t, Outcome>, std::uint64_t> counts_;
};

/// Leaves the newest `query.most` of the records, oldest first. Ties are broken as a database's index breaks them.
inline void keep_newest(std::vector<RunRecord>& records, const HistoryQuery& query) {
  std::ranges::sort(records, [&](const RunRecord& a, const RunRecord& b) {
    if (query.job) return a.number < b.number;
    return std::tuple(a.due, a.number % kept_runs, a.job_id) < std::tuple(b.due, b.number % kept_runs, b.job_id);
  });
  if (records.size() > query.most) {
    records.erase(records.begin(), records.end() - static_cast<std::ptrdiff_t>(query.most));
  }
}

}  // namespace sched::runtime
