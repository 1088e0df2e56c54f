#include "sched/embed/scheduler.hpp"

#include <fmt/format.h>

#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <condition_variable>
#include <future>
#include <thread>

#include "calendar_keeper.hpp"
#include "callable_job.hpp"
#include "host_callbacks.hpp"
#include "sched/ast/limits.hpp"
#include "sched/functions/console.hpp"
#include "sched/functions/library.hpp"
#include "sched/job/admission.hpp"
#include "sched/plan/parts.hpp"
#include "sched/runtime/strand.hpp"
#include "sched/store/open.hpp"
#include "zone_keeper.hpp"

namespace sched {
namespace {

using runtime::Event;
using runtime::Loop;

thread_local bool inside_job = false;

/// How long a scheduler that was stopped waits for a reader that takes nothing.
constexpr Duration reader_timeout = std::chrono::seconds{5};

std::string render_errors(const Reports& reports) {
  std::string text;
  for (const Report& report : reports) {
    if (report.severity == Severity::error) text += render(report);
  }
  return text;
}

HostFunction as_job(HostFunction function) {
  return [function = std::move(function)](const Call& call) {
    inside_job = true;  // The pool's threads run nothing but jobs.
    function(call);
  };
}

bool is_routine(const Event& event) {
  if (event.kind == Event::Kind::started) return true;
  const auto outcome = event.run != nullptr ? std::optional{event.run->result.outcome} : std::nullopt;
  return outcome == runtime::Outcome::ok || outcome == runtime::Outcome::handed_over;
}

}  // namespace

PlanError::PlanError(Reports reports)
    : std::runtime_error(render_errors(reports)), reports_(std::make_shared<const Reports>(std::move(reports))) {}

/// Declared in the order in which they depend on each other.
class Scheduler::Parts {
 public:
  Parts(asio::io_context* host_context, SchedulerOptions given)
      : options(std::move(given)),
        console({.style = options.style}),
        zone_keeper([this](const auto& zones) { upgrade(zones); },
                    [this](std::string_view message) { say(Event::Kind::warning, message); }),
        zone(default_zone(options, *zone_keeper.zones())),
        store(store::open(options.state,
                          {.warn = [this](std::string_view message) { say(Event::Kind::warning, message); },
                           .on_restored = options.on_state_restored,
                           .max_output = options.max_output,
                           .plan = options.plan_paths,
                           .replace_plan = options.replace_plan,
                           .zone = std::string{zone.name()},
                           .zone_chosen = !options.zone.empty()})),
        own_context(host_context != nullptr ? nullptr : std::make_unique<asio::io_context>(1)),
        reactor(host_context != nullptr ? *host_context : *own_context),
        clock(runtime::make_system_clock(reactor)),
        library(reactor, *clock, registry, output(),
                {.submit = [this](auto command, auto answer) { loop.submit(std::move(command), std::move(answer)); },
                 .reap_orphans = options.reap_orphans,
                 .state = options.state,
                 .log = [this](const Event& event) { log(event); }}),
        runner(runtime::make_runner(reactor, *clock, registry, output(), [this](const Event& event) { log(event); })),
        loop(reactor, *clock, *store, *runner,
             {.max_running = options.max_running > 0 ? options.max_running : functions::default_max_running(),
              .triggers_only = options.triggers_only,
              .log = [this](const Event& event) { log(event); },
              .compile = [this](const AddedJob& added, Reports& reports) { return compile(added, reports); },
              .restore =
                  [this](const runtime::Timing& timing) {
                    return plan::restore(timing.schedule, zone_keeper.zones(), timing.language);
                  },
              .respell = [](const AddedJob& added,
                            const runtime::Timing& timing) { return plan::respell(added, timing.schedule); },
              .on_idle = [this] { announce_idle(); },
              .on_lease = [this](runtime::SteadyTime until) { library.renew_lease(store->lease_id(), until); }}) {
    if (!own_context) return;
    thread = std::thread([this] {
      const auto work = asio::make_work_guard(*own_context);
      own_context->run();
    });
  }

  ~Parts() {
    zone_keeper.stop();
    calendar_keeper.stop();
    if (!own_context) return;
    // So that history says what became of the runs, and a cluster need not wait for this node's lease to end.
    // TERM comes first, so that a host's function can return while the scheduler that it may call is still there.
    for (const Duration timeout : {std::chrono::seconds{1}, std::chrono::seconds{5}}) {
      loop.stop({});
      std::unique_lock lock(idle_mutex);
      idle_changed.wait_for(lock, timeout, [this] { return loop.idle(); });
    }
    own_context->stop();
    thread.join();
  }

  runtime::Output& output() {
    if (options.output == nullptr) return console;
    return host_output;
  }

  void log(const Event& event) {
    if (options.log) {
      const std::scoped_lock lock(log_mutex);
      const auto thrown = embed::thrown_by([&] { options.log(event); });
      if (!thrown) return;
      console.log({.kind = Event::Kind::error, .at = event.at, .message = "the host's log threw: " + *thrown});
      console.log(event);
    } else if (options.log_every_run || !is_routine(event)) {
      console.log(event);
    }
  }

  void say(Event::Kind kind, std::string_view message) {
    log({.kind = kind,
         .at = std::chrono::floor<Timestamp::duration>(std::chrono::system_clock::now()),
         .message = message});
  }

  plan::Settings settings() {
    std::error_code no_working_folder;
    const std::scoped_lock lock(names_mutex);
    return {.zones = zone_keeper.zones(),
            .zone = zone,
            .folder = std::filesystem::current_path(no_working_folder),
            .now = std::chrono::floor<Duration>(clock->now()),
            .host_functions = library.host_functions()};
  }

  plan::Definitions current_definitions(int depth = 0) {
    const std::scoped_lock lock(names_mutex);
    plan::Definitions current = definitions;
    current.find_job = [this, depth](const std::string& name) { return find_job(name, depth); };
    return current;
  }

  /// An added job that the loop lacks is another node's, or is yet to be compiled after a start.
  std::optional<Job> find_job(const std::string& name, int depth) try {
    if (auto job = loop.definition(name)) return job;
    const auto row = depth < limits::nesting ? store->reader().job(name) : std::nullopt;
    if (!row || row->retired || !row->definition.added) return std::nullopt;
    const plan::Plan plan =
        plan::load_added(row->definition.added.unpack(), settings(), current_definitions(depth + 1));
    return plan.jobs.empty() ? std::nullopt : std::optional{Job{row->definition.name, plan.jobs.front().spec}};
  } catch (const runtime::StoreError&) {
    return std::nullopt;
  }

  std::shared_ptr<plan::PartsCompiler> parts_compiler() {
    const std::scoped_lock lock(compiler_mutex);
    if (!compiler) compiler = std::make_shared<plan::PartsCompiler>(settings(), current_definitions());
    return compiler;
  }

  /// Once the zones, the definitions or the host's functions have changed.
  void renew_compiler() {
    const std::scoped_lock lock(compiler_mutex);
    compiler.reset();
  }

  std::optional<Job> compile(const AddedJob& added, Reports& reports) {
    if (added.schedule) {
      const auto parts = parts_compiler();
      auto job = parts->compile(added, reports);
      zone_keeper.follow(parts->zones());
      if (job) console.show_names(++planned > 1);
      return job;
    }
    const plan::Settings current = settings();
    plan::Plan plan = plan::load_added(added, current, current_definitions());
    calendar_keeper.note_added(plan);
    reports = std::move(plan.reports);
    if (plan.jobs.empty()) return std::nullopt;
    zone_keeper.follow(current.zones);
    console.show_names(++planned > 1);
    return std::move(plan.jobs.front());
  }

  plan::Plan check(std::string_view text, const plan::Settings& current, const plan::Definitions& outer) {
    std::vector<plan::Input> inputs;
    inputs.push_back({plan::Input::Kind::text, "<plan>", std::string{text}});
    plan::Plan plan = plan::load(std::move(inputs), current, outer);
    if (has_errors(plan.reports)) throw PlanError(std::move(plan.reports));
    for (const Report& report : plan.reports) say(Event::Kind::warning, redacted(report).message);
    return plan;
  }

  std::vector<std::string> load(plan::Plan plan, const std::shared_ptr<const ZoneDatabase>& zones, Loop::Load how) {
    {
      const std::scoped_lock lock(names_mutex);
      definitions = std::move(plan.definitions);
    }
    renew_compiler();
    calendar_keeper.note_plan(plan, how != Loop::Load::add);
    return load_jobs(std::move(plan.jobs), zones, how);
  }

  std::vector<std::string> load_jobs(Jobs jobs, const std::shared_ptr<const ZoneDatabase>& zones, Loop::Load how) {
    if (how != Loop::Load::add) planned = 0;
    console.show_names((planned += jobs.size()) > 1 && !options.triggers_only);
    has_plan = true;
    zone_keeper.follow(zones);
    auto names = loop.load(std::move(jobs), how);
    calendar_keeper.retry();
    // Zone files may have been upgraded while the plan was being checked.
    if (upgraded && zones != zone_keeper.zones()) loop.rezone(zone_keeper.zones());
    return names;
  }

  void upgrade(const std::shared_ptr<const ZoneDatabase>& zones) {
    upgraded = true;
    {
      const std::scoped_lock lock(names_mutex);
      zone = zones->find(zone.name()).value_or(zone);
    }
    renew_compiler();
    loop.rezone(zones);
    loop.recompile_added();  // A job in parts would otherwise come to read its schedule in the old zones.
    say(Event::Kind::notice, "the zone files have changed: all jobs now follow the new ones");
  }

  /// Waits for the answer, and throws unless it is `done`.
  runtime::CommandResult carry_out(runtime::Command command) {
    if (reactor.strand().executor.running_in_this_thread()) {
      throw std::logic_error("on the scheduler's own thread this call would wait for itself");
    }
    ensure_started();
    auto promise = std::make_shared<std::promise<runtime::CommandResult>>();
    std::future<runtime::CommandResult> answer = promise->get_future();
    loop.submit(std::move(command), [promise = std::move(promise)](runtime::CommandResult result) {
      promise->set_value(std::move(result));
    });
    runtime::CommandResult result = answer.get();
    if (result.status != runtime::CommandResult::Status::done) throw std::runtime_error(result.message);
    return result;
  }

  /// Added jobs that the state holds run even if the host plans none of its own.
  void ensure_started() {
    const std::scoped_lock lock(plan_mutex);
    if (!has_plan) load({}, zone_keeper.zones(), Loop::Load::add);
  }

  /// On the reactor.
  void announce_idle() {
    const std::scoped_lock lock(idle_mutex);
    idle_changed.notify_all();
    // Posted, since a handler may destroy the scheduler.
    for (auto& handler : std::exchange(done_handlers, {})) reactor.post(std::move(handler));
  }

  const SchedulerOptions options;
  std::mutex log_mutex;
  functions::Console console;
  embed::GuardedOutput host_output{options.output, [this](const auto& message) { say(Event::Kind::error, message); }};
  embed::ZoneKeeper zone_keeper;
  embed::CalendarKeeper calendar_keeper{[this] { loop.recompile_added(); },
                                        [this](Event::Kind kind, std::string_view message) { say(kind, message); }};
  std::atomic<bool> upgraded = false;

  std::mutex plan_mutex;   ///< One text at a time, so that each sees the definitions of the one before.
  std::mutex names_mutex;  ///< For the three below. Never held during a call to the loop.
  Zone zone;
  plan::Definitions definitions;
  std::optional<Report> refused_reload;
  std::mutex compiler_mutex;
  std::shared_ptr<plan::PartsCompiler> compiler;  ///< Null until it is needed.
  std::atomic<std::size_t> planned = 0;
  std::atomic<bool> has_plan = false;

  std::mutex idle_mutex;
  std::condition_variable idle_changed;
  std::vector<std::function<void()>> done_handlers;  ///< The reactor's.
  std::atomic<bool> stopped = false;

  std::unique_ptr<runtime::Store> store;
  std::unique_ptr<asio::io_context> own_context;
  runtime::Reactor reactor;
  std::unique_ptr<runtime::Clock> clock;
  runtime::Registry registry;
  functions::Library library;
  std::unique_ptr<runtime::Runner> runner;
  Loop loop;
  std::thread thread;
  std::shared_ptr<Parts*> self = std::make_shared<Parts*>(this);  ///< For handlers that may outlive the scheduler.
};

Scheduler::Scheduler(SchedulerOptions options) : parts_(std::make_unique<Parts>(nullptr, std::move(options))) {}

Scheduler::Scheduler(asio::io_context& context, SchedulerOptions options)
    : parts_(std::make_unique<Parts>(&context, std::move(options))) {}

Scheduler::~Scheduler() = default;

void Scheduler::define(const std::string& name, HostFunction function) {
  parts_->library.define(name, as_job(std::move(function)));
  parts_->renew_compiler();
}

void Scheduler::add(const std::string& name, std::string_view phrase, HostFunction callable,
                    const AddOptions& options) {
  const std::scoped_lock lock(parts_->plan_mutex);
  const auto compiler = parts_->parts_compiler();
  const Instant now = std::chrono::floor<Duration>(parts_->clock->now());
  Job job = embed::callable_job(*compiler, name, phrase, as_job(std::move(callable)), options, now);
  // After a restart, a time that has passed may be one whose run is owed.
  if (job.spec->schedule->has_fixed_due_times() && !job.timeline(now).next_after(now) && !loop().job(name) &&
      !reader().job(name)) {
    throw PlanError({{.file = "<schedule>", .message = std::string{never_runs_message}}});
  }
  parts_->load_jobs({std::move(job)}, compiler->zones(), Loop::Load::add);
}

std::vector<std::string> Scheduler::plan(std::string_view text) {
  const std::scoped_lock lock(parts_->plan_mutex);
  const plan::Settings current = settings();
  return parts_->load(parts_->check(text, current, definitions()), current.zones, Loop::Load::add);
}

void Scheduler::replace(std::string_view text) {
  const std::scoped_lock lock(parts_->plan_mutex);
  const plan::Settings current = settings();
  parts_->load(parts_->check(text, current, {}), current.zones, Loop::Load::replace);
}

bool Scheduler::remove(const std::string& name) { return parts_->loop.unload(name); }

std::vector<runtime::JobBackfill> Scheduler::backfill(const std::string& job, const runtime::BackfillRequest& request) {
  return parts_->carry_out({.kind = runtime::Command::Kind::backfill, .job = job, .request = request}).backfills;
}

std::vector<runtime::Backfill> Scheduler::backfills(const std::string& job) const {
  if (auto status = loop().job(job)) return std::move(status->backfills);
  auto row = reader().job(job);
  return row ? std::move(row->progress.backfills) : std::vector<runtime::Backfill>{};
}

bool Scheduler::stop_backfill(const std::string& job) {
  return !parts_->carry_out({.kind = runtime::Command::Kind::stop_backfill, .job = job}).backfills.empty();
}

bool Scheduler::wait() {
  if (inside_job || parts_->reactor.strand().executor.running_in_this_thread()) {
    throw std::logic_error("wait() inside a job would wait for itself");
  }
  parts_->ensure_started();
  {
    std::unique_lock lock(parts_->idle_mutex);
    parts_->idle_changed.wait(lock, [this] { return parts_->loop.idle(); });
  }
  for (bool last_try = false; !last_try;) last_try = parts_->console.flush(reader_timeout) || parts_->stopped;
  const runtime::Health health = parts_->loop.health();
  if (health.store_refused) throw runtime::StoreError(runtime::StoreError::Kind::lasting, *health.store_failure);
  return !health.any_failed();
}

void Scheduler::when_done(std::function<void()> handler) {
  parts_->ensure_started();
  // Nothing may follow the post: on another thread, the handler may already have destroyed the scheduler.
  parts_->reactor.post([weak = std::weak_ptr{parts_->self}, handler = std::move(handler)]() mutable {
    const auto alive = weak.lock();
    if (!alive) return;
    Parts& parts = **alive;
    parts.done_handlers.emplace_back([weak, done = std::move(handler)] {
      const auto thrown = embed::thrown_by(done);
      if (const auto still = weak.lock(); thrown && still)
        (*still)->say(Event::Kind::error, "the host's when_done threw: " + *thrown);
    });
    if (parts.loop.idle()) parts.announce_idle();
  });
}

void Scheduler::stop(Duration grace) {
  parts_->stopped = true;
  parts_->loop.stop(grace);
}

plan::Settings Scheduler::settings() const { return parts_->settings(); }

plan::Definitions Scheduler::definitions() const { return parts_->current_definitions(); }

Zone Scheduler::default_zone(const SchedulerOptions& options, const ZoneDatabase& zones) {
  if (!options.zone.empty()) {
    if (auto zone = zones.find(options.zone)) return *std::move(zone);
    throw std::runtime_error(fmt::format("unknown time zone '{}'; {}", options.zone, zones.suggest(options.zone)));
  }
  Zone local = zones.local();
  const std::string shared = store::agree_on_zone(options.state, std::string{local.name()});
  if (shared == local.name()) return local;
  if (auto zone = zones.find(shared)) return *std::move(zone);
  throw std::runtime_error(fmt::format("the cluster's default zone is '{}', which this machine lacks", shared));
}

void Scheduler::load(plan::Plan plan, const std::shared_ptr<const ZoneDatabase>& zones, Loop::Load how) {
  const std::scoped_lock lock(parts_->plan_mutex);
  if (parts_->options.before_load) parts_->options.before_load(plan, *parts_->store);
  parts_->load(std::move(plan), zones, how);
}

std::optional<Report> Scheduler::refused_reload() const {
  const std::scoped_lock lock(parts_->names_mutex);
  return parts_->refused_reload ? parts_->refused_reload : parts_->calendar_keeper.refusal();
}

void Scheduler::set_refused_reload(std::optional<Report> cause) {
  const std::scoped_lock lock(parts_->names_mutex);
  parts_->refused_reload = std::move(cause);
}

void Scheduler::say(Event::Kind kind, std::string_view message) const { parts_->say(kind, message); }

Loop& Scheduler::loop() const { return parts_->loop; }

runtime::StoreReader& Scheduler::reader() const { return parts_->store->reader(); }

}  // namespace sched
