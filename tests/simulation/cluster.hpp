// Schedulers on one manual clock and one fake database, whose runs take as long as the test says.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <asio/io_context.hpp>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "runtime/fakes.hpp"
#include "simulation/fake_database.hpp"
#include "support/manual_clock.hpp"

namespace sched::testing {

/// A number from the environment.
inline std::uint32_t setting(const char* name, std::uint32_t otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? static_cast<std::uint32_t>(std::stoul(value)) : otherwise;
}

class Cluster final : runtime::Runner {
 public:
  /// Monday, 4 January 2027, at midnight.
  static constexpr Instant midnight = std::chrono::sys_days{std::chrono::year{2027} / 1 / 4};

  /// A scheduler. Destroying it is a crash, which its runs do not outlive.
  class Node final : runtime::Clock {
   public:
    Node(Cluster& cluster, std::size_t max_running)
        : clock_(cluster.clock), store(cluster.database), loop(cluster.reactor_, *this, store, cluster, [&] {
            runtime::Loop::Settings settings = loop_settings();
            settings.max_running = max_running;
            return settings;
          }()) {}

   private:
    [[nodiscard]] Timestamp now() const override { return clock_.now(); }
    [[nodiscard]] runtime::SteadyTime steady() const override { return clock_.steady(); }
    void on_alarm(std::function<void()> ring) override { ring_ = std::move(ring); }
    void set_alarm(std::optional<Instant> at) override {
      alarm_ = at ? clock_.after(std::chrono::ceil<Duration>(*at - now()), ring_) : nullptr;
    }
    [[nodiscard]] std::unique_ptr<runtime::Timer> after(Duration wait, std::function<void()> handler) override {
      return clock_.after(wait, std::move(handler));
    }

    runtime::Clock& clock_;
    std::function<void()> ring_;
    std::unique_ptr<runtime::Timer> alarm_;

   public:
    FakeDatabase::Connection store;
    runtime::Loop loop;
  };

  struct Start {
    std::string job;
    std::uint64_t number = 0;
    Instant due;
    bool overlaps = false;  ///< Another run of the job was going.
    bool early = false;
    ast::Params params;
  };

  explicit Cluster(FakeDatabase::Kind kind)
      : database(kind, clock), nodes(kind == FakeDatabase::Kind::shared ? 3 : 1) {}
  /// With the kind of store that a history of this seed has.
  explicit Cluster(std::uint32_t seed)
      : Cluster(seed % 8 == 0   ? FakeDatabase::Kind::memory
                : seed % 8 <= 2 ? FakeDatabase::Kind::file
                                : FakeDatabase::Kind::shared) {}

  /// Adds to the story of a history.
  void note(const std::string& event) { events += fmt::format("{} ms: {}\n", (now() - midnight).count(), event); }

  /// A load takes effect at once, so it is made only if the node is able to commit.
  bool load(std::size_t index, const std::string& plan) {
    Node& node = *nodes[index];
    if (node.store.cut_off() || node.store.loses_answer || node.loop.health().store_failure) return false;
    note(fmt::format("node {} loads\n{}", index, plan));
    node.loop.load(jobs_of(plan), runtime::Loop::Load::replace);
    clock.settle();
    return true;
  }

  /// In one of four ways. State in memory would not outlast it, and is spared.
  void harm(std::size_t index, std::size_t how, Duration grace) {
    auto& node = nodes[index];
    if (!node || database.kind == FakeDatabase::Kind::memory) return;
    note(fmt::format("node {} {}", index,
                     std::array{"crashes", "stops", "is cut off, or back", "loses an answer"}.at(how)));
    if (how == 1) {
      node->loop.stop(grace);
      clock.advance(grace + std::chrono::seconds{1});
    }
    if (how <= 1) node.reset();
    if (how == 2) node->store.set_cut_off(!node->store.cut_off());
    if (how == 3) node->store.loses_answer = true;
  }

  void reconnect() {
    for (const auto& node : nodes) {
      if (node) node->store.set_cut_off(false);
    }
  }

  /// Null if none of `nodes` has the job.
  [[nodiscard]] Node* owner(const std::string& job) const {
    const auto found = std::ranges::find_if(nodes, [&](const auto& node) { return node && node->loop.job(job); });
    return found == nodes.end() ? nullptr : found->get();
  }

  [[nodiscard]] Instant now() const { return std::chrono::floor<Duration>(clock.now()); }

 private:
  std::unique_ptr<runtime::Run> start(runtime::RunRequest request,
                                      std::function<void(runtime::RunResult)> done) override {
    const bool overlaps = std::ranges::any_of(going, [&](FakeRun* run) { return run->request.job == request.job; });
    starts.push_back({request.job, request.number, request.due, overlaps, request.due > now(), request.params});
    auto run = std::make_unique<FakeRun>(reactor_, going, std::move(request), std::move(done));
    // Its result is named after its job, and is its number.
    run->results = {{run->request.job, {.text = std::to_string(run->request.number)}}};
    run->timer = clock.after(run_length(), [this, &ending = *run] { ending.end(run_outcome()); });
    return run;
  }

  asio::io_context context_{1};
  runtime::Reactor reactor_{context_};

 public:
  runtime::ManualClock clock{context_, midnight};
  FakeDatabase database;
  std::function<Duration()> run_length = [] { return Duration{}; };
  std::function<runtime::Outcome()> run_outcome = [] { return runtime::Outcome::ok; };
  std::vector<Start> starts;
  std::list<FakeRun*> going;
  std::string events;
  std::vector<std::unique_ptr<Node>> nodes;  ///< For a seeded history. One that is down is null.
};

}  // namespace sched::testing
