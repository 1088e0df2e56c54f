#include "sched/runtime/loop.hpp"

#include <algorithm>
#include <unordered_map>

#include "loop/driver.hpp"

namespace sched::runtime {
namespace {

Obstacle obstacle_of(const Workspace& space, const Activity& activity) {
  if (space.stopping) return Obstacle::scheduler;
  if (activity.pending.empty()) return Obstacle::upstream;
  if (!activity.in_line) return Obstacle::previous_run;
  return space.health.store_failure ? Obstacle::store : Obstacle::place;
}

/// Of an owned job, with no timeline yet unless it has anchors: making one, or unfolding the binding, is work for
/// outside the lock.
std::pair<JobStatus, HeldBinding> status_of(const Agenda& agenda, Slot slot) {
  const Workspace& space = agenda.space;
  const JobTable& jobs = space.jobs;
  const Entry& entry = jobs[slot];
  JobStatus status{.name = std::string{entry.name()},
                   .jitter = entry.task().jitter,
                   .last_due = entry.horizon(),
                   .used = entry.used(),
                   .next = entry.next_due >= undecided || entry.paused ? std::nullopt : std::optional{entry.next_due},
                   .state = entry.paused ? JobState::paused : JobState::scheduled,
                   .paused = entry.paused,
                   .added = static_cast<bool>(jobs.link(slot).added),
                   .paused_until = entry.paused_until(),
                   .one_off = jobs.link(slot).one_off,
                   .user = entry.task().scope->user};
  if (entry.has_upstreams()) status.links = {entry.binding.task(), &entry.links()};
  if (entry.anchors() != Anchors{}) status.timeline = std::make_shared<const Timeline>(entry.timeline());
  status.has_history = entry.records > 0;
  status.text = jobs.link(slot).added;
  if (entry.done()) status.state = JobState::finished;
  if (entry.activity) {
    const auto runs = [](const Pending& pending) { return pending.stretch.runs(); };
    status.waiting = static_cast<std::size_t>(std::ranges::count_if(entry.activity->pending, runs));
    for (const Pending& run : entry.activity->held)
      status.held.push_back({status.name, run.stretch.first, run.upstreams.awaited});
    status.waiting += status.held.size();
    if (!entry.activity->going.empty()) status.state = JobState::running;
    if (status.waiting > 0) {
      status.waits_for = obstacle_of(space, *entry.activity);
      const auto first = std::ranges::find_if(entry.activity->pending, runs);
      status.waiting_due = first != entry.activity->pending.end() ? first->stretch.first : status.held.front().due;
    }
    if (agenda.pools.waits(slot)) {
      status.waits_for = Obstacle::pool;
      for (const Pool& pool : entry.links().pools) status.pools.push_back(pool.name);
    }
    status.backfills = entry.activity->backfills;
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

bool Loop::unload(const std::string& name) {
  bool found = false;
  driver_->agenda().change([&](Agenda& agenda) { found = agenda.roster.unload(name); });
  return found;
}

void Loop::stop(Duration grace) { driver_->stop(grace); }

bool Loop::idle() const {
  return driver_->agenda().read([](const Agenda& agenda) { return agenda.idle(); });
}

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
  auto found = driver_->agenda().read([&](const Agenda& agenda) {
    const auto slot = agenda.space.jobs.find_owned(name);
    return slot ? std::optional{status_of(agenda, *slot)} : std::nullopt;
  });
  if (!found) return std::nullopt;
  auto& [status, binding] = *found;
  if (!status.timeline) status.timeline = std::make_shared<const Timeline>(binding->timeline(status.name));
  return std::move(status);
}

std::optional<Job> Loop::definition(const std::string& name) const {
  return driver_->agenda().read([&](const Agenda& agenda) -> std::optional<Job> {
    const auto slot = agenda.space.jobs.find_current(name);
    if (!slot) return std::nullopt;
    const Entry& entry = agenda.space.jobs[*slot];
    return Job{entry.name(), std::make_shared<const JobSpec>(entry.binding->spec)};
  });
}

std::shared_ptr<const Task> Loop::task(const std::string& job) const {
  const std::optional<Job> found = definition(job);
  return found ? found->spec->task : nullptr;
}

std::vector<std::string> Loop::downstreams(const std::string& job) const {
  std::vector<std::string> names;
  driver_->agenda().read([&](const Agenda& agenda) {
    for (const Slot slot : agenda.gate.graph().downstreams(job)) names.emplace_back(agenda.space.jobs[slot].name());
  });
  return names;
}

std::vector<RunRecord> Loop::going() const {
  std::vector<RunRecord> records;
  for (auto& [record, live] : driver_->agenda().read([](const Agenda& agenda) { return agenda.runs.going(); })) {
    if (auto result = live->so_far(driver_->now(), false))
      records.emplace_back(std::move(record)).result = *std::move(result);
  }
  return records;
}

std::shared_ptr<LiveRun> Loop::live_run(const std::string& job, std::uint64_t number) const {
  return driver_->agenda().read([&](const Agenda& agenda) { return agenda.runs.live_run(job, number); });
}

std::vector<PoolLoad> Loop::pools() const {
  return driver_->agenda().read([](const Agenda& agenda) { return agenda.pools.demand(true).loads; });
}

Health Loop::health() const {
  return driver_->agenda().read([](const Agenda& agenda) { return agenda.health(); });
}

}  // namespace sched::runtime
