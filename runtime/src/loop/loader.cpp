#include "loop/loader.hpp"

#include <algorithm>

namespace sched::runtime {
namespace {

/// A rule that never fires takes long to search, and its schedule remembers the search. So it is made outside the lock.
void search_ahead(const Job& job, Instant start, Instant now) {
  const Timeline timeline = job.timeline(start);
  if (timeline.next_after(start)) static_cast<void>(timeline.next_after(now));
}

}  // namespace

NameMap<InheritedPause> Loader::pause_heirs(const Jobs& plan) {
  return find_pause_heirs(plan, [this](bool paused_only) {
    if (store_.durable()) return paused_only ? store_.reader().paused_jobs() : store_.reader().jobs();
    std::vector<JobRow> rows;
    Binder binder;
    agenda_.each_slot([&](const Agenda& agenda, Slot slot) {
      const Entry& entry = agenda.space.jobs[slot];
      if (!entry.owned() || (paused_only && !entry.paused)) return;
      rows.push_back({.definition = agenda.space.definition(slot, binder, {}), .progress = entry.progress()});
    });
    return rows;
  });
}

std::function<void(Batch&)> Loader::defer_pause_heirs(Jobs plan) {
  const auto heirs = std::make_shared<std::optional<NameMap<InheritedPause>>>();
  // The load's first batch, since that may retire the jobs that were paused.
  agenda_.change_quietly()->space.journal.open().preparations.emplace_back(
      [this, heirs, plan = std::move(plan)](Batch&) {
        if (!*heirs) *heirs = pause_heirs(plan);
      });
  return [this, heirs](Batch& batch) {
    for (Offer& offer : batch.offers) {
      if (offer.paused || !*heirs || !(*heirs)->contains(offer.definition.name)) continue;
      const auto pause = agenda_.read()->roster.inherit_pause(**heirs, offer.definition.name, offer.definition.since);
      offer.paused = pause.has_value();
      if (pause) offer.paused_until = pause->until;
    }
  };
}

std::vector<std::string> Loader::load(Jobs jobs, Loop::Load how) {
  const std::scoped_lock lock(one_load_);
  NameMap<InheritedPause> heirs;
  std::function<void(Batch&)> pause_heirs_later;
  try {
    if (how == Loop::Load::replace) heirs = pause_heirs(jobs);
  } catch (const StoreError&) {
    pause_heirs_later = defer_pause_heirs(jobs);
  }
  Loading loading = agenda_.change_quietly()->roster.begin_load(how, jobs.size());
  loading.pause_heirs = std::move(heirs);
  loading.preparation = std::move(pause_heirs_later);
  // Nothing runs before the first load, and a few rules are searched in no time.
  for (std::size_t index = 0; loading.number > 1 && index < jobs.size(); ++index) {
    const Job& job = jobs[index];
    if (job.spec->schedule->size() <= 4) continue;
    auto agenda = agenda_.read();
    const auto slot = agenda->space.jobs.find(job.name);
    const Instant start = slot ? agenda->space.jobs[*slot].binding.start() : loading.now;
    agenda.reset();
    search_ahead(job, start, loading.now);
  }
  std::vector<std::string> names;
  agenda_.in_slices(0, jobs.size(), [&](Agenda& agenda, std::size_t) {
    agenda.roster.take(loading, jobs.front());
    if (how == Loop::Load::add) names.push_back(std::move(jobs.front().name));
    jobs.pop_front();
  });
  agenda_.in_slices(0, loading.named.size(), [&](Agenda& agenda, std::size_t index) {
    agenda.roster.review(loading, static_cast<Slot>(index));
  });
  agenda_.change()->roster.end_load(loading);
  if (how != Loop::Load::add && loading.number > 1) recompile_since(plans_++);
  return names;
}

void Loader::rezone(const std::shared_ptr<const ZoneDatabase>& zones) {
  const std::scoped_lock lock(one_load_);
  Rezoning rezoning{zones};
  agenda_.each_slot([&](Agenda& agenda, Slot slot) { agenda.roster.rezone(rezoning, slot); });
  agenda_.wake();
}

void Loader::recompile_added() {
  const std::scoped_lock lock(one_load_);
  recompile_since(plans_++);
}

/// They may use the plan's sets and functions. If those are gone, each goes on with what it had.
void Loader::recompile_since(std::uint64_t plan) {
  if (plans_ == plan) return;
  struct Item {
    std::string name;
    PackedJob text;
    Instant start;
    BindingPtr binding;
  };
  constexpr std::size_t page = 2000;
  const std::size_t end = agenda_.read()->space.jobs.extent();
  for (std::size_t first = 0; first < end && !stop_.stop_requested(); first += page) {
    std::vector<Item> items;
    agenda_.in_slices(first, std::min(first + page, end), [&](const Agenda& agenda, std::size_t index) {
      const auto slot = static_cast<Slot>(index);
      const Entry& entry = agenda.space.jobs[slot];
      if (const PackedJob& text = agenda.space.jobs.link(slot).added; text && !entry.spent()) {
        items.push_back({std::string{entry.name()}, text, entry.binding.start()});
      }
    });
    if (items.empty()) continue;
    Binder binder;
    for (Item& item : items) {
      Reports reports;
      const auto compiled = settings_.compile(item.text.unpack(), reports);
      if (!compiled) continue;
      search_ahead(*compiled, item.start, std::chrono::floor<Duration>(clock_.now()));
      item.binding = binder.bind(*compiled->spec, item.start, true);
    }
    agenda_.in_slices(0, items.size(), [&](Agenda& agenda, std::size_t index) {
      const auto& [name, text, start, binding] = items[index];
      if (binding) agenda.roster.recompiled(name, text, binding);
    });
    agenda_.wake();
  }
}

void Loader::submit(Submission submission) {
  const std::uint64_t plan = plans_;
  CommandResult prepared = prepare(submission, settings_, clock_, store_);
  if (prepared.status != CommandResult::Status::done) return agenda_.respond(submission.respond, std::move(prepared));
  submission.respond = [respond = std::move(submission.respond), warnings = prepared.reports](CommandResult result) {
    result.reports = warnings;
    respond(std::move(result));
  };
  agenda_.change()->commands.handle(std::move(submission));
  recompile_since(plan);
}

void Loader::compile(AddedRows rows) {
  const std::uint64_t plan = plans_;
  for (auto& [row, text, one_off, binding, error] : rows.items) {
    if (stop_.stop_requested()) return;
    const Definition& definition = row.definition;
    const AddedJob stored = definition.added.unpack();
    const AddedJob added = settings_.respell ? settings_.respell(stored, *definition.timing) : stored;
    text = added == stored ? definition.added : PackedJob{added};
    one_off = added.one_off;
    Reports reports;
    const auto job = settings_.compile(added, reports);
    if (!reports.empty()) error = redacted(reports.front()).message;
    if (!job) continue;
    // The binding is not yet shared. It, the binder and the schedule keep these results for when the lock is held.
    const Progress& progress = row.progress;
    binding = rows.binder.bind(*job->spec, progress.start, true);
    static_cast<void>(binding->hash());
    if (progress.last_due == progress.start) {
      static_cast<void>(rows.binder.first_due(binding, definition.name));
    } else {
      search_ahead(*job, progress.start, progress.last_due);
    }
  }
  auto agenda = agenda_.change();
  agenda->share.take_compiled(rows);
  agenda->commands.unpark();
  agenda.reset();
  recompile_since(plan);
}

}  // namespace sched::runtime
