// What a job's `on-failure` has been told and still has to be. It is stored with the job's progress.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sched/runtime/record.hpp"

namespace sched::runtime {

/// Stored by number: add at the end.
enum class AlertKind : std::uint8_t {
  report,    ///< Every step runs.
  repeat,    ///< Within an hour of a report: `notify` and `mail` are passed over.
  recovery,  ///< The first success after a report: only those two run.
};

/// How far an alert has got, over all its attempts.
struct Delivery {
  std::vector<std::uint64_t> done;  ///< A hash of each step that has succeeded, and so does not run again.
  bool retryable = true;
  bool request_failed = false;  ///< In the attempt at hand, and outside any `try`. It is not stored.
  bool operator==(const Delivery&) const = default;
};

/// A call of `on-failure` that has not succeeded yet.
struct Alert {
  std::uint64_t id = 0;
  AlertKind kind = AlertKind::report;
  RunRecord record;    ///< As history has it. That of an overdue run is `running`.
  std::string detail;  ///< The run's own.
  std::uint32_t rule = 0;
  bool recorded = true;  ///< False for skips that have no record yet.
  /// It has a message to deliver: a `notify` or a `mail` that is not passed over, or a request that has failed.
  bool notifies = false;
  std::uint64_t unreported = 0;  ///< The failures between the last report and this.
  Instant raised;
  std::uint32_t attempts = 0;  ///< That have failed.
  std::string failure;         ///< Of the latest.
  Delivery delivery;
  bool operator==(const Alert&) const = default;
};

struct AlertState {
  std::vector<Alert> owed;          ///< Oldest first.
  std::optional<Instant> reported;  ///< When `notify` or `mail` last told of trouble that has not ended.
  bool only_overdue = false;        ///< That was an overdue run, and none has failed yet.
  std::uint64_t unreported = 0;
  std::vector<std::uint64_t> overdue;  ///< The runs that are.
  std::string lost;                    ///< Why an alert was given up. A success, of a run or an alert, clears it.

  /// Why an alert is failing, or empty.
  [[nodiscard]] std::string failure() const {
    const auto failing = std::ranges::find_if(owed, [](const Alert& alert) { return alert.attempts > 0; });
    if (failing != owed.end()) return failing->failure + " (it is tried again)";
    return lost.empty() ? "" : lost + " (given up)";
  }
  /// Whether a message is on its way, for which a scheduler stays up.
  [[nodiscard]] bool owes_message() const { return std::ranges::any_of(owed, &Alert::notifies); }
  bool operator==(const AlertState&) const = default;
};

/// What `status` shows of a job's alerts.
struct AlertStatus {
  std::string job;
  std::string failure;
  std::vector<std::uint64_t> overdue;
};

}  // namespace sched::runtime
