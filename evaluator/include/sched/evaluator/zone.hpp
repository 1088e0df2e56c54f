// Time zones: right at every date to the year 9999, with fat or slim zone files.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sched/ast/time.hpp"

namespace sched {

namespace evaluation {
class ZoneTable;
}

/// An immutable zone; cheap to copy and safe to share among threads.
class Zone {
 public:
  /// A stretch of time with one offset from UTC; `end` is the first instant of the next.
  struct Interval {
    Instant begin;
    Instant end;
    std::chrono::seconds offset{};
  };

  /// What a wall time is in this zone. In a gap both instants are the first one after it.
  struct Resolution {
    enum class Kind { unique, gap, fold };
    Kind kind = Kind::unique;
    Instant first;
    Instant second;
  };

  /// UTC.
  Zone() = default;

  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] Interval interval_at(Instant at) const;
  [[nodiscard]] WallTime wall_time(Instant at) const;
  [[nodiscard]] Resolution resolve(WallTime wall) const;
  /// `2027-03-14T03:00:00-04:00`
  [[nodiscard]] std::string iso(Instant at) const;

  /// For the evaluator's own use.
  [[nodiscard]] const evaluation::ZoneTable& table() const;

 private:
  friend class ZoneDatabase;
  explicit Zone(std::shared_ptr<const evaluation::ZoneTable> table) : table_(std::move(table)) {}

  std::shared_ptr<const evaluation::ZoneTable> table_;  ///< Null for UTC.
};

/// The system's zone files. Each zone is read once, when first asked for; a new database reads the files anew.
/// Safe to share among threads.
class ZoneDatabase {
 public:
  ZoneDatabase();
  ~ZoneDatabase();

  /// An IANA name in any letter case. Never falls back to another zone.
  [[nodiscard]] std::optional<Zone> find(std::string_view name) const;
  /// The zone of `TZ`, else the system's. Throws std::runtime_error, with the cause, if that names no zone.
  [[nodiscard]] Zone local() const;
  /// The hint for a name that `find` refused.
  [[nodiscard]] std::string suggest(std::string_view name) const;

  /// The files read so far: those to watch for an upgrade.
  [[nodiscard]] std::vector<std::string> files() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sched
