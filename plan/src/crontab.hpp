// A crontab as the statements of a plan.
#pragma once

#include <functional>
#include <string_view>

#include "convert/section.hpp"
#include "sched/plan/plan.hpp"

namespace sched::plan {

struct CrontabSink {
  /// Spans are offsets into the crontab. A job comes with the words that its name is made from.
  std::function<void(ast::Statement&&, std::string_view name_words)> statement;
  /// If it is set, takes the plan that does the same, comments included.
  Section* plan = nullptr;
};

/// Whether a command begins with a word that can only be a user.
[[nodiscard]] bool has_user_column(std::string_view text);

/// Reads it as `settings.crontab` says. An empty CRON_TZ goes back to `settings.zone`.
void read_crontab(std::string_view text, const Settings& settings, const CrontabSink& sink, Diagnostics& diagnostics);

}  // namespace sched::plan
