#include "loop/binding.hpp"

namespace sched::runtime {

const std::shared_ptr<const Timing>& Binding::timing() const {
  if (!timing_) {
    Timing timing{spec->schedule->text(), options().jitter};
    const auto& [rules, zone, sets] = timing.schedule;
    const auto jitter = static_cast<std::uint64_t>(timing.jitter.count());
    timing.hash = stable_hash(rules, stable_hash(zone, stable_hash(sets, jitter)));
    timing_ = std::make_shared<const Timing>(std::move(timing));
  }
  return timing_;
}

std::shared_ptr<const Binding> Binder::bind(const Job& job, Instant start) {
  // Jitter makes a timeline particular to its job's name.
  if (job.spec.use_count() == 1 || job.spec->task->action.options.jitter != Duration{}) {
    return std::make_shared<const Binding>(job, start, nullptr);
  }
  auto& binding = shared_[{job.spec.get(), start}];
  if (!binding) binding = std::make_shared<const Binding>(job, start, nullptr);
  return binding;
}

std::shared_ptr<const Binding> Binder::move(const std::string& name, const std::shared_ptr<const Binding>& binding,
                                            Instant start) {
  if (binding->timeline.start() == start) return binding;
  const Job job{name, binding->spec};
  const bool alone = binding.use_count() == 1 || binding->added;
  auto moved = alone ? std::make_shared<const Binding>(job, start, binding->added) : bind(job, start);
  if (!moved->timing_) moved->timing_ = binding->timing_;
  return moved;
}

}  // namespace sched::runtime
