#include "loop/binding.hpp"

#include "sched/runtime/policy.hpp"

namespace sched::runtime {

Binding::Binding(const Job& job, Instant start, std::shared_ptr<const AddedJob> text)
    : spec(job.spec),
      timeline(job.timeline(start)),
      added(std::move(text)),
      runs_at_startup(!policy::startup_rules(*spec->schedule).empty()) {}

Instant Binding::due_after(Instant after, const Usage& used) const {
  const bool is_first = after == timeline.start() && used.empty();
  if (is_first && first_due_ != unknown) return first_due_;
  const Instant next = timeline.next_after(after, used).value_or(Occurrence{never}).at;
  if (is_first) first_due_ = next;
  return next;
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

Shared<Binding> Binder::bind(const Job& job, Instant start) {
  if (job.spec.alone()) return Shared<Binding>::make(job, start, nullptr);
  const std::uint64_t hash =
      stable_hash({}, std::hash<const JobSpec*>{}(job.spec.get()) + start.time_since_epoch().count());
  const auto is_it = [&](std::uint32_t other) {
    return shared_[other]->spec == job.spec && shared_[other]->timeline.start() == start;
  };
  if (const auto known = index_.find(hash, is_it)) return shared_[*known];
  auto binding = Shared<Binding>::make(job, start, nullptr);
  // Jitter makes a timeline particular to its job's name.
  if (binding->options().jitter == Duration{}) {
    index_.find_or_add(hash, shared_.size(), is_it);
    shared_.push_back(binding);
  }
  return binding;
}

void Binder::move(Shared<Binding>& binding, std::string_view name, Instant start) {
  if (binding->timeline.start() == start) return;
  const bool own = binding->added || binding->spec.alone();
  const Job job{name, binding->spec};
  auto moved = own ? Shared<Binding>::make(job, start, binding->added) : bind(job, start);
  if (!moved->timing_) moved->timing_ = binding->timing_;
  binding = std::move(moved);
}

}  // namespace sched::runtime
