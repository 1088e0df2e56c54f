#include "sched/runtime/registry.hpp"

namespace sched::runtime {

std::unique_ptr<Work> stopped_by(std::function<void(Run::Force)> stop) {
  struct Stoppable final : Work {
    explicit Stoppable(std::function<void(Run::Force)> given) : action(std::move(given)) {}
    void stop(Run::Force force) override { action(force); }
    std::function<void(Run::Force)> action;
  };
  return std::make_unique<Stoppable>(std::move(stop));
}

void Registry::define(std::string_view name, Function function, Role role) {
  auto definition = std::make_shared<const Definition>(Definition{std::move(function), role});
  const std::scoped_lock lock{mutex_};
  definitions_[std::string{name}].swap(definition);
}

std::shared_ptr<const Registry::Definition> Registry::find(const ast::Step& step) const {
  std::string_view name = std::holds_alternative<ast::HttpRequest>(step.value) ? request : process;
  if (const auto* call = std::get_if<ast::Call>(&step.value)) name = call->name;
  const std::scoped_lock lock{mutex_};
  const auto found = definitions_.find(name);
  return found == definitions_.end() ? nullptr : found->second;
}

}  // namespace sched::runtime
