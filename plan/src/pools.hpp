// The pools of a plan, and the check on each `uses`.
#pragma once

#include <utility>
#include <vector>

#include "sched/plan/plan.hpp"
#include "texts.hpp"

namespace sched::plan {

class PoolCollector {
 public:
  /// `outer` holds those of earlier texts.
  PoolCollector(Texts& texts, PoolSizes outer) : texts_{texts}, all_{std::move(outer)} {}

  void define(const ast::PoolDefinition& pool, std::uint32_t base);
  [[nodiscard]] const PoolSizes& all() const { return all_; }
  /// Those that `options` name, in the order of Links::pools. The spans of `faults` are places.
  [[nodiscard]] std::vector<Pool> used_by(const ast::Options& options, std::uint32_t base, Diagnostics& faults);

 private:
  Texts& texts_;
  PoolSizes all_;
  NameMap<Span> places_;
};

}  // namespace sched::plan
