// A schedule in plain English: what it means, what may surprise, and why it does or does not fire at an instant.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sched/evaluator/timeline.hpp"

namespace sched {

/// `At 09:00, Monday to Friday`: capitalised, with no full stop. It names a zone only where a rule does.
[[nodiscard]] std::string describe(const Schedule& schedule);
/// The same, with real dates for those that count from the job's start: `on Thursday 7 January 2027`.
[[nodiscard]] std::string describe(const Timeline& timeline);

/// A cron expression with the same wall times, if there is one. A sixth field, for seconds, comes first.
[[nodiscard]] std::optional<std::string> cron_equivalent(const Timeline& timeline);

/// An iCalendar series with the same instants from the job's start on, if there is one: `DTSTART… RRULE:…`.
[[nodiscard]] std::optional<std::string> rrule_equivalent(const Timeline& timeline);

/// A value for systemd's `OnCalendar=` with the same instants, clock changes included, if there is one.
[[nodiscard]] std::optional<std::string> oncalendar_equivalent(const Timeline& timeline);

/// Something true of the coming runs that the meaning does not make obvious.
struct Note {
  enum class Kind : std::uint8_t { day, daylight_saving, skipped_months, uneven_step, named_set, picked, assumption };
  Kind kind = Kind::day;
  std::string text;  ///< Whole sentences.
};

/// `day`, `daylight-saving`, `skipped-months`, `uneven-step`, `named-set`, `picked` or `assumption`.
[[nodiscard]] std::string_view to_string(Note::Kind kind);

/// What the previewed times of `D after each run` or `D after startup` do: `assume runs of no length`.
[[nodiscard]] std::optional<std::string> preview_assumption(const Schedule& schedule);

struct Explanation {
  std::string meaning;
  std::string canonical;
  std::optional<std::string> cron;
  std::optional<std::string> rrule;
  std::optional<std::string> oncalendar;
  std::string zone;  ///< The first rule's.
  std::vector<Occurrence> next;
  bool never = false;  ///< Nothing is to come, not even at startup or on a trigger.
  std::vector<Note> notes;
  Diagnostics warnings;  ///< Those of `lint`, which say what a rule that never runs conflicts on.
};

/// Whether to look for `rrule` and `oncalendar`, which takes far longer than all the rest.
enum class Exports : std::uint8_t { included, left_out };

/// With the first `count` runs after `now`.
[[nodiscard]] Explanation explain(const Timeline& timeline, Instant now, std::size_t count = 5, const Usage& used = {},
                                  Exports exports = Exports::included);

/// One rule's verdict, in words.
struct Reason {
  std::uint32_t rule = 0;
  Verdict verdict;
  std::string text;  ///< `it does not run on Sundays`: no capital and no full stop.
};

/// `fires`, `forbidden`, `off-period` and so on.
[[nodiscard]] std::string_view to_string(Verdict::Kind kind);

struct Answer {
  bool fires = false;
  std::vector<Reason> reasons;  ///< The rules that fire or, if none does, every rule.
};

/// `used` is as for `Timeline::judge`.
[[nodiscard]] Answer why(const Timeline& timeline, Instant at, const std::optional<Usage>& used = {});

/// What to ask `why` about when the question is the whole day that begins at `midnight` in `zone`: its first run or,
/// with none, that day at the time of the next run.
[[nodiscard]] Instant instant_for_day(const Timeline& timeline, Instant midnight, const Zone& zone);

}  // namespace sched
