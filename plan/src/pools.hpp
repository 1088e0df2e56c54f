// The pools of a plan, and the check on each `uses`.
#pragma once

#include <memory>
#include <vector>

#include "sched/plan/plan.hpp"
#include "texts.hpp"

namespace sched::plan {

class PoolCollector {
 public:
  /// `outer` holds those of earlier texts, and may be null.
  PoolCollector(Texts& texts, std::shared_ptr<const Pools> outer) : texts_{texts}, all_{std::move(outer)} {}

  void define(ast::PoolDefinition pool, std::uint32_t base);
  /// Ends the definitions. Null if there is no pool.
  [[nodiscard]] std::shared_ptr<const Pools> finish();

  /// After `finish`: those that `options` name, in the order of Links::pools. The spans of `faults` are places.
  [[nodiscard]] std::vector<Pool> used_by(const ast::Options& options, std::uint32_t base, Diagnostics& faults);

 private:
  Texts& texts_;
  std::shared_ptr<const Pools> all_;
  Pools own_;
  NameMap<Span> places_;
};

}  // namespace sched::plan
