#include "rig.hpp"

#include <asio/io_context.hpp>
#include <cstdlib>
#include <future>
#include <sstream>
#include <thread>

#include "sched/control/client.hpp"
#include "sched/store/open.hpp"
#include "support/catch.hpp"

namespace sched::control::testing {
namespace {

using runtime::Outcome;

class PretendRunner : public runtime::Runner {
 public:
  PretendRunner(runtime::Clock& clock, const Rig& rig) : clock_{clock}, rig_{rig} {}

  std::unique_ptr<runtime::Run> start(runtime::RunRequest request,
                                      std::function<void(runtime::RunResult)> done) override {
    runtime::RunResult result{.outcome = Outcome::ok, .exit = 0, .attempt = 1, .output = rig_.output};
    if (request.job.starts_with("bad")) result = {Outcome::failed, 3, 2, "exit status 3"};
    const Duration takes = request.job.starts_with("slow") ? std::chrono::minutes{90} : Duration{250};
    auto run = std::make_unique<Pretence>();
    run->timer = clock_.after(takes, [done = std::move(done), result] { done(result); });
    return run;
  }

 private:
  struct Pretence : runtime::Run {
    void resume() override {}
    void forgo_retries() override {}
    void stop(Force /*force*/, const std::string& /*reason*/) override {}
    std::unique_ptr<runtime::Timer> timer;
  };

  runtime::Clock& clock_;
  const Rig& rig_;
};

/// A real reader, which the rig can make fail or pass for a cluster's.
class RiggedReader : public runtime::StoreReader {
 public:
  RiggedReader(runtime::StoreReader& real, Rig& rig) : real_{real}, rig_{rig} {}

  std::vector<runtime::JobRow> jobs() override { return real().jobs(); }
  std::optional<runtime::JobRow> job(const std::string& name) override { return real().job(name); }
  std::vector<runtime::RunRecord> history(const runtime::HistoryQuery& query) override { return real().history(query); }
  std::vector<runtime::JobSummary> summaries() override { return real().summaries(); }
  std::vector<runtime::SpanCount> tally(const std::vector<Instant>& bounds,
                                        const std::optional<std::string>& job) override {
    return real().tally(bounds, job);
  }
  [[nodiscard]] bool shared() const override { return !rig_.nodes.empty(); }
  std::vector<runtime::NodeStatus> nodes() override { return rig_.nodes; }
  std::vector<runtime::CommandResult> post_all(std::span<const runtime::Command> commands,
                                               const std::stop_token& /*stop*/) override {
    std::vector<runtime::CommandResult> results;
    for (const runtime::Command& command : commands) {
      rig_.posted.push_back(command);
      results.push_back({.job = command.job});
    }
    return results;
  }

 private:
  runtime::StoreReader& real() {
    if (rig_.archive_fails) throw runtime::StoreError{runtime::StoreError::Kind::passing, "the disk is away"};
    return real_;
  }

  runtime::StoreReader& real_;
  Rig& rig_;
};

std::string spelled(const JsonValue& value) {
  if (value.null()) return "-";
  return value.kind == JsonValue::Kind::text ? value.text : std::to_string(value.number);
}

}  // namespace

Home::Home(const std::string& below) { setenv("XDG_STATE_HOME", (path / below).c_str(), 1); }

struct Rig::Parts {
  Parts(Rig& owner, std::string text, std::string where, const std::vector<std::string>& paths)
      : rig{owner}, plan{std::move(text)}, state{std::move(where)}, identity{Identity::of(paths, state)} {}

  [[nodiscard]] plan::Settings settings() const {
    return {.zones = zones, .folder = "/", .now = std::chrono::floor<Duration>(clock.now())};
  }

  void serve(runtime::StoreReader& real) {
    reader = std::make_unique<RiggedReader>(real, rig);
    service = std::make_unique<Service>(*reader,
                                        Service::Settings{.loop = loop.get(), .identity = identity, .clock = &clock});
  }

  Rig& rig;
  std::string plan;
  std::string state;
  Identity identity;
  std::shared_ptr<const ZoneDatabase> zones = std::make_shared<ZoneDatabase>();
  asio::io_context context;
  runtime::Reactor reactor{context};
  runtime::ManualClock clock{context, std::chrono::sys_days{std::chrono::year{2027} / 1 / 1}};
  PretendRunner runner{clock, rig};
  std::unique_ptr<runtime::Store> store;
  std::unique_ptr<runtime::StoreReader> stored;
  std::unique_ptr<runtime::Loop> loop;
  std::unique_ptr<RiggedReader> reader;
  std::unique_ptr<Service> service;
};

Rig::Rig(std::string plan, std::string state, const std::vector<std::string>& paths)
    : parts_{std::make_unique<Parts>(*this, std::move(plan), std::move(state), paths)} {
  start();
}

Rig::~Rig() = default;

void Rig::start() {
  const auto compile = [this](const AddedJob& added, Reports& reports) {
    plan::Plan plan = plan::load_added(added, parts_->settings(), {});
    reports = std::move(plan.reports);
    return plan.jobs.empty() ? std::nullopt : std::optional{plan.jobs.front()};
  };
  parts_->store = store::open(parts_->state);
  parts_->loop = std::make_unique<runtime::Loop>(
      parts_->reactor, parts_->clock, *parts_->store, parts_->runner,
      runtime::Loop::Settings{.threads = false, .compile = compile, .restore = [](const runtime::Timing& timing) {
                                return plan::restore(timing.schedule, std::make_shared<ZoneDatabase>(),
                                                     timing.language);
                              }});
  parts_->serve(parts_->store->reader());
  load(parts_->plan);
}

void Rig::load(std::string plan) {
  parts_->plan = plan;
  plan::Plan loaded = plan::load({{plan::Input::Kind::text, "p", std::move(plan)}}, parts_->settings());
  REQUIRE_FALSE(has_errors(loaded.reports));
  parts_->loop->load(std::move(loaded.jobs), runtime::Loop::Load::replace);
  settle();
}

void Rig::shut_down() {
  parts_->loop.reset();
  parts_->store.reset();
  parts_->stored = store::open_reader(parts_->state);
  parts_->serve(*parts_->stored);
}

void Rig::advance(Duration by) { parts_->clock.advance(by); }

void Rig::settle() { parts_->clock.settle(); }

Service& Rig::service() { return *parts_->service; }

std::string Rig::ask(const std::string& request) {
  auto reply = std::async(std::launch::async, [&] { return service().answer(request); });
  while (reply.wait_for(Duration{}) != std::future_status::ready) {
    settle();
    std::this_thread::yield();
  }
  return reply.get();
}

std::string Rig::ask(const std::string& request, const std::vector<std::string_view>& members) {
  std::istringstream reply{ask(request)};
  std::string said;
  for (std::string line; std::getline(reply, line);) {
    if (const auto closing = Closing::from(line)) {
      if (closing->status != 0) said += std::to_string(closing->status) + ": " + closing->error;
      if (!closing->hint.empty()) said += " (" + closing->hint + ")";
      continue;
    }
    const JsonValue item = JsonValue::parse(line).value();
    for (const std::string_view member : members) said += spelled(item[member]) + ' ';
    said.back() = '\n';
  }
  return said;
}

}  // namespace sched::control::testing
