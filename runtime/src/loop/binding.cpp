#include "loop/binding.hpp"

#include "sched/runtime/policy.hpp"

namespace sched::runtime {

Binding::Binding(const Job& job, Instant start, std::shared_ptr<const AddedJob> text)
    : spec(job.spec),
      timeline(job.timeline(start)),
      added(std::move(text)),
      runs_at_startup(!policy::startup_rules(*spec->schedule).empty()) {}

std::optional<Instant> Binding::due_after(Instant after, const Usage& used) const {
  const bool is_first = after == timeline.start() && used.empty();
  if (is_first && first_due_) return first_due_;
  const auto next = timeline.next_after(after, used);
  if (!next) return std::nullopt;
  if (is_first) first_due_ = next->at;
  return next->at;
}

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
