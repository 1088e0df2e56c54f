// A crontab as the statements of a plan.
#pragma once

#include <functional>
#include <string_view>

#include "convert/section.hpp"
#include "sched/plan/plan.hpp"

namespace sched::plan {

/// Spans are offsets into the crontab. A job comes with the words that its name is made from.
using TakeStatement = std::function<void(ast::Statement&&, std::string_view name_words)>;

/// Whether a command begins with a word that can only be a user.
[[nodiscard]] bool has_user_column(std::string_view text);

/// Reads it as `settings.crontab` says. An empty CRON_TZ goes back to `settings.zone`. `plan`, unless it is null, takes
/// the plan that does the same, comments included.
void read_crontab(std::string_view text, const Settings& settings, const TakeStatement& take, Section* plan,
                  Diagnostics& diagnostics);

}  // namespace sched::plan
