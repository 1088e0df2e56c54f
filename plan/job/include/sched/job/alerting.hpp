// What a plan's checks and its runs must agree on about hooks, `notify` and `mail`.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "sched/job/job.hpp"

namespace sched {

/// What `on-failure` and `on-success` can read, unless the job has a param of that name.
inline constexpr std::array<std::string_view, 5> hook_param_names{"job", "due", "outcome", "detail", "output"};

/// Whether the task's `on-failure` comes to a `notify` or a `mail` that the plan does not define.
[[nodiscard]] bool notifies(const Task& task);

/// The addresses of a list with commas or spaces between them. None if one is no plain address.
[[nodiscard]] std::vector<std::string> mail_addresses(std::string_view list);

}  // namespace sched
