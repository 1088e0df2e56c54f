// A backfill: past occurrences of a job that run on request, beside its regular runs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sched/ast/time.hpp"

namespace sched::runtime {

/// The most occurrences of one request, with those of the jobs downstream.
inline constexpr std::uint64_t longest_backfill = 1'000'000;
inline constexpr std::uint32_t most_parallel = 1000;

struct BackfillRequest {
  Instant from;  ///< Both ends count.
  Instant until;
  std::uint32_t parallel = 1;
  bool all = false;      ///< Also the occurrences that are `ok` already.
  bool alone = false;    ///< Not the jobs downstream.
  bool dry_run = false;  ///< Only say what would run.
  bool operator==(const BackfillRequest&) const = default;
};

/// Both ends count.
struct DueSpan {
  Instant first;
  Instant last;
  bool operator==(const DueSpan&) const = default;
};

/// One job's part of a request, as its progress holds it.
struct Backfill {
  std::uint64_t id = 0;  ///< About when it was asked for, in milliseconds. The same in every job of the request.
  std::string origin;    ///< The job that the request named.
  Instant from;
  Instant until;
  Instant start;  ///< What the rule counts from: the start of the job, or of the one whose due times it has.
  std::uint32_t parallel = 1;
  std::vector<DueSpan> owed;  ///< Every occurrence in these is still to be claimed. In order.
  Instant reached;            ///< The last due time that was claimed.
  std::uint64_t total = 0;    ///< To run, as of the request.
  std::uint64_t left_out = 0;
  std::uint64_t running = 0;
  std::uint64_t ok = 0;
  std::uint64_t failed = 0;
  std::uint64_t skipped = 0;  ///< For want of an upstream, or stopped.
  bool stopped = false;
  bool carries_on = false;  ///< The request has other jobs.

  [[nodiscard]] bool going() const { return !owed.empty() || running > 0; }
  [[nodiscard]] bool succeeded() const { return !going() && !stopped && failed + skipped == 0; }
  [[nodiscard]] std::uint64_t claimed() const { return running + ok + failed + skipped; }
  [[nodiscard]] bool owes(Instant due) const {
    const auto span = std::ranges::lower_bound(owed, due, {}, &DueSpan::last);
    return span != owed.end() && span->first <= due;
  }
  void stop() {
    stopped = stopped || going();
    owed.clear();
  }
  bool operator==(const Backfill&) const = default;
};

struct JobBackfill {
  std::string job;
  Backfill backfill;
};

/// Whether one of a job's backfills has yet to claim that occurrence.
[[nodiscard]] inline bool owes(std::span<const Backfill> backfills, Instant due) {
  return std::ranges::any_of(backfills, [due](const Backfill& each) { return each.owes(due); });
}

/// None of them has an earlier occurrence to claim. A job's backfills go together, oldest first.
[[nodiscard]] inline std::optional<Instant> first_owed(std::span<const Backfill> backfills) {
  std::optional<Instant> first;
  for (const Backfill& each : backfills) {
    if (!each.owed.empty()) first = std::min(first.value_or(Instant::max()), each.owed.front().first);
  }
  return first;
}

}  // namespace sched::runtime
