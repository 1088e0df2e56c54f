#include "loop/binding.hpp"

#include "sched/text/names.hpp"

namespace sched::runtime {
namespace {

auto key_of(const JobSpec& spec, Instant start) {
  return std::tuple{spec.schedule.get(), spec.task.get(), start.time_since_epoch().count()};
}

struct FoldedBinding : AnyBinding {
  FoldedBinding(const Binding& binding, PackedJob its_text)
      : AnyBinding(true), task(binding.spec.task), start(binding.start), text(std::move(its_text)) {}

  std::shared_ptr<const Task> task;
  Instant start;
  PackedJob text;
};

const FoldedBinding& as_folded(const AnyBinding& binding) { return static_cast<const FoldedBinding&>(binding); }

}  // namespace

Instant next_due_of(const Timeline& timeline, const Anchors& anchors, Instant after, const Usage& used) {
  if (const Instant due = due_after(timeline, after, used); due != never) return due;
  const Schedule& schedule = *timeline.schedule();
  const bool counts_from_a_run = !anchors.run_end && schedule.has_cadence(Cadence::after_run);
  return counts_from_a_run || schedule.has_cadence(Cadence::manual) ? undecided : never;
}

void intrusive_ptr_release(const AnyBinding* binding) {
  if (--binding->uses_ > 0) return;
  if (binding->folded_) {
    delete &as_folded(*binding);
  } else {
    delete static_cast<const Binding*>(binding);
  }
}

const std::shared_ptr<const Task>& HeldBinding::task() const {
  return folded() ? as_folded(*held_).task : (*this)->spec.task;
}

Instant HeldBinding::start() const { return folded() ? as_folded(*held_).start : (*this)->start; }

void HeldBinding::fold(const PackedJob& text) {
  if (folded() || !task()->scope->read_schedule || (*this)->spec.schedule->size() > 1) return;
  held_ = new FoldedBinding(**this, text);
}

void HeldBinding::unfold() const {
  const FoldedBinding& small = as_folded(*held_);
  held_ = new Binding({small.task->scope->read_schedule(small.text.unpack()), small.task}, small.start);
}

std::shared_ptr<const Timing> Binding::timing() const {
  Timing timing{spec.schedule->text(), spec.jitter()};
  const auto& [rules, zone, sets] = timing.schedule;
  timing.user = spec.user();
  std::uint64_t seed = scramble(timing.language) + static_cast<std::uint64_t>(timing.jitter.count());
  if (!timing.user.empty()) seed = stable_hash(timing.user, seed);
  if (timing.jitter != Duration{}) seed += spec.recurrence().seed.value_or(0);
  timing.hash = hash_ = stable_hash(rules, stable_hash(zone, stable_hash(sets, seed)));
  return std::make_shared<const Timing>(std::move(timing));
}

Binder::Common* Binder::find(const JobSpec& spec, Instant start) {
  const auto found = shared_.find(key_of(spec, start));
  return found == shared_.end() ? nullptr : &found->second;
}

BindingPtr Binder::bind(const JobSpec& spec, Instant start, bool has_twins) {
  if (const Common* known = find(spec, start)) return known->binding;
  BindingPtr binding{new Binding(spec, start)};
  if (has_twins) shared_.emplace(key_of(spec, start), Common{binding});
  return binding;
}

BindingPtr Binder::bind(const Job& job, Instant start) { return bind(*job.spec, start, job.spec.use_count() > 1); }

BindingPtr Binder::move(const BindingPtr& binding, Instant start) {
  if (binding->start == start) return binding;
  BindingPtr moved = bind(binding->spec, start, binding->use_count() > 1);
  if (binding->hash_ != 0) moved->hash_ = binding->hash_;
  return moved;
}

Instant Binder::first_due(const BindingPtr& binding, std::string_view job) {
  Common* common = binding->spec.depends_on_name() ? nullptr : find(binding->spec, binding->start);
  if (common != nullptr && common->first_due) return *common->first_due;
  const Instant due = due_after(binding->timeline(job), binding->start, {});
  if (common != nullptr) common->first_due = due;
  return due;
}

std::shared_ptr<const Timing> Binder::timing(const BindingPtr& binding) {
  Common* common = find(binding->spec, binding->start);
  if (common == nullptr) return binding->timing();
  if (!common->timing) common->timing = binding->timing();
  return common->timing;
}

}  // namespace sched::runtime
