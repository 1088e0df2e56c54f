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

// Only a program that uses date/tz needs <date/tz.h>, which is slow to compile.
namespace date {
enum class choose;
struct local_info;
struct local_t;
struct sys_info;
class time_zone;
}  // namespace date

namespace sched {

namespace evaluation {
class ZoneTable;
}

/// An immutable zone; cheap to copy and safe to share among threads. It is also a custom zone for date/tz:
/// `date::zoned_time{zone, instant}`.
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
  /// The zone of that name, read anew from the system's files, since date/tz knows no change of clocks past a file's
  /// last transition. Throws std::runtime_error if they lack it.
  Zone(const date::time_zone* zone);  // NOLINT(google-explicit-constructor): stands wherever a Zone does.

  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] Interval interval_at(Instant at) const;
  [[nodiscard]] WallTime wall_time(Instant at) const;
  [[nodiscard]] Resolution resolve(WallTime wall) const;
  /// `2027-03-14T03:00:00-04:00`
  [[nodiscard]] std::string iso(Instant at) const;

  // What date/tz asks of a zone. `to_sys` with no choice throws its exceptions for a skipped or repeated time.
  const Zone* operator->() const { return this; }
  template <class Clock, class Unit>
  [[nodiscard]] auto get_info(std::chrono::time_point<Clock, Unit> time) const {
    return info(std::chrono::floor<std::chrono::seconds>(time));
  }
  template <class Unit>
  [[nodiscard]] auto to_local(std::chrono::sys_time<Unit> at) const {
    return DateTime<std::chrono::seconds>{get_info(at).offset} + at.time_since_epoch();
  }
  template <class Unit>
  [[nodiscard]] auto to_sys(std::chrono::time_point<date::local_t, Unit> wall,
                            std::optional<date::choose> choice = {}) const {
    const auto second = std::chrono::floor<std::chrono::seconds>(wall);
    const auto [at, skipped] = choose_instant(second, choice);
    return at + (skipped ? 0 : 1) * (wall - second);
  }

  /// For the evaluator's own use.
  [[nodiscard]] const evaluation::ZoneTable& table() const;

 private:
  friend class ZoneDatabase;
  template <class Unit>
  using DateTime = std::chrono::time_point<date::local_t, Unit>;

  [[nodiscard]] date::sys_info info(std::chrono::sys_seconds at) const;
  [[nodiscard]] date::local_info info(DateTime<std::chrono::seconds> wall) const;
  [[nodiscard]] std::pair<std::chrono::sys_seconds, bool> choose_instant(DateTime<std::chrono::seconds> wall,
                                                                         std::optional<date::choose> choice) const;

  explicit Zone(std::shared_ptr<const evaluation::ZoneTable> table) : table_(std::move(table)) {}

  std::shared_ptr<const evaluation::ZoneTable> table_;  ///< Null for UTC.
};

/// The system's zone files. Each zone is read once, when first asked for; a new database reads the files anew.
/// Safe to share among threads.
class ZoneDatabase {
 public:
  ZoneDatabase();
  ~ZoneDatabase();

  /// An IANA name in any letter case, or a fixed offset as in `UTC+05:30`. Never falls back to another zone.
  [[nodiscard]] std::optional<Zone> find(std::string_view name) const;
  /// The zone that is named after a city, such as `New York`.
  [[nodiscard]] std::optional<Zone> find_city(std::string_view city) const;
  /// The zone of `TZ`, else the system's. Throws std::runtime_error, with the cause, if that names no zone.
  [[nodiscard]] Zone local() const;
  /// The hint for a name that `find` refused.
  [[nodiscard]] std::string suggest(std::string_view name) const;

  /// The files read so far: those to watch for an upgrade.
  [[nodiscard]] std::vector<std::string> files() const;
  [[nodiscard]] std::size_t file_count() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sched
