// The words of a schedule that count from its job's start, such as `tomorrow` and `until friday`.
#pragma once

#include <optional>
#include <string>

#include "sched/evaluator/schedule.hpp"

namespace sched {

struct NewWords {
  std::string first;           ///< In its canonical spelling.
  bool may_move_start = true;  ///< They are surely meant from the edit, and nothing else counts from the start.
};

/// The words that an edit `at` brings, if they would mean another time had the job started then.
[[nodiscard]] std::optional<NewWords> new_relative_words(const Schedule& before, const Schedule& after, Instant start,
                                                         Instant at);

}  // namespace sched
