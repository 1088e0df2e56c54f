// Members that several of the page's requests and replies have.
#pragma once

#include <chrono>
#include <cstddef>
#include <span>

#include "request.hpp"
#include "sched/explain/explain.hpp"

namespace sched::control::page {

/// `day`, as 2027-03-14.
[[nodiscard]] std::chrono::year_month_day day_of(const Request& request);
/// The same, as the zone's clocks cut it: [begin, end).
struct RequestedDay {
  RequestedDay(const Request& request, const Zone& zone);

  Instant begin;
  Instant end;
};
/// `month`, as 2027-03.
[[nodiscard]] std::chrono::year_month month_of(const Request& request);

/// For a text that is only to be looked at.
[[nodiscard]] plan::Settings preview_settings(const SchedulerContext& context, Instant now);
/// `phrase`, on one line, so that a fault's column alone places it.
[[nodiscard]] Source phrase_of(const Request& request);
/// Checks a phrase with the sets and the zone of the scheduler's plan. It looks at nothing outside the text.
[[nodiscard]] plan::Plan load_phrase(const Source& phrase, const SchedulerContext& context, Instant now);

/// meaning, rules, cron, rrule, oncalendar, zone, next, notes.
[[nodiscard]] JsonLine explanation_json(const Explanation& explanation, const Schedule& schedule, const Zone& zone);

/// For `count` runs of a job, of which the first is at `due`: job, due, count.
[[nodiscard]] JsonLine runs_row(std::string_view job, const Zone& zone, Instant due, std::uint64_t count);

/// The page of `total` rows that `offset` asks for: the last one, if the rows have since become fewer.
struct Slice {
  static constexpr std::size_t limit = 50;
  Slice(const Request& request, std::size_t rows);

  /// This page's part of all the rows.
  [[nodiscard]] auto of(auto& all) const { return std::span{all}.subspan(begin, end - begin); }
  /// total, offset, limit.
  [[nodiscard]] JsonLine json() const {
    return JsonLine{}.number("total", total).number("offset", begin).number("limit", limit);
  }

  std::size_t total;
  std::size_t begin;
  std::size_t end;
};

}  // namespace sched::control::page
