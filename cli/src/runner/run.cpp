#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <functional>
#include <future>
#include <ranges>
#include <set>
#include <thread>

#include "common/inputs.hpp"
#include "common/output.hpp"
#include "runner/default_state.hpp"
#include "runner/page.hpp"
#include "sched/control/discovery.hpp"
#include "sched/control/listener.hpp"
#include "sched/embed/plan_files.hpp"
#include "sched/os/file_system.hpp"
#include "sched/text/plural.hpp"

namespace sched::cli {
namespace {

using Say = runtime::Event::Kind;

constexpr Option keep_state_option{"--state", "FILE|URL", "Where to keep state: a file, postgresql://... or :memory:"};
constexpr Option fresh_option{"--fresh", "", "Start the plan's jobs over: their starts, counts and pauses"};
constexpr Option replace_plan_option{"--replace-plan", "", "In a cluster, take the place of another plan or zone"};
constexpr Option stay_option{"--stay", "", "Stay up when no job has a run left"};
constexpr Option grace_option{"--grace", "DURATION", "How long a stop waits for running jobs (default: 30s)"};
constexpr Option max_running_option{"--max-running", "N", "How many runs may go at once (default: from ulimit -n)"};
constexpr Option max_output_option{"--max-output", "SIZE",
                                   "The cap on all the output that history keeps (default: 1GiB)"};
constexpr Option once_option{"--once", "JOB",
                             "Run this job now, with no scheduler and no state; exit 1 unless it is ok"};
constexpr Option web_option{"--web", "[HOST:]PORT", "Serve the calendar page, on loopback unless a host is given"};
constexpr Option quiet_option{"--quiet", "", "Leave runs that go well out of the log"};
constexpr Option json_log_option{"--json", "", "Write the log as JSON, one object a line"};

/// The scheduler tells the main thread with this that it is done.
constexpr int done_signal = SIGUSR1;
/// And with this, that its output has been taken.
constexpr int delivered_signal = SIGUSR2;
/// And with this, that its state has been put back, perhaps into a new folder.
constexpr int restored_signal = SIGURG;

/// For this thread and all that it starts, so that only `sigwait` takes them. That also reaches a PID 1.
sigset_t block(std::initializer_list<int> numbers) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : numbers) sigaddset(&signals, number);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

sigset_t block_signals() {
  // A closed pipe and a file size limit are errors to report, not reasons to die.
  for (const int number : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(number, SIG_IGN));
  return block({SIGTERM, SIGINT, SIGHUP, done_signal, delivered_signal, restored_signal});
}

/// Takes it out of the environment, so that no job is given it. There must be no other thread yet.
std::optional<std::string> take_token(const char* variable) {
  const char* value = std::getenv(variable);
  std::optional<std::string> token = value != nullptr ? std::optional<std::string>{value} : std::nullopt;
  unsetenv(variable);
  return token;
}

/// The plans that have a place on disk, and so a state.
std::vector<std::string> lasting_paths(const Arguments& arguments) {
  std::vector<std::string> paths;
  for (const std::string& word : arguments.words) {
    if (word != "-" && plan::is_on_disk(word)) paths.push_back(word);
  }
  return paths;
}

/// As `accept`. Standard error is the log, so the reports show no line of the plan.
plan::Plan accept_redacted(plan::Plan plan, const Arguments& arguments) {
  std::ranges::transform(plan.reports, plan.reports.begin(), redacted);
  accept(plan.reports, arguments);
  return plan;
}

/// A scheduler, and the ways in to it.
struct Running {
  Running(const Arguments& arguments, const std::vector<std::string>& paths, const SchedulerOptions& options,
          const control::PageTokens& page_tokens)
      : scheduler(options),
        service(scheduler.reader(), {.loop = &scheduler.loop(),
                                     .context = [this] { return context(); },
                                     .identity = control::Identity::of(paths, options.state),
                                     .page = [this] { return addresses; }}) {
    if (const auto endpoint = arguments.value(web_option)) {
      page = open_page(service, *endpoint, page_tokens);
      addresses = page->addresses();
      // Other users can read the journal too.
      say_addresses(!page_tokens.steer && (logs_to_journal() || others_can_read(STDERR_FILENO)));
    }
    listen();
  }

  void say_addresses(bool hide_tokens) const {
    const auto& [steer, read] = addresses;
    const std::string bare = steer.substr(0, steer.find('?')) + " and needs a token, which 'sched page' prints";
    scheduler.say(Say::notice, "the page is at " + (hide_tokens ? bare : steer));
    if (!hide_tokens && !read.empty()) scheduler.say(Say::notice, "to read only, use " + read);
  }

  /// Also once more, if the state's folder has been deleted with the socket and the locks in it.
  void listen(DefaultState* state = nullptr) {
    try {
      if (state != nullptr) state->renew();
      if (listener && control::is_announced(service.identity())) return;
      listener.reset();
      listener.emplace(service);
    } catch (const std::runtime_error& error) {
      scheduler.say(Say::warning, fmt::format("commands cannot reach this scheduler: {}", error.what()));
    }
  }

  [[nodiscard]] control::SchedulerContext context() const {
    plan::Settings settings = scheduler.settings();
    return {std::move(settings.zones), std::move(settings.zone), scheduler.definitions(), scheduler.refused_reload()};
  }

  Scheduler scheduler;
  control::PageAddresses addresses;  ///< Set before there is a listener.
  control::Service service;
  std::optional<control::Listener> listener;
  std::shared_ptr<control::Page> page;
};

/// What may mend by itself is no refusal, so that a service manager starts the scheduler again.
template <class Step>
auto or_refuse(const Step& step) try {
  return step();
} catch (const control::EndpointBusy&) {
  throw;
} catch (const runtime::StoreError& error) {
  if (error.kind() == runtime::StoreError::Kind::passing) throw;
  refuse(error.what());
} catch (const std::runtime_error& error) {
  refuse(error.what());
}

SchedulerOptions options_from(const Arguments& arguments, const std::vector<std::string>& paths) {
  std::set<std::string> typed;
  for (const std::string& path : paths) typed.insert(control::typed_path(path));
  const auto max_output = arguments.value(max_output_option);
  return {.state = arguments.value(keep_state_option).value_or(std::string{memory_state}),
          .zone = arguments.value(zone_option).value_or(""),
          .max_running = arguments.number(max_running_option).value_or(0),
          .style = {.json = arguments.json(), .colour = use_colour(Destination::err)},
          .log_every_run = !arguments.has(quiet_option),
          .reap_orphans = true,
          .replace_plan = arguments.has(replace_plan_option),
          .max_output = max_output ? read_size(max_output_option.name, *max_output) : runtime::default_max_output,
          .plan_paths = fmt::format("{}", fmt::join(typed, " ")),
          .on_state_restored = [] { kill(getpid(), restored_signal); }};
}

/// The cluster's zone can be known too late: if the database was away when the plan was read.
void check_zone(const Zone& of_plan, const Zone& of_cluster) {
  if (of_plan.name() == of_cluster.name()) return;
  throw std::runtime_error(fmt::format("the cluster's default zone turned out to be {}, not {}: start this node again",
                                       of_cluster.name(), of_plan.name()));
}

/// Returns whether it was a signal that ended the wait.
bool serve(Running& running, DefaultState* state, embed::PlanFiles& files, const sigset_t& signals, Duration grace,
           bool stay) {
  Scheduler& scheduler = running.scheduler;
  const auto tell_when_done = [&] { scheduler.when_done([] { kill(getpid(), done_signal); }); };
  tell_when_done();
  bool stopping = false;
  for (int number = 0; sigwait(&signals, &number) == 0;) {
    if (number == done_signal) {
      if (!scheduler.loop().idle()) {
        tell_when_done();
      } else if (stopping || !stay || scheduler.loop().health().store_refused) {
        break;
      }
    } else if (number == restored_signal) {
      running.listen(state);
    } else if (number == SIGHUP) {
      if (!stopping) files.reload();
    } else if (number != delivered_signal) {
      const std::size_t going = scheduler.loop().health().running;
      const std::string runs = counted(going, "run");
      if (stopping) {
        scheduler.say(Say::notice, fmt::format("stopping {} now", runs));
      } else {
        scheduler.say(Say::notice,
                      going == 0 ? "stopping" : fmt::format("stopping: {} may go on for {}", runs, to_string(grace)));
      }
      scheduler.stop(grace);
      if (!std::exchange(stopping, true)) tell_when_done();
    }
  }
  return stopping;
}

/// For a plan that has ended by itself: waits for a slow reader for as long as it takes, or until a stop signal.
void deliver_output(Scheduler& scheduler, const sigset_t& signals) {
  scheduler.loop().stop({});  // A job that was added now would never run.
  const std::jthread waiter([&scheduler] {
    scheduler.wait();
    kill(getpid(), delivered_signal);
  });
  for (int number = 0; sigwait(&signals, &number) == 0 && number != delivered_signal;) {
    if (number == SIGTERM || number == SIGINT) scheduler.stop({});
  }
}

/// For a scheduler that is done without having met a single occurrence.
Exit explain_idleness(const Scheduler& scheduler) {
  const bool ran_before = !scheduler.reader().history({.most = 1}).empty();
  scheduler.say(Say::warning, ran_before ? "nothing is left to run: every job has finished; --fresh starts them over"
                                         : "nothing to run: no job has a coming occurrence; --stay keeps it up");
  return ran_before ? Exit::fine : Exit::failed;
}

/// Refuses if a scheduler of these plans has a run of the job going. One that does not answer is passed over.
void refuse_overlap(const std::vector<std::string>& paths, const std::string& job) try {
  const std::string request = JsonLine{}.text("request", "list").bytes("job", job).line();
  const auto check = [&job](std::string_view line) {
    const JsonValue listed = JsonValue::parse(line).value_or(JsonValue{});
    if (listed["runs"].items.empty()) return;
    refuse(fmt::format("the plan's scheduler is running '{}', and the job's runs may not overlap",
                       listed["runs"].items.front()["run"].text),
           fmt::format("'sched trigger {}' runs it there, once that run has ended", job));
  };
  for (const control::Sighting& seen : control::discover(paths, std::nullopt)) {
    const Descriptor socket = seen.socket.empty() ? Descriptor{} : control::connect_to(seen.socket);
    if (socket) static_cast<void>(control::exchange(socket, request, std::chrono::seconds{10}, check));
  }
} catch (const std::runtime_error&) {
  return;
}

/// The trigger that `--once`, `--due` and `--with` stand for.
runtime::Command once_command(const Arguments& arguments, const Jobs& jobs, plan::Settings settings) {
  const std::string name = arguments.value(once_option).value_or("");
  const auto job = std::ranges::find_if(jobs, [&](const Job& each) { return same_name(each.name, name); });
  if (job == jobs.end()) {
    const auto names = std::views::transform(jobs, &Job::name);
    const std::string guess = did_you_mean(name, std::vector<std::string_view>(names.begin(), names.end()));
    refuse(fmt::format("the plan has no job named '{}'", name),
           guess.empty() ? "'sched explain PLAN' names the jobs" : guess);
  }
  runtime::Command command{.job = name, .wait = true, .params = params_given(arguments)};
  settings.zone = job->spec->schedule->zone();
  command.due = moment_given(arguments, due_option, settings, plan::Side::past);
  const std::vector<std::string> paths = lasting_paths(arguments);
  if (!paths.empty() && job->spec->task->overlap != ast::Overlap::allow) refuse_overlap(paths, job->name);
  return command;
}

/// The plan's other jobs are there only for a step to trigger.
Exit run_once(const Arguments& arguments) {
  for (const Option& option : {keep_state_option, fresh_option, replace_plan_option, stay_option, web_option,
                               max_output_option, grace_option}) {
    if (arguments.has(option))
      refuse(fmt::format("--once runs no scheduler and keeps no state, so it takes no {}", option.name));
  }
  const plan::Settings settings = settings_from(arguments, plan::Settings::Purpose::run);
  plan::Plan plan = accept_redacted(plan::load(plan_inputs(arguments), settings), arguments);
  runtime::Command command = once_command(arguments, plan.jobs, settings);
  SchedulerOptions options = options_from(arguments, {});
  options.triggers_only = true;

  const sigset_t signals = block_signals();
  std::promise<runtime::CommandResult> result;
  auto answer = result.get_future();
  Scheduler scheduler(options);
  scheduler.load(std::move(plan), settings.zones, runtime::Loop::Load::replace);
  scheduler.loop().submit(std::move(command),
                          [&result](runtime::CommandResult ended) { result.set_value(std::move(ended)); });
  scheduler.when_done([] { kill(getpid(), done_signal); });
  bool stopped = false;
  for (int number = 0; sigwait(&signals, &number) == 0 && number != done_signal;) {
    if (number != SIGTERM && number != SIGINT && number != SIGHUP) continue;
    stopped = true;
    scheduler.stop({});
  }
  const bool ok = answer.get().outcome == runtime::Outcome::ok;
  if (!stopped) deliver_output(scheduler, signals);
  return ok ? Exit::fine : Exit::failed;
}

Exit run_run(const Arguments& arguments) {
  const control::PageTokens page_tokens{take_token(control::token_variable), take_token(control::read_token_variable)};
  if (arguments.has(once_option)) return run_once(arguments);
  if (arguments.has(due_option) || arguments.has(with_option)) refuse("--due and --with are for --once");
  block({SIGHUP});  // It waits for the plan to be read. A stop signal still ends that at once.
  plan::Settings settings = settings_from(arguments, plan::Settings::Purpose::run);
  const auto grace_text = arguments.value(grace_option);
  const Duration grace = grace_text ? read_duration(grace_option.name, *grace_text) : std::chrono::seconds{30};
  const auto paths = lasting_paths(arguments);
  SchedulerOptions options = options_from(arguments, paths);
  const auto default_zone = [&] { return Scheduler::default_zone(options, *settings.zones); };
  const Zone own_zone = std::exchange(settings.zone, or_refuse(default_zone));
  std::unique_ptr<DefaultState> state;
  std::unique_ptr<Running> running;
  embed::PlanFiles files(plan_inputs(arguments));  // Declared later, so that no reload outlives the scheduler.
  plan::Plan plan = accept_redacted(files.read(settings), arguments);

  const sigset_t signals = block_signals();
  or_refuse([&] {
    if (!paths.empty() && !arguments.has(keep_state_option)) {
      state = std::make_unique<DefaultState>(paths);
      state->lock(plan);
      options.state = state->location();
      options.before_load = std::bind_front(&DefaultState::take_over, state.get());
    }
    running = std::make_unique<Running>(arguments, paths, options, page_tokens);
  });
  Scheduler& scheduler = running->scheduler;
  check_zone(settings.zone, scheduler.settings().zone);
  if (settings.zone.name() != own_zone.name()) {
    scheduler.say(Say::notice, fmt::format("rules that name no zone are in the cluster's, {}", settings.zone.name()));
  }
  if (!arguments.has(quiet_option)) {
    const std::size_t jobs = plan.jobs.size();
    scheduler.say(Say::notice, fmt::format("starting with {} {} in the plan", jobs, plural(jobs, "job")));
  }
  using Load = runtime::Loop::Load;
  or_refuse([&] {
    scheduler.load(std::move(plan), settings.zones, arguments.has(fresh_option) ? Load::fresh : Load::replace);
  });
  files.watch(scheduler);
  const bool stopped = serve(*running, state.get(), files, signals, grace, arguments.has(stay_option));

  const runtime::Health health = scheduler.loop().health();
  if (health.store_refused) {
    if (health.starting) check_zone(settings.zone, default_zone());
    refuse(*health.store_failure);
  }
  if (stopped) return health.cut_short > 0 ? Exit::failed : Exit::fine;
  deliver_output(scheduler, signals);
  if (std::ranges::all_of(health.outcomes, [](auto count) { return count == 0; })) return explain_idleness(scheduler);
  return health.any_failed() ? Exit::failed : Exit::fine;
}

const Registration run_command{
    {.name = "run",
     .usage = "PLAN...",
     .words = {0, any_number},
     .details = "PLAN is a file, a folder, or - for standard input. It runs until no job has an occurrence left.\n"
                "A file or folder keeps its state under $XDG_STATE_HOME/sched, and is reloaded when it is saved\n"
                "or on SIGHUP. SIGTERM or SIGINT stops it; a second one stops the running jobs too.\n"
                "--once exits 2 while the plan's scheduler is running the job, unless that has 'overlap allow'.",
     .options = {inline_option, zone_option, keep_state_option, fresh_option, replace_plan_option, stay_option,
                 web_option, grace_option, max_running_option, max_output_option, once_option, due_option, with_option,
                 crontab_option, system_option, user_option, quiet_option, json_log_option},
     .examples = {"sched run jobs.sched", "sched run -e 'every 1 s 3 times do print \"hi\"'",
                  "sched run jobs.sched --once backup", "sched run jobs.sched --web 8080",
                  "sched run jobs.sched --state postgresql://db/jobs"},
     .run = run_run}};

}  // namespace
}  // namespace sched::cli
