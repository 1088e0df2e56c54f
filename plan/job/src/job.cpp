#include "sched/job/job.hpp"

namespace sched {

Task::Task(ast::Action action, std::shared_ptr<const Scope> its_scope)
    : scope(std::move(its_scope)),
      jitter(action.options.jitter),
      overlap(action.options.overlap),
      missed(action.options.missed),
      on_failure(action.options.on_failure.has_value()),
      on_success(action.options.on_success.has_value()),
      action_(std::make_shared<const ast::Action>(std::move(action))) {}

std::shared_ptr<const ast::Action> Task::action() const { return action_; }

}  // namespace sched
