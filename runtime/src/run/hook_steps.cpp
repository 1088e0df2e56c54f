#include "run/hook_steps.hpp"

#include <algorithm>

#include "sched/ast/print.hpp"

namespace sched::runtime {
namespace {

std::uint64_t step_hash(const ast::Step& step, const Params& params) {
  std::uint64_t hash = stable_hash(ast::print(step));
  for (const Param& param : params) hash = stable_hash(param.value.text, hash);
  return hash;
}

}  // namespace

HookSteps::HookSteps(const RunRequest& request) {
  if (!request.hook) return;
  kind_ = request.hook->kind;
  delivery_ = request.hook->delivery.get();
  if (delivery_ != nullptr) done_before_ = delivery_->done;
}

bool HookSteps::passes_over(const ast::Step& step, const Params& params, Registry::Role role) {
  if (kind_ == (role == Registry::Role::notifier ? AlertKind::repeat : AlertKind::recovery)) return true;
  if (done_before_.empty()) return false;
  const auto done = std::ranges::find(done_before_, step_hash(step, params));
  if (done == done_before_.end()) return false;
  done_before_.erase(done);
  return true;
}

void HookSteps::succeeded(const ast::Step& step, const Params& params) const {
  if (delivery_ != nullptr) delivery_->done.push_back(step_hash(step, params));
}

void HookSteps::failed(const ast::Step& step, bool retryable) const {
  if (delivery_ == nullptr) return;
  delivery_->retryable &= retryable;
  delivery_->request_failed |= std::holds_alternative<ast::HttpRequest>(step.value);
}

}  // namespace sched::runtime
