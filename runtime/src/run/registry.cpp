#include "sched/runtime/registry.hpp"

namespace sched::runtime {

void Registry::define(const std::string& name, Function function, Role role) {
  auto shared = std::make_shared<const Function>(std::move(function));
  const std::scoped_lock lock{mutex_};
  named_[name].swap(shared);
  roles_.erase(name);
  if (role != Role::plain) roles_.emplace(name, role);
}

Registry::Role Registry::role(const ast::Step& step) const {
  const auto* call = std::get_if<ast::Call>(&step.value);
  if (call == nullptr) return Role::plain;
  const std::scoped_lock lock{mutex_};
  const auto found = roles_.find(call->name);
  return found == roles_.end() ? Role::plain : found->second;
}

void Registry::define(Kind kind, Function function) {
  auto shared = std::make_shared<const Function>(std::move(function));
  const std::scoped_lock lock{mutex_};
  kinds_.at(static_cast<std::size_t>(kind)).swap(shared);
}

std::shared_ptr<const Function> Registry::find(const ast::Step& step) const {
  const std::scoped_lock lock{mutex_};
  if (const auto* call = std::get_if<ast::Call>(&step.value)) {
    const auto found = named_.find(call->name);
    return found == named_.end() ? nullptr : found->second;
  }
  const Kind kind = std::holds_alternative<ast::HttpRequest>(step.value) ? Kind::request : Kind::process;
  return kinds_.at(static_cast<std::size_t>(kind));
}

}  // namespace sched::runtime
