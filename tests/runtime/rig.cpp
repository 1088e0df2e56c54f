#include "runtime/rig.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <asio/io_context.hpp>
#include <cstdlib>

#include "runtime/fakes.hpp"
#include "sched/store/open.hpp"
#include "support/catch.hpp"
#include "support/temporary_folder.hpp"

namespace sched::testing {
namespace {

using runtime::Outcome;
using runtime::RunResult;

std::string time_of(Instant instant) { return iso(instant).substr(11, 8); }

}  // namespace

Instant at(const std::string& moment) {
  return jobs_of("at " + moment + " do quick").front().timeline({}).next_after({})->at;
}

struct Rig::Parts final : runtime::Runner, runtime::Store {
  Parts(Rig& owner, Instant start) : rig(owner), clock(context, start) {}

  std::unique_ptr<runtime::Run> start(runtime::RunRequest request, std::function<void(RunResult)> done) override {
    const std::string function = std::get<ast::Call>(request.spec->task->action()->step.value).name;
    auto run = std::make_unique<FakeRun>(reactor, going, request, std::move(done));
    if (request.hook && rig.hooks_fail && rig.at_a_request) request.hook->delivery->request_failed = true;
    if (request.hook || function != "slow") {
      run->end((request.hook ? rig.hooks_fail : function == "broken") ? Outcome::failed : Outcome::ok);
    }
    rig.requests.emplace_back(std::move(request), clock.now());
    return run;
  }

  runtime::Update commit(const runtime::Batch& batch) override {
    if (rig.store_fails) throw runtime::StoreError(runtime::StoreError::Kind::passing, "the disk is full");
    ++rig.commits;
    return store->commit(batch);
  }
  runtime::StoreReader& reader() override { return store->reader(); }
  [[nodiscard]] bool durable() const override { return store->durable(); }

  Rig& rig;
  asio::io_context context;
  runtime::Reactor reactor{context};
  runtime::ManualClock clock;
  std::list<FakeRun*> going;
  std::optional<sched::testing::TemporaryFolder> folder;
  std::unique_ptr<runtime::Store> store;
};

Rig::Rig(State state, const std::string& start) : parts_(std::make_unique<Parts>(*this, at(start))) {
  if (state == State::sqlite) parts_->folder.emplace();
}

Rig::~Rig() { crash(); }

void Rig::load(const std::string& text, runtime::Loop::Load how) {
  if (!loop_) {
    parts_->store.reset();
    parts_->store = store::open(parts_->folder ? (parts_->folder->path / "state.db").string() : ":memory:");
    runtime::Loop::Settings settings = loop_settings();
    settings.max_running = max_running;
    settings.log = [this](const runtime::Event& event) {
      if (event.run == nullptr) log.emplace_back(event.message);
    };
    settings.compile = [this, compile = settings.compile](const AddedJob& added, Reports& reports) {
      on_compile();
      return added_jobs_compile ? compile(added, reports) : std::nullopt;
    };
    loop_ = std::make_unique<runtime::Loop>(parts_->reactor, clock(), *parts_, *parts_, std::move(settings));
  }
  loop_->load(jobs_of(text), how);
  clock().settle();
}

void Rig::crash() { loop_.reset(); }

void Rig::upset(Upset how, std::string plan) {
  if (how == Upset::restart) {
    loop_->stop({});
    clock().settle();
  }
  if (how == Upset::edit) {
    plan.replace(plan.find("2100"), 4, "2101");
  } else {
    crash();
  }
  load(plan);
}

void Rig::finish(Outcome outcome) {
  oldest_run().end(outcome);
  clock().settle();
}

void Rig::finish(const std::string& job, Outcome outcome, ast::Params results) {
  const auto run = std::ranges::find(parts_->going, job, [](const FakeRun* each) { return each->request.job; });
  REQUIRE(run != parts_->going.end());
  (*run)->results = std::move(results);
  (*run)->end(outcome);
  clock().settle();
}

FakeRun& Rig::oldest_run() {
  REQUIRE_FALSE(parts_->going.empty());
  return *parts_->going.front();
}

FakeRun& Rig::newest_run() {
  REQUIRE_FALSE(parts_->going.empty());
  return *parts_->going.back();
}

runtime::CommandResult Rig::submit(runtime::Command command) {
  std::optional<runtime::CommandResult> result;
  loop_->submit(std::move(command), [&](runtime::CommandResult answer) { result = std::move(answer); });
  clock().settle();
  REQUIRE(result);
  return *result;
}

runtime::CommandResult Rig::command(runtime::Command::Kind kind, const std::string& job) { return submit({kind, job}); }

runtime::CommandResult Rig::add(const std::string& text, bool replace) {
  return submit({.kind = runtime::Command::Kind::add, .added = {text, "UTC", "/"}, .replace = replace});
}

Lines Rig::history(const std::string& job) {
  Lines lines;
  for (const auto& record : reader().history({.job = job, .most = 2000})) {
    std::string& line = lines.emplace_back(time_of(record.due));
    if (record.count != 1) line += fmt::format("..{} {}", time_of(record.last_due), record.count);
    line += fmt::format(" {}", to_string(record.result.outcome));
    if (record.cause != runtime::Cause::schedule) line += fmt::format(" {}", to_string(record.cause));
  }
  return lines;
}

Lines Rig::starts() {
  Lines lines;
  for (; reported_ < requests.size(); ++reported_) {
    const runtime::RunRequest& request = requests[reported_].first;
    lines.push_back(fmt::format("{} {}", request.job, time_of(request.due)));
    if (request.hook) lines.back() += fmt::format(" told {}", to_string(request.hook->outcome));
  }
  return lines;
}

std::size_t Rig::going() const { return parts_->going.size(); }

runtime::ManualClock& Rig::clock() { return parts_->clock; }

runtime::StoreReader& Rig::reader() { return parts_->reader(); }

}  // namespace sched::testing
