#include "planner.hpp"

#include <utility>

#include "sched/ast/limits.hpp"
#include "sched/job/admission.hpp"

namespace sched::embed {
namespace {

using Load = runtime::Loop::Load;

/// It owns the callable. Throws PlanError.
Job callable_job(plan::PartsCompiler& compiler, const std::string& name, std::string_view phrase, HostFunction callable,
                 const AddOptions& options, Instant now) {
  if (auto why = unfit_name(name)) throw PlanError({{.file = "<name>", .message = *std::move(why)}});
  // With no step, it gets the plan's defaults and variables.
  const AddedJob added{.text = "[]", .zone = options.zone, .schedule = std::string{phrase}};
  Reports reports;
  const auto empty = compiler.compile(added, reports);
  if (!empty) throw PlanError(std::move(reports));
  const auto& [schedule, task] = *empty->spec;
  if (auto why = too_frequent(schedule, now, options.shortest)) {
    throw PlanError({{.file = "<schedule>", .message = *std::move(why)}});
  }

  ast::Action action = *task->action();
  action.step = {ast::Call{std::string{callable_step}}};
  for (const auto& [param, text] : options.params) action.options.params.push_back({param, {.text = text}});
  auto scope = std::make_shared<Scope>(*task->scope);
  scope->read_schedule = nullptr;
  scope->callable = functions::SharedHostFunction{std::make_shared<const HostFunction>(std::move(callable))};
  return {name, std::make_shared<const JobSpec>(
                    schedule, std::make_shared<const Task>(std::move(action), std::move(scope), task->links()))};
}

}  // namespace

Zones Planner::zones() const {
  const std::scoped_lock lock(mutex_);
  return zones_;
}

plan::Settings Planner::settings() const {
  std::error_code no_working_folder;
  const std::scoped_lock lock(mutex_);
  return {.zones = zones_,
          .zone = zone_,
          .folder = std::filesystem::current_path(no_working_folder),
          .now = std::chrono::floor<Duration>(std::chrono::system_clock::now()),
          .host_functions = around_.library.host_functions()};
}

plan::Definitions Planner::definitions(int depth) const {
  const std::scoped_lock lock(mutex_);
  plan::Definitions current = definitions_;
  current.find_job = [this, depth](const std::string& name) { return find_job(name, depth); };
  return current;
}

void Planner::define(const std::string& name, HostFunction function) {
  around_.library.define(name, std::move(function));
  renew_compiler();
}

std::vector<std::string> Planner::load_text(std::string_view text, Load how) {
  const std::scoped_lock lock(plan_mutex_);
  const plan::Settings current = settings();
  std::vector<plan::Input> inputs;
  inputs.push_back({plan::Input::Kind::text, "<plan>", std::string{text}});
  plan::Plan plan = plan::load(std::move(inputs), current, how == Load::add ? definitions() : plan::Definitions{});
  if (has_errors(plan.reports)) throw PlanError(std::move(plan.reports));
  for (const Report& report : plan.reports) around_.log.warn(redacted(report).message);
  return load_plan(std::move(plan), current.zones, how);
}

void Planner::load(plan::Plan plan, const Zones& zones, Load how) {
  const std::scoped_lock lock(plan_mutex_);
  if (around_.options.before_load) around_.options.before_load(plan, around_.store);
  load_plan(std::move(plan), zones, how);
}

void Planner::add(const std::string& name, std::string_view phrase, HostFunction callable, const AddOptions& options) {
  const std::scoped_lock lock(plan_mutex_);
  const auto compiler = parts_compiler();
  const Instant now = std::chrono::floor<Duration>(std::chrono::system_clock::now());
  Job job = callable_job(*compiler, name, phrase, std::move(callable), options, now);
  // After a restart, a time that has passed may be one whose run is owed.
  if (job.spec->schedule->has_fixed_due_times() && !job.timeline(now).next_after(now) && !around_.loop.job(name) &&
      !around_.store.reader().job(name)) {
    throw PlanError({{.file = "<schedule>", .message = std::string{never_runs_message}}});
  }
  load_jobs({std::move(job)}, compiler->zones(), Load::add);
}

void Planner::ensure_started() {
  const std::scoped_lock lock(plan_mutex_);
  if (!has_plan_) load_plan({}, zones(), Load::add);
}

std::optional<Job> Planner::compile(const AddedJob& added, Reports& reports) {
  std::optional<Job> job;
  if (added.schedule) {
    const auto parts = parts_compiler();
    job = parts->compile(added, reports);
    follow_zones(parts->zones());
  } else {
    const plan::Settings current = settings();
    plan::Plan plan = plan::load_added(added, current, definitions());
    calendars_.note_added(plan);
    follow_zones(current.zones);
    reports = std::move(plan.reports);
    if (!plan.jobs.empty()) job = std::move(plan.jobs.front());
  }
  if (job) around_.console.show_names(++planned_ > 1);
  return job;
}

void Planner::stop() {
  zone_files_.stop();
  calendars_.stop();
}

/// An added job that the loop lacks is another node's, or is yet to be compiled after a start.
std::optional<Job> Planner::find_job(const std::string& name, int depth) const try {
  if (auto job = around_.loop.definition(name)) return job;
  const auto row = depth < limits::nesting ? around_.store.reader().job(name) : std::nullopt;
  if (!row || row->retired || !row->definition.added) return std::nullopt;
  const plan::Plan plan = plan::load_added(row->definition.added.unpack(), settings(), definitions(depth + 1));
  return plan.jobs.empty() ? std::nullopt : std::optional{Job{row->definition.name, plan.jobs.front().spec}};
} catch (const runtime::StoreError&) {
  return std::nullopt;
}

std::shared_ptr<plan::PartsCompiler> Planner::parts_compiler() {
  const std::scoped_lock lock(compiler_mutex_);
  if (!compiler_) compiler_ = std::make_shared<plan::PartsCompiler>(settings(), definitions());
  return compiler_;
}

void Planner::renew_compiler() {
  const std::scoped_lock lock(compiler_mutex_);
  compiler_.reset();
}

std::vector<std::string> Planner::load_plan(plan::Plan plan, const Zones& zones, Load how) {
  {
    const std::scoped_lock lock(mutex_);
    definitions_ = std::move(plan.definitions);
  }
  renew_compiler();
  calendars_.note_plan(plan, how != Load::add);
  return load_jobs(std::move(plan.jobs), zones, how);
}

std::vector<std::string> Planner::load_jobs(Jobs jobs, const Zones& used, Load how) {
  if (how != Load::add) planned_ = 0;
  around_.console.show_names((planned_ += jobs.size()) > 1 && !around_.options.triggers_only);
  has_plan_ = true;
  follow_zones(used);
  auto names = around_.loop.load(std::move(jobs), how);
  calendars_.retry();
  // Zone files may have been upgraded while the plan was being checked.
  if (upgraded_ && used != zones()) around_.loop.rezone(zones());
  return names;
}

/// The files that `zones` has read so far. It is called for each job that is added.
void Planner::follow_zones(const Zones& zones) {
  const std::scoped_lock lock(mutex_);
  const std::size_t count = zones->file_count();
  if (zones == zones_ && std::exchange(zone_files_followed_, count) == count) return;
  const auto files = zones->files();
  zone_files_.follow({files.begin(), files.end()});
}

void Planner::upgrade_zones() {
  const auto fresh = std::make_shared<const ZoneDatabase>();
  upgraded_ = true;
  {
    const std::scoped_lock lock(mutex_);
    zones_ = fresh;
    zone_files_followed_ = 0;
    zone_ = fresh->find(zone_.name()).value_or(zone_);
  }
  renew_compiler();
  around_.loop.rezone(fresh);
  around_.loop.recompile_added();  // A job in parts would otherwise come to read its schedule in the old zones.
  around_.log.say(runtime::Event::Kind::notice, "the zone files have changed: all jobs now follow the new ones");
}

}  // namespace sched::embed
