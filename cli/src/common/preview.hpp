// Where each job of a preview stands: fresh, or as the plan's state has it.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "common/inputs.hpp"

namespace sched::cli {

struct Standing {
  Instant start;
  Usage used;
  std::optional<Instant> handled;  ///< The last occurrence that the scheduler dealt with.
  bool paused = false;

  /// Coming occurrences are those of `job.timeline(start).after(resumes_after(now), used)`.
  [[nodiscard]] Instant resumes_after(Instant now) const { return handled && *handled > now ? *handled : now; }
};

/// One for each of the subject's jobs, in order. A job starts at `settings.now` unless its plan has a state that
/// knows it and `--now` is absent.
[[nodiscard]] std::vector<Standing> standings(const Subject& subject, const Arguments& arguments,
                                              const plan::Settings& settings);

}  // namespace sched::cli
