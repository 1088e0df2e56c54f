#include "sched/runtime/loop.hpp"

#include <unordered_map>

#include "loop/driver.hpp"

namespace sched::runtime {
namespace {

Obstacle obstacle_of(const Agenda& agenda, Slot slot) {
  const Activity& activity = agenda.space.jobs[slot].peek();
  if (agenda.pools.waits(slot)) return Obstacle::pool;
  if (agenda.space.stopping) return Obstacle::scheduler;
  if (activity.pending.empty()) return Obstacle::upstream;
  if (!activity.in_line) return Obstacle::previous_run;
  return agenda.space.health.store_failure ? Obstacle::store : Obstacle::place;
}

/// Of an owned job, with no timeline yet unless it has anchors: making one, or unfolding the binding, is work for
/// outside the lock.
std::pair<JobStatus, HeldBinding> status_of(const Agenda& agenda, Slot slot) {
  const Entry& entry = agenda.space.jobs[slot];
  const JobTable::Link& link = agenda.space.jobs.link(slot);
  const Activity& activity = entry.peek();
  JobStatus status{.name = std::string{entry.name()},
                   .jitter = entry.task().jitter,
                   .seed = entry.recurrence().seed,
                   .last_due = entry.horizon(),
                   .used = activity.used,
                   .next = entry.next_due >= undecided || entry.paused ? std::nullopt : std::optional{entry.next_due},
                   .state = entry.paused ? JobState::paused : JobState::scheduled,
                   .paused = entry.paused,
                   .added = static_cast<bool>(link.added),
                   .waiting = activity.held.size(),
                   .paused_until = activity.paused_until,
                   .one_off = link.one_off,
                   .user = entry.task().scope->user,
                   .backfills = activity.backfills,
                   .has_history = entry.records > 0,
                   .text = link.added};
  if (entry.has_upstreams()) status.links = {entry.binding.task(), &entry.links()};
  if (entry.anchors() != Anchors{}) status.timeline = std::make_shared<const Timeline>(entry.timeline());
  if (entry.done()) status.state = JobState::finished;
  if (!activity.going.empty()) status.state = JobState::running;
  for (const Pending& run : activity.pending) {
    if (!run.stretch.runs()) continue;
    ++status.waiting;
    if (!status.waiting_due) status.waiting_due = run.stretch.first;
  }
  for (const Pending& run : activity.held) {
    status.held.push_back({status.name, run.stretch.first, run.upstreams.awaited});
    if (!status.waiting_due) status.waiting_due = run.stretch.first;
  }
  if (status.waiting > 0) status.waits_for = obstacle_of(agenda, slot);
  if (status.waits_for == Obstacle::pool) {
    for (const Pool& pool : entry.links().pools) status.pools.push_back(pool.name);
  }
  return {std::move(status), entry.binding};
}

}  // namespace

Loop::Loop(Reactor& reactor, Clock& clock, Store& store, Runner& runner, Settings settings)
    : driver_(std::make_shared<Driver>(reactor, clock, store, runner, std::move(settings))) {
  driver_->attach();
}

Loop::~Loop() { driver_->detach(); }

std::vector<std::string> Loop::load(Jobs jobs, Load how) { return driver_->loader().load(std::move(jobs), how); }

void Loop::rezone(const std::shared_ptr<const ZoneDatabase>& zones) { driver_->loader().rezone(zones); }

void Loop::recompile_added() { driver_->loader().recompile_added(); }

void Loop::submit(Command command, std::function<void(CommandResult)> respond) {
  driver_->submit({.command = std::move(command), .respond = std::move(respond)});
}

bool Loop::unload(const std::string& name) { return driver_->agenda().change()->roster.unload(name); }

void Loop::stop(Duration grace) { driver_->stop(grace); }

bool Loop::idle() const { return driver_->agenda().read()->idle(); }

std::vector<JobStatus> Loop::jobs(const std::function<bool(std::string_view)>& wanted) const {
  std::vector<JobStatus> all;
  std::vector<HeldBinding> bindings;
  if (!wanted) all.reserve(health().jobs);
  driver_->agenda().each_slot([&](const Agenda& agenda, Slot slot) {
    const Entry& entry = agenda.space.jobs[slot];
    if (!entry.owned() || (wanted && !wanted(entry.name()))) return;
    std::tie(all.emplace_back(), bindings.emplace_back()) = status_of(agenda, slot);
  });
  std::unordered_map<const Binding*, std::shared_ptr<const Timeline>> shared;
  for (std::size_t index = 0; JobStatus & status : all) {
    const Binding& binding = *bindings[index++];
    const bool has_twins = binding.use_count() > 2 && !binding.spec.depends_on_name() && !status.timeline;
    auto& timeline = has_twins ? shared[&binding] : status.timeline;
    if (!timeline) timeline = std::make_shared<const Timeline>(binding.timeline(status.name));
    if (has_twins) status.timeline = timeline;
  }
  return all;
}

std::optional<JobStatus> Loop::job(const std::string& name) const {
  auto agenda = driver_->agenda().read();
  const auto slot = agenda->space.jobs.find_owned(name);
  if (!slot) return std::nullopt;
  auto [status, binding] = status_of(*agenda, *slot);
  agenda.reset();
  if (!status.timeline) status.timeline = std::make_shared<const Timeline>(binding->timeline(status.name));
  return std::move(status);
}

std::optional<Job> Loop::definition(const std::string& name) const {
  const auto agenda = driver_->agenda().read();
  const auto slot = agenda->space.jobs.find_current(name);
  if (!slot) return std::nullopt;
  const Entry& entry = agenda->space.jobs[*slot];
  return Job{entry.name(), std::make_shared<const JobSpec>(entry.binding->spec)};
}

std::shared_ptr<const Task> Loop::task(const std::string& job) const {
  const std::optional<Job> found = definition(job);
  return found ? found->spec->task : nullptr;
}

std::vector<std::string> Loop::downstreams(const std::string& job) const {
  std::vector<std::string> names;
  const auto agenda = driver_->agenda().read();
  for (const Slot slot : agenda->gate.graph().downstreams(job)) names.emplace_back(agenda->space.jobs[slot].name());
  return names;
}

std::vector<RunRecord> Loop::going() const {
  std::vector<RunRecord> records;
  auto runs = driver_->agenda().read()->runs.going();
  for (auto& [record, live] : runs) {
    auto result = live->so_far(driver_->now(), false);
    if (result) records.emplace_back(std::move(record)).result = *std::move(result);
  }
  return records;
}

std::shared_ptr<LiveRun> Loop::live_run(const std::string& job, std::uint64_t number) const {
  const auto agenda = driver_->agenda().read();
  const auto slot = agenda->space.jobs.find(job);
  return slot ? agenda->runs.live_run(*slot, number) : nullptr;
}

std::vector<PoolLoad> Loop::pools() const { return driver_->agenda().read()->pools.demand(true).loads; }

Health Loop::health() const { return driver_->agenda().read()->health(); }

}  // namespace sched::runtime
