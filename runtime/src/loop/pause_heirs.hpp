// An unnamed job is named after its words, so an edit makes it a new job. That one must not run if the old was paused.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sched/runtime/store.hpp"
#include "sched/text/names.hpp"

namespace sched::runtime {

/// Whether a name has the form of those that unnamed jobs get.
[[nodiscard]] bool is_made_up(std::string_view name);
[[nodiscard]] std::uint64_t action_hash(const Task& task);

struct InheritedPause {
  std::string from;  ///< The job's name.
  std::optional<Instant> until;
};

/// The new jobs of `plan` that take the place of a paused unnamed job, each with that job's pause. An heir has the same
/// action, else the same schedule, else it is the one job that came while one went. `rows` lists the jobs as they are
/// now, or only the paused ones.
[[nodiscard]] NameMap<InheritedPause> find_pause_heirs(const Jobs& plan,
                                                       const std::function<std::vector<JobRow>(bool paused)>& rows);

}  // namespace sched::runtime
