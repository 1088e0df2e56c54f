// Which steps of a hook run this time.
#pragma once

#include <cstdint>
#include <vector>

#include "sched/runtime/registry.hpp"

namespace sched::runtime {

/// A step is known by its text and params, so an attempt takes up where the last failed, also after an edit.
class HookSteps {
 public:
  /// For a run that is no hook, it passes over nothing.
  explicit HookSteps(const RunRequest& request);

  /// Whether the step is to count as done without running.
  [[nodiscard]] bool passes_over(const ast::Step& step, const Params& params, Registry::Role role);
  void succeeded(const ast::Step& step, const Params& params) const;
  /// Outside any `try`. If it is not `retryable`, it may have had its effect.
  void failed(const ast::Step& step, bool retryable) const;

 private:
  AlertKind kind_ = AlertKind::report;
  Delivery* delivery_ = nullptr;
  std::vector<std::uint64_t> done_before_;
};

}  // namespace sched::runtime
