// The POSIX `TZ` rule that closes a zone file and governs every year after its last transition (RFC 8536, 3.3).
#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <string_view>

#include "sched/ast/set.hpp"

namespace sched::evaluation {

/// `CEST`, and whether that is daylight saving time.
struct ClockName {
  ClockName(std::string_view text, bool is_daylight) : daylight(is_daylight) {
    text.copy(letters.data(), letters.size() - 1);
  }
  ClockName() : ClockName("UTC", false) {}

  std::array<char, 7> letters{};  ///< Ends with a NUL. RFC 8536 allows six.
  bool daylight;
  bool operator==(const ClockName&) const = default;
};

/// A moment of each year, on the clock that is in force until then.
struct YearlyChange {
  ast::Date date;  ///< With no year.
  std::chrono::seconds time = std::chrono::hours{2};
};

/// Offsets are east of Greenwich, unlike those in the text.
struct PosixRule {
  struct Daylight {
    std::chrono::seconds offset{};
    YearlyChange begins;
    YearlyChange ends;
    ClockName name;
  };
  std::chrono::seconds offset{};
  ClockName name;
  std::optional<Daylight> daylight;
};

/// Nothing unless the whole of `text` is a rule, such as `<-02>2<-01>,M3.5.0/-1,M10.5.0/0`. Takes any bytes.
[[nodiscard]] std::optional<PosixRule> parse_posix_rule(std::string_view text);

}  // namespace sched::evaluation
