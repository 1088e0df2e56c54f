#include "loop/binding.hpp"

#include "sched/runtime/policy.hpp"

namespace sched::runtime {
namespace {

std::uint64_t key_hash(const std::shared_ptr<const JobSpec>& spec, Instant start) {
  return scramble(std::hash<const JobSpec*>{}(spec.get()) + start.time_since_epoch().count());
}

}  // namespace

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

std::uint64_t Binding::hash() const { return hashed_ ? hash_ : timing()->hash; }

std::shared_ptr<const Timing> Binding::timing() const {
  Timing timing{spec->schedule->text(), spec->jitter()};
  const auto& [rules, zone, sets] = timing.schedule;
  const auto jitter = static_cast<std::uint64_t>(timing.jitter.count());
  timing.hash = hash_ = stable_hash(rules, stable_hash(zone, stable_hash(sets, jitter)));
  hashed_ = true;
  return std::make_shared<const Timing>(std::move(timing));
}

std::optional<std::uint32_t> Binder::find(const std::shared_ptr<const JobSpec>& spec, Instant start) const {
  return index_.find(key_hash(spec, start), [&](std::uint32_t other) {
    return shared_[other]->spec == spec && shared_[other]->timeline.start() == start;
  });
}

Shared<Binding> Binder::bind(const Job& job, Instant start) {
  const bool alone = job.spec.use_count() == 1;
  if (const auto known = alone ? std::nullopt : find(job.spec, start)) return shared_[*known];
  auto binding = Shared<Binding>::make(job, start, nullptr);
  // Jitter makes a timeline particular to its job's name.
  if (!alone && job.spec->jitter() == Duration{}) {
    index_.add(key_hash(job.spec, start), shared_.size());
    shared_.push_back(binding);
  }
  return binding;
}

std::shared_ptr<const Timing> Binder::timing(const Shared<Binding>& binding) {
  const auto known = binding.alone() ? std::nullopt : find(binding->spec, binding->timeline.start());
  if (!known) return binding->timing();
  timings_.resize(shared_.size());
  if (!timings_[*known]) timings_[*known] = shared_[*known]->timing();
  return timings_[*known];
}

Definition Binder::definition(std::string_view name, const Shared<Binding>& binding, Instant since) {
  return {std::string{name}, timing(binding), binding->added, since};
}

void Binder::move(Shared<Binding>& binding, std::string_view name, Instant start) {
  if (binding->timeline.start() == start) return;
  const bool own = binding->added || binding->spec.use_count() == 1;
  const Job job{name, binding->spec};
  auto moved = own ? Shared<Binding>::make(job, start, binding->added) : bind(job, start);
  if (binding->hashed_) {
    moved->hash_ = binding->hash_;
    moved->hashed_ = true;
  }
  binding = std::move(moved);
}

}  // namespace sched::runtime
