#include "sched/ast/action.hpp"

#include <algorithm>
#include <utility>

#include "sched/text/names.hpp"

namespace sched::ast {

void Options::inherit(const Options& defaults) {
  for (const Param& param : defaults.params) {
    const auto is_namesake = [&](const Param& own) { return same_name(own.name, param.name); };
    if (std::ranges::none_of(params, is_namesake)) params.push_back(param);
  }
  const auto fill = [](auto& own, const auto& given) {
    if (!own) own = given;
  };
  fill(timeout, defaults.timeout);
  fill(overdue, defaults.overdue);
  fill(missed, defaults.missed);
  fill(on_failure, defaults.on_failure);
  fill(on_success, defaults.on_success);
  if (defaults.written.retry && !std::exchange(written.retry, true)) retry = defaults.retry;
  if (defaults.written.overlap && !std::exchange(written.overlap, true)) overlap = defaults.overlap;
  if (defaults.written.jitter && !std::exchange(written.jitter, true)) jitter = defaults.jitter;
  if (defaults.written.pools && !std::exchange(written.pools, true)) pools = defaults.pools;
}

}  // namespace sched::ast
