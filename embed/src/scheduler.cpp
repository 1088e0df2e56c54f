#include "sched/embed/scheduler.hpp"

#include <fmt/format.h>

#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <condition_variable>
#include <future>
#include <thread>

#include "planner.hpp"
#include "sched/runtime/strand.hpp"
#include "sched/store/open.hpp"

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

}  // namespace

PlanError::PlanError(Reports reports)
    : std::runtime_error(render_errors(reports)), reports_(std::make_shared<const Reports>(std::move(reports))) {}

/// Declared in the order in which they depend on each other.
class Scheduler::Parts {
 public:
  Parts(asio::io_context* host_context, SchedulerOptions given,
        const embed::Zones& zones = std::make_shared<const ZoneDatabase>())
      : options(std::move(given)),
        console({.style = options.style}),
        first_zone(default_zone(options, *zones)),
        store(store::open(options.state, {.warn = [this](std::string_view message) { log.warn(message); },
                                          .on_restored = options.on_state_restored,
                                          .max_output = options.max_output,
                                          .plan = options.plan_paths,
                                          .replace_plan = options.replace_plan,
                                          .zone = std::string{first_zone.name()},
                                          .zone_chosen = !options.zone.empty()})),
        own_context(host_context != nullptr ? nullptr : std::make_unique<asio::io_context>(1)),
        reactor(host_context != nullptr ? *host_context : *own_context),
        clock(runtime::make_system_clock(reactor)),
        library(reactor, *clock, registry, output(),
                {.submit = [this](auto command, auto answer) { loop.submit(std::move(command), std::move(answer)); },
                 .reap_orphans = options.reap_orphans,
                 .state = options.state,
                 .log = std::ref(log)}),
        planner({options, console, log, *store, library, loop}, zones, first_zone),
        runner(runtime::make_runner(reactor, *clock, registry, output(), std::ref(log))),
        loop(reactor, *clock, *store, *runner,
             {.max_running = options.max_running > 0 ? options.max_running : functions::default_max_running(),
              .triggers_only = options.triggers_only,
              .log = std::ref(log),
              .compile = std::bind_front(&embed::Planner::compile, &planner),
              .lint = plan::lint_added,
              .restore =
                  [this](const runtime::Timing& timing) {
                    return plan::restore(timing.schedule, planner.zones(), timing.language);
                  },
              .respell =
                  [](const AddedJob& added, const runtime::Timing& timing) {
                    return plan::respell(added, timing.schedule, timing.language);
                  },
              .on_idle = [this] { announce_idle(); },
              .on_lease = [this](runtime::SteadyTime until) { library.renew_lease(store->lease_id(), until); }}) {
    if (!own_context) return;
    thread = std::thread([this] {
      const auto work = asio::make_work_guard(*own_context);
      own_context->run();
    });
  }

  ~Parts() {
    planner.stop();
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

  /// Waits for the answer, and throws unless it is `done`.
  runtime::CommandResult carry_out(runtime::Command command) {
    if (reactor.strand().executor.running_in_this_thread()) {
      throw std::logic_error("on the scheduler's own thread this call would wait for itself");
    }
    planner.ensure_started();
    auto promise = std::make_shared<std::promise<runtime::CommandResult>>();
    std::future<runtime::CommandResult> answer = promise->get_future();
    loop.submit(std::move(command), [promise = std::move(promise)](runtime::CommandResult result) {
      promise->set_value(std::move(result));
    });
    runtime::CommandResult result = answer.get();
    if (result.status != runtime::CommandResult::Status::done) throw std::runtime_error(result.message);
    return result;
  }

  /// On the reactor.
  void announce_idle() {
    const std::scoped_lock lock(idle_mutex);
    idle_changed.notify_all();
    // Posted, since a handler may destroy the scheduler.
    for (auto& handler : std::exchange(done_handlers, {})) reactor.post(std::move(handler));
  }

  const SchedulerOptions options;
  functions::Console console;
  embed::EventLog log{options, console};
  embed::GuardedOutput host_output{options.output, log};
  const Zone first_zone;

  std::mutex idle_mutex;
  std::condition_variable idle_changed;
  std::vector<std::function<void()>> done_handlers;  ///< The reactor's.
  std::atomic<bool> stopped = false;
  std::mutex refusal_mutex;
  std::optional<Report> refused_reload;

  std::unique_ptr<runtime::Store> store;
  std::unique_ptr<asio::io_context> own_context;
  runtime::Reactor reactor;
  std::unique_ptr<runtime::Clock> clock;
  runtime::Registry registry;
  functions::Library library;
  embed::Planner planner;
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
  parts_->planner.define(name, as_job(std::move(function)));
}

void Scheduler::add(const std::string& name, std::string_view phrase, HostFunction callable,
                    const AddOptions& options) {
  parts_->planner.add(name, phrase, as_job(std::move(callable)), options);
}

std::vector<std::string> Scheduler::plan(std::string_view text) {
  return parts_->planner.load_text(text, Loop::Load::add);
}

void Scheduler::replace(std::string_view text) { parts_->planner.load_text(text, Loop::Load::replace); }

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
  parts_->planner.ensure_started();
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
  parts_->planner.ensure_started();
  // Nothing may follow the post: on another thread, the handler may already have destroyed the scheduler.
  parts_->reactor.post([weak = std::weak_ptr{parts_->self}, handler = std::move(handler)]() mutable {
    const auto alive = weak.lock();
    if (!alive) return;
    Parts& parts = **alive;
    parts.done_handlers.emplace_back([weak, done = std::move(handler)] {
      const auto thrown = embed::thrown_by(done);
      if (const auto still = weak.lock(); thrown && still)
        (*still)->log.say(Event::Kind::error, "the host's when_done threw: " + *thrown);
    });
    if (parts.loop.idle()) parts.announce_idle();
  });
}

void Scheduler::stop(Duration grace) {
  parts_->stopped = true;
  parts_->loop.stop(grace);
}

plan::Settings Scheduler::settings() const { return parts_->planner.settings(); }

plan::Definitions Scheduler::definitions() const { return parts_->planner.definitions(); }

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
  parts_->planner.load(std::move(plan), zones, how);
}

std::optional<Report> Scheduler::refused_reload() const {
  const std::scoped_lock lock(parts_->refusal_mutex);
  return parts_->refused_reload ? parts_->refused_reload : parts_->planner.calendars().refusal();
}

void Scheduler::set_refused_reload(std::optional<Report> cause) {
  const std::scoped_lock lock(parts_->refusal_mutex);
  parts_->refused_reload = std::move(cause);
}

void Scheduler::say(Event::Kind kind, std::string_view message) const { parts_->log.say(kind, message); }

Loop& Scheduler::loop() const { return parts_->loop; }

runtime::StoreReader& Scheduler::reader() const { return parts_->store->reader(); }

}  // namespace sched
