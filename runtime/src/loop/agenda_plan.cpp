// Which jobs there are: loads, edits, retirements and new zone files.
#include <fmt/format.h>

#include "loop/agenda.hpp"
#include "sched/explain/lint.hpp"

namespace sched::runtime {
namespace {

/// How many added jobs stay listed after their last run.
constexpr std::size_t kept_finished_added = 1000;
/// How many of the jobs that a host plans one by one stay in memory, with their history, once done or removed.
constexpr std::size_t kept_finished_piecemeal = 10'000;

}  // namespace

Loading Agenda::begin_load(Loop::Load how, std::size_t jobs) {
  const bool first = loads_ == 0;
  if (first) live_since_ = now();
  loading_ = true;
  table_.reserve(jobs);
  const bool replaces = how != Loop::Load::add;
  return {.how = how,
          .number = ++loads_,
          .now = now(),
          // Other nodes may have loaded other plans since, so a shared store always hears the whole of this one.
          .whole = replaces && (first || shared_),
          .named = std::vector<bool>(replaces ? table_.extent() : 0)};
}

/// Unnamed jobs that say the same are still two jobs when they come in two loads.
void Agenda::tell_apart(Job& job) const {
  const std::string stem = job.name;
  const auto name_at = [&](std::size_t rank) { return rank == 1 ? stem : fmt::format("{}-{}", stem, rank); };
  const auto in_use = [&](std::size_t rank) {
    const auto slot = table_.find(name_at(rank));
    return slot && !table_[*slot].spent();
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

void Agenda::say_displaced(std::string_view name) const {
  say(Event::Kind::warning, fmt::format("the plan's job '{}' takes the place of the added job of that name", name));
}

bool Agenda::displace_added(Slot slot) {
  const Entry& entry = table_[slot];
  // If the row is left as it is, the store says what the offer has displaced.
  if (const auto row = find_unusable(entry.name); row != unusable_.end()) unusable_.erase(row);
  if (!entry.binding || !entry.binding->added) return false;
  if (entry.tenure == Tenure::owned || (entry.tenure == Tenure::offered && !shared_)) {
    if (!entry.spent()) say_displaced(entry.name);
    retire(slot);
  }
  return true;
}

SmallText Agenda::take(Loading& loading, Jobs& jobs) {
  if (jobs.size() > FlatIndex::lookahead) table_.expect(jobs[FlatIndex::lookahead].name);
  Job job = std::move(jobs.front());
  jobs.pop_front();
  if (loading.how == Loop::Load::add && job.unnamed) tell_apart(job);
  const Slot slot = table_.find_or_add(job.name);
  if (const auto index = static_cast<std::size_t>(slot); index < loading.named.size()) loading.named[index] = true;
  if (table_[slot].binding && table_[slot].binding.alone()) loading.outgoing.push_back(table_[slot].binding);
  install(loading, slot, job);
  return SmallText{job.name};
}

void Agenda::install(Loading& loading, Slot slot, const Job& job) {
  const bool adding = loading.how == Loop::Load::add;
  Entry& entry = table_[slot];
  const bool was_unloaded = !unloaded_.empty() && unloaded_.erase(job.name) > 0;
  const bool anew = loading.how == Loop::Load::fresh || was_unloaded || (adding && entry.spent());
  const bool was_added = displace_added(slot);
  entry.piecemeal = adding;
  const bool has_progress = entry.tenure == Tenure::owned || (!durable_ && entry.tenure == Tenure::retired);
  if (has_progress && !was_added && !anew) {
    entry.name = SmallText{job.name};
    redefine(slot, loading.binder.bind(job, entry.binding->timeline.start()), loading.binder);
    if (loading.whole) loading.offers.push_back({loading.binder.definition(entry.name, entry.binding, loading.now)});
    return;
  }

  entry.starting = entry.starting || loading.number == 1 || adding;
  drop_pending(slot, "the job was loaded again");
  entry.binding = loading.binder.bind(job, loading.now);
  if (durable_) {
    const bool restart = anew || was_added;
    const bool brings_row = restart || entry.tenure != Tenure::offered;
    if (brings_row && !shared_ && answered_loads_ + 1 < loading.number) awaited_loads_[slot] = loading.number;
    if (entry.tenure != Tenure::leaving) set_tenure(slot, Tenure::offered);
    loading.offers.push_back({loading.binder.definition(entry.name, entry.binding, loading.now),
                              restart ? Offer::Mode::restart : Offer::Mode::keep});
  } else {
    table_.set_row(slot, {});
    set_progress(slot, {.start = loading.now, .last_due = loading.now, .records = entry.records}, loading.binder);
    start_up(slot);
    note_finished(entry);
  }
}

/// Gives a job whose progress is at hand its new definition.
void Agenda::redefine(Slot slot, Shared<Binding> binding, Binder& binder) {
  Entry& entry = table_[slot];
  const std::uint64_t hash = binding->hash();
  if (entry.tenure == Tenure::owned && hash == entry.binding->hash()) {
    entry.binding = std::move(binding);
    return;
  }
  const Instant at = now();
  bring_up_to(slot, at);
  // An edit to a one-off moves it, so a run of the old rule that still waits is one too many.
  if (!binding->spec->schedule->recurs() || !entry.binding->spec->schedule->recurs())
    write_off_waiting(slot, Cause::removed);
  const Progress progress = policy::carry_over(progress_of(entry), {entry.name, binding->spec}, hash, at, at);
  if (table_.row(slot) != JobId{}) {
    const bool changed = entry.activity && entry.activity->change_parcel == journal_.open().batch.sequence;
    journal_.open_for_offer(changed).batch.offers.push_back({binder.definition(entry.name, binding, at)});
  }
  const Edit edit(*this, slot);
  entry.binding = std::move(binding);
  set_progress(slot, progress, binder);
}

/// From here on the job is this scheduler's to run.
void Agenda::set_progress(Slot slot, Progress progress, Binder& binder) {
  Entry& entry = table_[slot];
  binder.move(entry.binding, entry.name, progress.start);
  entry.last_due = progress.last_due;
  entry.records = progress.records;
  entry.paused = progress.paused;
  if (entry.activity || !progress.used.empty()) entry.busy().used = std::move(progress.used);
  high_water_ = std::max(high_water_, entry.last_due);
  set_tenure(slot, Tenure::owned);
  table_.set_due(slot, never);
  plan_next(slot);
}

void Agenda::start_up(Slot slot) {
  Entry& entry = table_[slot];
  if (!entry.starting) return;
  entry.starting = false;
  if (entry.paused) return;
  if (entry.binding->runs_at_startup) {
    for (const std::uint32_t rule : policy::startup_rules(*entry.binding->spec->schedule)) {
      enqueue(slot, {.stretch = {now(), now()}, .rule = rule});
    }
  }
  if (!entry.done() || entry.records != 0) return;
  const std::string_view hint = from_now_hint(entry.binding->timeline);
  say(Event::Kind::warning, fmt::format("'{}' will never run{}{}", entry.name.view(), hint.empty() ? "" : "; ", hint));
}

void Agenda::review(Loading& loading, Slot slot) {
  Entry& entry = table_[slot];
  if (loading.named[static_cast<std::size_t>(slot)]) return;
  if (entry.tenure == Tenure::vacant || entry.tenure == Tenure::retired) return;
  if (!entry.binding->added) {
    loading.outgoing.push_back(entry.binding);
    retire(slot);
    tidy(slot);
    return;
  }
  if (entry.tenure != Tenure::owned || entry.done()) return;
  // It may use the plan's sets and functions. If those are gone, it goes on with what it had.
  Reports reports;
  if (auto job = settings_.compile(*entry.binding->added, reports)) {
    job->name = entry.name.string();
    const Instant start = entry.binding->timeline.start();
    redefine(slot, Shared<Binding>::make(*job, start, entry.binding->added), loading.binder);
  }
}

void Agenda::end_load(Loading& loading) {
  loading_ = false;
  ++health_.revision;
  all_finished_ = false;
  Parcel& parcel = journal_.open_for_offer(true);
  parcel.ends_load = true;
  parcel.batch.offers = std::move(loading.offers);
  parcel.batch.whole_plan = loading.whole && durable_;
  parcel.batch.renew = shared_;
  journal_.seal();
  for (JobRow& row : std::exchange(unusable_, {})) adopt(std::move(row), loading.binder);
}

/// Runs that are going are left alone. Follow with `tidy`.
void Agenda::retire(Slot slot) {
  Entry& entry = table_[slot];
  bring_up_to(slot, now());
  if (entry.tenure == Tenure::owned) write_off_waiting(slot, Cause::removed);
  drop_pending(slot, "the job was removed");
  if (durable_ || entry.binding->added) journal_.open().batch.retired.push_back(entry.name.string());
  set_tenure(slot, Tenure::retired);
  note_finished(entry);
}

bool Agenda::unload(const std::string& name) {
  const auto slot = table_.find(name);
  if (!slot) return false;
  const Entry& entry = table_[*slot];
  if (entry.tenure == Tenure::retired) return false;
  const bool had_runs_left = entry.tenure != Tenure::owned || !entry.done();
  if (durable_) unloaded_.insert(name);
  retire(*slot);
  tidy(*slot);
  return had_runs_left;
}

void Agenda::note_finished(const Entry& entry) {
  const bool added = entry.binding->added != nullptr;
  if (!entry.spent() || (added ? entry.tenure != Tenure::owned : durable_ || !entry.piecemeal)) return;
  auto& finished = added ? finished_added_ : finished_piecemeal_;
  if (!finished.empty() && finished.back().name == entry.name) finished.pop_back();
  finished.push_back({entry.name, entry.records});
}

std::optional<Slot> Agenda::pop_finished(std::deque<Finished>& finished) {
  const auto slot = table_.find(finished.front().name);
  const bool still = slot && table_[*slot].spent() && table_[*slot].records == finished.front().records;
  finished.pop_front();
  return still ? slot : std::nullopt;
}

void Agenda::forget_finished() {
  while (finished_added_.size() > kept_finished_added) {
    const auto slot = pop_finished(finished_added_);
    if (!slot) continue;
    const Entry& entry = table_[*slot];
    const bool runs_at_next_start = entry.binding->runs_at_startup;
    if (!entry.binding->added || entry.tenure != Tenure::owned || runs_at_next_start) continue;
    retire(*slot);
    tidy(*slot);
  }
  if (finished_piecemeal_.size() <= kept_finished_piecemeal) return;
  while (finished_piecemeal_.size() > kept_finished_piecemeal) {
    const auto slot = pop_finished(finished_piecemeal_);
    if (!slot) continue;
    const Entry& entry = table_[*slot];
    // One that is busy is noted again when its run ends.
    if (entry.binding->added || !entry.piecemeal || (entry.activity && !entry.activity->quiet())) continue;
    journal_.open().batch.retired.push_back(entry.name.string());
    set_tenure(*slot, Tenure::retired);
    table_.erase(*slot);
  }
  journal_.seal();  // The records of a new job must not be in the batch that drops those of its name.
}

void Agenda::rezone(Rezoning& rezoning, Slot slot) {
  Entry& entry = table_[slot];
  if (entry.tenure == Tenure::vacant) return;
  const Instant at = now();
  const bool ticking = entry.tenure == Tenure::owned && !entry.paused;
  if (ticking) bring_up_to(slot, at);

  const auto old = entry.binding;
  auto& [before, spec] = rezoning.specs[old->spec.get()];
  if (!spec) {
    before = old->spec;
    spec = std::make_shared<const JobSpec>(before->schedule->with_zones(rezoning.zones), before->task);
  }
  const Job job{entry.name, spec};
  const Instant start = old->timeline.start();
  entry.binding = old->added ? Shared<Binding>::make(job, start, old->added) : rezoning.binder.bind(job, start);
  if (entry.tenure != Tenure::owned) return;
  plan_next(slot);
  const auto next = entry.binding->timeline.next_after(entry.horizon(), entry.used());
  if (!ticking || !next) return;

  const WallTime handled = old->spec->schedule->zone(next->rule).wall_time(entry.last_due);
  if (entry.last_due > start && spec->schedule->zone(next->rule).wall_time(next->at) == handled) {
    // The new offset brings back the wall time that has just run.
    const Edit edit(*this, slot);
    entry.last_due = next->at;
    plan_next(slot);
  } else if (next->at <= at) {
    // The new offset has put into the past what was still to come.
    const auto& timeline = entry.binding->timeline;
    for (const auto& fate :
         policy::catch_up(timeline, entry.used(), ast::Missed::once, entry.horizon(), at, live_since_)) {
      admit(slot, fate);
    }
  }
}

}  // namespace sched::runtime
