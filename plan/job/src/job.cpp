#include "sched/job/job.hpp"

#include <fmt/format.h>

#include "sched/ast/limits.hpp"
#include "sched/grammar/parse.hpp"

namespace sched {

Task::Task(const ast::Options& options, std::shared_ptr<const Scope> its_scope, Span text)
    : scope(std::move(its_scope)),
      jitter(options.jitter),
      overlap(options.overlap),
      missed(options.missed),
      on_failure(options.on_failure.has_value()),
      on_success(options.on_success.has_value()),
      text_(text) {}

Task::Task(ast::Action action, std::shared_ptr<const Scope> its_scope)
    : Task(action.options, std::move(its_scope), {}) {
  tree_ = std::make_shared<const ast::Action>(std::move(action));
}

std::shared_ptr<const ast::Action> Task::action() const {
  if (tree_) return tree_;
  Diagnostics none;
  const std::string_view text = std::string_view{scope->actions}.substr(text_.begin, text_.end - text_.begin);
  return std::make_shared<const ast::Action>(grammar::parse_action(text, none).value());
}

std::optional<std::string> AddedJob::too_large() const {
  std::size_t bytes = text.size();
  for (const auto& [name, value] : params) bytes += name.size() + value.size();
  if (bytes <= limits::added_job_bytes) return std::nullopt;
  return fmt::format("this job, with its params, is over the limit of {} KiB for an added job",
                     limits::added_job_bytes >> 10U);
}

}  // namespace sched
