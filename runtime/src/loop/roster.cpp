#include "loop/roster.hpp"

#include <fmt/format.h>

namespace sched::runtime {
namespace {

/// How many added jobs stay listed after their last run.
constexpr std::size_t kept_finished_added = 1000;
/// How many of the jobs that a host plans one by one stay in memory, with their history, once done or removed.
constexpr std::size_t kept_finished_piecemeal = 10'000;

}  // namespace

Loading Roster::begin_load(Loop::Load how, std::size_t jobs) {
  const std::uint32_t number = space_.journal.begin_load();
  if (number == 1) dispatcher_.set_live_since(space_.now());
  loading_ = true;
  space_.started.reset();
  space_.jobs.reserve(jobs);
  const bool replaces = how != Loop::Load::add;
  return {.how = how,
          .number = number,
          .now = space_.now(),
          // Other nodes may have loaded other plans since, so a shared store always hears the whole of this one.
          .whole = replaces && (number == 1 || space_.shared),
          .named = std::vector<bool>(replaces ? space_.jobs.extent() : 0)};
}

/// Unnamed jobs that say the same are still two jobs when they come in two loads.
void Roster::tell_apart(Job& job) const {
  const auto name_at = [&](std::size_t rank) { return rank == 1 ? job.name : fmt::format("{}-{}", job.name, rank); };
  const auto in_use = [&](std::size_t rank) {
    const auto slot = space_.jobs.find(name_at(rank));
    return slot && !space_.jobs[*slot].spent();
  };
  // A free rank just after one in use, by doubling and then halving: there may be a great many.
  std::size_t vacant = 1;
  while (in_use(vacant)) vacant *= 2;
  for (std::size_t taken = vacant / 2; vacant - taken > 1;) {
    const std::size_t middle = (taken + vacant) / 2;
    (in_use(middle) ? taken : vacant) = middle;
  }
  job.name = name_at(vacant);
}

void Roster::say_displaced(std::string_view name) const {
  space_.say(Event::Kind::warning,
             fmt::format("the plan's job '{}' takes the place of the added job of that name", name));
}

std::optional<InheritedPause> Roster::inherit_pause(const NameMap<InheritedPause>& heirs, std::string_view job,
                                                    Instant now) const {
  const auto heir = heirs.find(job);
  if (heir == heirs.end() || heir->second.until.value_or(never) <= now) return std::nullopt;
  space_.say(Event::Kind::notice, fmt::format("'{}' stays paused, as it is '{}' edited", job, heir->second.from));
  return heir->second;
}

/// Makes way for the plan's job if the slot's name is an added job's, and returns whether it was.
bool Roster::displace_added(Slot slot, Instant at) {
  const Entry& entry = space_.jobs[slot];
  // If the row is left as it is, the store says what the offer has displaced.
  share_.drop_unusable(entry.name());
  if (!space_.jobs.link(slot).added) return false;
  if (entry.owned() || (!entry.retired && !space_.shared)) {
    if (!entry.spent()) say_displaced(entry.name());
    retire(slot, at);
  }
  JobTable::Link& link = space_.jobs.edit_link(slot);
  link = {.row = space_.durable ? link.row : JobId{}};
  return true;
}

void Roster::take(Loading& loading, Job& job) {
  const bool adding = loading.how == Loop::Load::add;
  if (adding && job.unnamed) tell_apart(job);
  const Slot slot = space_.jobs.find_or_add(job.name);
  Entry& entry = space_.jobs[slot];
  if (const auto index = static_cast<std::size_t>(slot); index < loading.named.size()) loading.named[index] = true;
  if (entry.binding && entry.binding->use_count() == 1) loading.outgoing.push_back(entry.binding);

  const bool was_unloaded = !unloaded_.empty() && unloaded_.erase(job.name) > 0;
  const bool starts_over = loading.how == Loop::Load::fresh || was_unloaded || (adding && entry.spent());
  const bool restart = displace_added(slot, loading.now) || starts_over;
  entry.piecemeal = adding;
  entry.rename(job.name);
  if (restart || !(entry.owned() || (entry.retired && !space_.durable))) return begin(loading, slot, job, restart);
  redefine(slot, loading.binder.bind(job, entry.binding->start), loading.binder);
  if (loading.whole) loading.offers.push_back({space_.definition(slot, loading.binder, loading.now)});
}

/// For a job whose progress is not at hand, or is to start over.
void Roster::begin(Loading& loading, Slot slot, const Job& job, bool restart) {
  Entry& entry = space_.jobs[slot];
  const bool brings_row = restart || !entry.current();
  const bool held = entry.ownership != Ownership::none;
  if (entry.owned()) dispatcher_.close(slot, loading.now);
  entry.starting = entry.starting || loading.number == 1 || loading.how == Loop::Load::add;
  entry.retired = false;
  entry.rebind(loading.binder.bind(job, loading.now));
  space_.stir(slot);
  const auto pause = inherit_pause(loading.pause_heirs, job.name, loading.now);
  const bool paused = pause.has_value();
  const std::optional<Instant> until = paused ? pause->until : std::nullopt;
  if (!space_.durable) {
    Progress first{.start = loading.now,
                   .last_due = loading.now,
                   .records = entry.records,
                   .paused = paused,
                   .paused_until = until};
    return dispatcher_.resume(slot, {std::move(first)}, nullptr, loading.binder);
  }

  if (brings_row && space_.journal.answered_loads() + 1 < loading.number) {
    space_.jobs.edit_link(slot).awaited_load = loading.number;
  }
  space_.jobs.set_ownership(slot, Ownership::none);
  loading.offers.push_back({space_.definition(slot, loading.binder, loading.now),
                            restart ? Offer::Mode::restart : Offer::Mode::keep, paused, held, until});
}

/// Gives a job whose progress is at hand its new definition.
void Roster::redefine(Slot slot, BindingPtr binding, Binder& binder) {
  Entry& entry = space_.jobs[slot];
  if (entry.owned() && binding->hash() == entry.binding->hash()) {
    entry.rebind(std::move(binding));
    return space_.stir(slot);
  }
  const Instant at = space_.now();
  dispatcher_.prepare_edit(slot, at);
  const JobTable::Link& link = space_.jobs.link(slot);
  if (link.row != JobId{}) {
    const bool changed = entry.peek().change_batch == space_.journal.batch().sequence;
    const Definition definition{std::string{entry.name()}, binder.timing(binding), link.added, at};
    space_.journal.open_for_offer(changed).batch.offers.push_back({.definition = definition, .reread = space_.shared});
  }
  if (space_.shared) {
    // Another node may have edited it first. The row knows, and comes back with its epochs.
    space_.jobs.set_ownership(slot, Ownership::none);
    entry.rebind(std::move(binding));
    return space_.stir(slot);
  }
  CarryOver carried{entry.progress()};
  if (entry.retired) carried.skip(entry.timeline(), at, Cause::removed);
  carried.edit(entry.name(), entry.recurrence(), binding->spec.recurrence(), at);
  const ProgressChange change(space_, slot);
  entry.retired = false;
  entry.rebind(std::move(binding));
  dispatcher_.resume(slot, std::move(carried), nullptr, binder);
}

void Roster::review(Loading& loading, Slot slot) {
  const Entry& entry = space_.jobs[slot];
  if (loading.named[static_cast<std::size_t>(slot)] || !entry.current()) return;
  if (space_.jobs.link(slot).added) return;
  loading.outgoing.push_back(entry.binding);
  retire(slot, loading.now);
}

void Roster::end_load(Loading& loading) {
  loading_ = false;
  ++space_.health.revision;
  PendingBatch& pending = space_.journal.open_for_offer(true);
  pending.ends_load = true;
  if (loading.preparation) pending.preparations.push_back(std::move(loading.preparation));
  pending.batch.offers = std::move(loading.offers);
  pending.batch.whole_plan = loading.whole && space_.durable;
  pending.batch.retired_at = loading.now;
  pending.batch.renew = space_.shared;
  space_.journal.seal();
  share_.retry_unusable();
}

void Roster::recompiled(std::string_view name, const PackedJob& text, BindingPtr binding) {
  const auto slot = space_.jobs.find_current(name);
  if (!slot || !space_.jobs.link(*slot).added.shares(text)) return;
  Entry& entry = space_.jobs[*slot];
  Binder binder;
  binding = binder.move(binding, entry.binding.start());
  entry.owned() ? redefine(*slot, std::move(binding), binder) : entry.rebind(std::move(binding));
  space_.touched.push_back(*slot);
}

void Roster::add(std::span<Addition* const> additions, bool replace) {
  if (additions.empty()) return;
  std::vector<Offer> offers;
  offers.reserve(additions.size());
  bool any_known = false;
  for (Addition* addition : additions) {
    const Instant at = addition->binding->start;
    share_.drop_unusable(addition->name);
    if (const auto known = space_.jobs.find(addition->name)) {
      any_known = true;
      dispatcher_.close(*known, at);
    }
    const Slot slot = space_.jobs.set_added(addition->name, addition->binding, addition->text, addition->one_off);
    space_.jobs.set_ownership(slot, Ownership::none);
    offers.push_back(
        {{addition->name, addition->timing, addition->text, at}, replace ? Offer::Mode::restart : Offer::Mode::create});
  }
  const bool several = offers.size() > 1;
  Batch& batch = space_.journal.open_for_offer(any_known || several).batch;
  batch.renew = batch.renew || space_.shared;
  if (!several) return batch.offers.push_back(std::move(offers.front()));
  batch.offers = std::move(offers);
  batch.all_or_none = true;
}

void Roster::retire(Slot slot, Instant at) {
  Entry& entry = space_.jobs[slot];
  dispatcher_.close(slot, at);
  if (space_.durable || space_.jobs.link(slot).added) space_.journal.retire(entry.name(), at);
  entry.retired = true;
  space_.stir(slot);
  const bool held = space_.shared && entry.ownership != Ownership::none;
  space_.jobs.set_ownership(slot, held ? Ownership::leaving : Ownership::none);
  space_.touched.push_back(slot);
  ++space_.health.revision;
}

bool Roster::unload(const std::string& name) {
  const auto slot = space_.jobs.find_current(name);
  if (!slot) return false;
  const bool had_runs_left = !space_.jobs[*slot].spent();
  if (space_.durable) unloaded_.insert(name);
  retire(*slot, space_.now());
  return had_runs_left;
}

void Roster::rezone(Rezoning& rezoning, Slot slot) {
  if (!space_.jobs[slot].binding) return;
  const Binding& old = *space_.jobs[slot].binding;
  auto& schedule = rezoning.schedules[old.spec.schedule];
  if (!schedule) schedule = old.spec.schedule->with_zones(rezoning.zones);
  dispatcher_.rezone(slot, rezoning.binder.bind({schedule, old.spec.task}, old.start, old.use_count() > 1));
}

void Roster::note_finished(Slot slot) {
  Entry& entry = space_.jobs[slot];
  if (!entry.binding || !entry.spent() || !entry.quiet() || entry.listed_finished) return;
  const bool added = static_cast<bool>(space_.jobs.link(slot).added);
  if (added ? entry.retired : space_.durable || !entry.piecemeal) return;
  entry.listed_finished = true;
  (added ? finished_added_ : finished_piecemeal_).push_back({std::string{entry.name()}, entry.records});
}

std::optional<Slot> Roster::pop_finished(std::deque<Finished>& finished) {
  const auto slot = space_.jobs.find(finished.front().name);
  const bool still = slot && space_.jobs[*slot].spent() && space_.jobs[*slot].records == finished.front().records;
  finished.pop_front();
  if (still) space_.jobs[*slot].listed_finished = false;
  return still ? slot : std::nullopt;
}

void Roster::forget_finished() {
  if (finished_added_.size() <= kept_finished_added && finished_piecemeal_.size() <= kept_finished_piecemeal) return;
  const Instant at = space_.now();
  while (finished_added_.size() > kept_finished_added) {
    const auto slot = pop_finished(finished_added_);
    if (!slot || !space_.jobs.link(*slot).added || !space_.jobs[*slot].owned()) continue;
    if (!space_.jobs[*slot].schedule().has_cadence(Cadence::startup)) retire(*slot, at);
  }
  if (finished_piecemeal_.size() <= kept_finished_piecemeal) return;
  while (finished_piecemeal_.size() > kept_finished_piecemeal) {
    const auto slot = pop_finished(finished_piecemeal_);
    // One that is busy is noted again when its run ends.
    if (!slot || space_.jobs.link(*slot).added || !space_.jobs[*slot].piecemeal || !space_.jobs[*slot].quiet())
      continue;
    space_.journal.retire(space_.jobs[*slot].name(), at);
    space_.jobs.erase(*slot);
  }
  space_.journal.seal();  // The records of a new job must not be in the batch that drops those of its name.
}

}  // namespace sched::runtime
