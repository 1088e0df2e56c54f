// A runner on the manual clock, fed with jobs as text.
#pragma once

#include <fmt/format.h>

#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>

#include "sched/plan/plan.hpp"
#include "sched/runtime/registry.hpp"
#include "support/catch.hpp"
#include "support/manual_clock.hpp"

namespace sched::testing {

using namespace std::chrono_literals;
using runtime::Outcome;

inline constexpr Instant rig_start = std::chrono::sys_days{std::chrono::year{2027} / 1 / 4};

struct CapturedOutput final : runtime::Output {
  void write(std::string_view /*job*/, runtime::Stream stream, std::string_view lines) override {
    (stream == runtime::Stream::out ? out : err) += lines;
  }
  [[nodiscard]] bool takes_open_lines() const override { return open_lines; }
  bool hold_back(runtime::Stream /*stream*/, const std::function<void()>& resume) override {
    if (holding) held.push_back(resume);
    return holding;
  }
  void release() {
    holding = false;
    for (const auto& resume : std::exchange(held, {})) resume();
  }

  std::string out;
  std::string err;
  bool open_lines = false;
  bool holding = false;
  std::vector<std::function<void()>> held;
};

struct Started {
  std::unique_ptr<runtime::Run> run;
  std::optional<runtime::RunResult> result;
};

struct RunnerRig {
  /// `action` is what follows `do`; `preamble` holds the lines above the job.
  runtime::RunRequest request(const std::string& action) const {
    const plan::Settings settings{.zones = std::make_shared<ZoneDatabase>(),
                                  .folder = folder,
                                  .now = rig_start,
                                  .host_functions = function_names,
                                  .purpose = plan::Settings::Purpose::preview};
    const std::string text = fmt::format("{}\njob: {} do {}\n", preamble, schedule, action);
    const plan::Plan loaded = plan::load({{plan::Input::Kind::text, "test", text}}, settings);
    for (const Report& report : loaded.reports) UNSCOPED_INFO(render(report));
    REQUIRE(loaded.jobs.size() == 1);
    return {.job = "job", .number = 7, .due = rig_start, .spec = loaded.jobs.front().spec};
  }

  std::unique_ptr<Started> start(runtime::RunRequest asked) {
    auto started = std::make_unique<Started>();
    started->run = runner->start(std::move(asked), [self = started.get()](runtime::RunResult result) {
      self->run.reset();
      self->result = std::move(result);
    });
    clock.settle();
    return started;
  }
  std::unique_ptr<Started> start(const std::string& action) { return start(request(action)); }

  /// Serves real processes, sockets and threads. The manual clock moves by `tick` each time round.
  void until(const std::function<bool()>& condition, Duration tick = {}) {
    const auto work = asio::make_work_guard(context);
    const auto deadline = std::chrono::steady_clock::now() + 60s;
    while (!condition()) {
      if (std::chrono::steady_clock::now() > deadline) FAIL("the condition never held");
      context.restart();
      context.run_one_for(10ms);
      clock.advance(tick);
    }
  }

  runtime::RunResult finish(const std::unique_ptr<Started>& started, Duration tick = {}) {
    until([&] { return started->result.has_value(); }, tick);
    return *started->result;
  }
  runtime::RunResult run(const std::string& action) { return finish(start(action)); }

  std::string preamble;
  std::string schedule = "every day";
  std::filesystem::path folder = "/";
  std::vector<std::string> function_names;

  asio::io_context context;
  runtime::Reactor reactor{context};
  runtime::ManualClock clock{context, rig_start};
  runtime::Registry registry;
  CapturedOutput output;
  std::unique_ptr<runtime::Runner> runner = runtime::make_runner(reactor, clock, registry, output);
};

/// `failed, exit 3, attempt 2: why`
inline std::string summary(const runtime::RunResult& result) {
  std::string text{to_string(result.outcome)};
  if (result.exit) text += fmt::format(", exit {}", *result.exit);
  if (result.attempt != 1) text += fmt::format(", attempt {}", result.attempt);
  return result.detail.empty() ? text : text + ": " + result.detail;
}

}  // namespace sched::testing
