// An input is some lines: a request as the socket takes it, `>` and one as the page takes it, or `+` for time to pass.
// `@` and any bytes are the schedule of an `add` that is otherwise sound.
// The loop is real. Its state is in memory, and no action is carried out.
#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <sstream>
#include <thread>

#include "checks.hpp"
#include "request.hpp"
#include "sched/control/service.hpp"
#include "support/manual_clock.hpp"

namespace sched::fuzz {
namespace {

constexpr int most_lines = 8;
constexpr const char* plan_text =
    "quiet: [22:00 - 06:00]\n"
    "greet: open func [who] [print :who]\n"
    "tick: every 10 mn not quiet do greet \"you\" jitter 1 mn\n"
    "bad: daily 3 times do fail missed all on-failure print 1\n"
    "once: in 1 s do print 2\n";

/// A run ends at once, and fails if its job is named `bad`.
class IdleRunner : public runtime::Runner {
 public:
  explicit IdleRunner(runtime::Reactor& reactor) : reactor_{reactor} {}

  std::unique_ptr<runtime::Run> start(runtime::RunRequest request,
                                      std::function<void(runtime::RunResult)> done) override {
    auto run = std::make_unique<IdleRun>();
    const auto outcome = request.job == "bad" ? runtime::Outcome::failed : runtime::Outcome::ok;
    reactor_.post([alive = std::weak_ptr{run->alive}, done = std::move(done), outcome] {
      if (!alive.expired()) done({.outcome = outcome, .attempt = 1, .output = "caf\xE9\n"});
    });
    return run;
  }

 private:
  struct IdleRun : runtime::Run {
    void resume() override {}
    void forgo_retries() override {}
    void stop(Force /*force*/, const std::string& /*reason*/) override {}
    std::shared_ptr<bool> alive = std::make_shared<bool>();
  };

  runtime::Reactor& reactor_;
};

/// Whatever its schedule says, a job in parts does what it would do with the plainest one.
void check_schedule_is_alone(const AddedJob& added, const Job& job, const plan::Settings& settings,
                             const plan::Definitions& definitions) {
  AddedJob plain = added;
  plain.schedule = "daily";
  const plan::Plan reference = plan::load_added(plain, settings, definitions);
  const std::string typed = added.schedule.value_or("");
  require(reference.jobs.size() == 1, "no schedule makes an action sound", typed);
  const Task& task = *job.spec->task;
  const Task& wanted = *reference.jobs.front().spec->task;
  require(job.name.empty(), "no schedule names its job", typed);
  require(*task.action() == *wanted.action(), "no schedule changes a job's steps, options or params", typed);
  require(task.links() == wanted.links(), "no schedule ties a job to another, or to a pool", typed);
  const Scope& scope = *task.scope;
  require(scope.folder == wanted.scope->folder && scope.env.entries() == wanted.scope->env.entries() &&
              scope.functions == wanted.scope->functions && scope.user.empty(),
          "no schedule changes where or how a job runs", typed);
  const Schedule& schedule = *job.spec->schedule;
  for (std::size_t rule = 0; rule < schedule.size(); ++rule) {
    require(schedule.preset(rule).empty(), "no schedule has a preset", typed);
  }
  const std::string sets = '\n' + schedule.text().sets;
  require(sets.find("\n%") == std::string::npos, "no schedule names a file", typed);
}

std::string add_request(std::string_view schedule) {
  JsonLine request = JsonLine{}.text("request", "add").text("name", "typed").boolean("replace", true);
  return request.bytes("schedule", schedule).text("call", "greet").raw("params", R"({"who":"me"})").object();
}

class IdleScheduler {
 public:
  explicit IdleScheduler(plan::Settings settings) : settings_{std::move(settings)} {
    loop_.load(std::move(plan_.jobs), runtime::Loop::Load::replace);
    clock_.settle();
  }

  void pass_time() {
    clock_.advance(std::chrono::seconds{1});
    clock_.step(std::chrono::hours{25});
  }

  /// An order waits for the loop, so the request gets a thread of its own.
  std::string ask(std::string_view request) {
    std::string reply;
    bool answered = false;
    const auto work = asio::make_work_guard(context_);
    const std::jthread client{[&] {
      reply = request.starts_with('>') ? ask_as_page(request.substr(1)) : service_.answer(request);
      reactor_.post([&answered] { answered = true; });
    }};
    context_.restart();
    while (!answered) context_.run_one();
    clock_.settle();
    return reply;
  }

 private:
  std::string ask_as_page(std::string_view request) {
    std::string reply;
    const auto sink = [&reply](std::string_view lines) { return !reply.append(lines).empty(); };
    control::dispatch(service_.view(), {.access = control::Access::steer}, request, sink);
    return reply;
  }

  std::optional<Job> compile(const AddedJob& added, Reports& reports) const {
    plan::Plan one = plan::load_added(added, settings_, plan_.definitions);
    reports = std::move(one.reports);
    if (added.schedule && !one.jobs.empty())
      check_schedule_is_alone(added, one.jobs.front(), settings_, plan_.definitions);
    require(!added.by_token || (added.text.empty() && same_name(added.call, "greet")),
            "a token calls only an open function", added.text + added.call);
    return one.jobs.empty() ? std::nullopt : std::optional{one.jobs.front()};
  }

  plan::Settings settings_;
  plan::Plan plan_ = plan::load({{plan::Input::Kind::text, "plan", plan_text}}, settings_);
  asio::io_context context_;
  runtime::Reactor reactor_{context_};
  runtime::ManualClock clock_{context_, settings_.now};
  IdleRunner runner_{reactor_};
  std::unique_ptr<runtime::Store> store_ = runtime::make_memory_store();
  runtime::Loop loop_{reactor_,
                      clock_,
                      *store_,
                      runner_,
                      {.threads = false, .compile = std::bind_front(&IdleScheduler::compile, this)}};
  control::Service service_{
      store_->reader(),
      {.loop = &loop_,
       .context = [this] { return control::SchedulerContext{settings_.zones, settings_.zone, plan_.definitions}; },
       .clock = &clock_}};
};

void check_reply(const std::string& reply) {
  std::istringstream lines{reply};
  std::optional<control::Closing> closing;
  for (std::string line; std::getline(lines, line);) {
    require(!closing, "nothing follows the closing line", line);
    require(JsonValue::parse(line).has_value(), "each line of a reply is JSON", line);
    closing = control::Closing::from(line);
  }
  require(closing && reply.ends_with('\n'), "a reply has a closing line", reply);
  require(closing->status != 2 || !closing->error.empty(), "a refusal has a cause", reply);
  // With a scheduler that is up and a store in memory, only an escaped exception fails with a library's words.
  for (const std::string_view words : {"std::", "basic_string", "bad optional", "bad_", "::at", "_M_"}) {
    require(closing->status != 1 || closing->error.find(words) == std::string::npos, "no exception escapes", reply);
  }
}

}  // namespace

void try_input(std::string_view input) {
  IdleScheduler scheduler{settings_for(input)};
  std::istringstream lines{std::string{input}};
  std::string line;
  for (int count = 0; count < most_lines && std::getline(lines, line); ++count) {
    if (line == "+") {
      scheduler.pass_time();
    } else if (line.starts_with('@')) {
      check_reply(scheduler.ask('>' + add_request(line.substr(1))));
    } else {
      check_reply(scheduler.ask(line));
    }
  }
}

}  // namespace sched::fuzz
