// Pools and backfills through seeded histories of crashes, stops, lost leases and edits.
// There are a tenth of SCHED_HISTORIES, and SCHED_SEED is the first.
#include <fmt/format.h>

#include <array>
#include <map>
#include <random>
#include <set>

#include "simulation/cluster.hpp"
#include "support/catch.hpp"

namespace sched::testing {
namespace {

using namespace std::chrono_literals;
using runtime::Outcome;
using Status = runtime::CommandResult::Status;

class PoolHistory {
 public:
  explicit PoolHistory(std::uint32_t seed)
      : random_(seed), cluster_(seed), sizes_{{"db", 1 + below(3)}, {"disk", 1 + below(2)}} {}

  /// The first broken promise, or nothing.
  std::string play() {
    cluster_.database.forward = [this](const runtime::Command& command) {
      return runtime::CommandResult{send_to_owner(command) ? Status::done : Status::failed};
    };
    const bool brief = below(4) == 0;
    cluster_.run_length = [this, brief] {
      check_sizes();
      return brief ? 0s : std::array{0s, 1s, 2s, 5s}.at(below(4));
    };
    cluster_.clock.advance(500ms);
    for (std::size_t node = 0; node < cluster_.nodes.size(); ++node) reload(node);
    for (int event = 0; event < 12; ++event) {
      cluster_.clock.advance(std::array{0s, 1s, 3s, 9s}.at(below(4)) + 1ms);
      happen(below(cluster_.nodes.size()));
      cluster_.clock.settle();
    }
    cluster_.run_length = [this] {
      check_sizes();
      return 0s;
    };
    cluster_.reconnect();
    cluster_.clock.advance(15s);
    for (std::size_t node = 0; node < cluster_.nodes.size(); ++node) reload(node);
    cluster_.clock.advance(30s);
    check_records();
    return fault_.empty() ? fault_ : fault_ + '\n' + cluster_.events;
  }

 private:
  std::size_t below(std::size_t bound) { return random_() % bound; }
  void complain(const std::string& fault) {
    if (fault_.empty()) fault_ = fmt::format("by {} ms: {}", (cluster_.now() - Cluster::midnight).count(), fault);
  }

  void reload(std::size_t index) {
    auto& node = cluster_.nodes[index];
    if (!node) node = std::make_unique<Cluster::Node>(cluster_, below(3) == 0 ? 2 : 10);
    cluster_.load(index, fmt::format("pool db {}\npool disk {}\n"
                                     "a: every 10 s until {}-01-01 do slow uses db\n"
                                     "b: every 10 s do slow uses [db disk] overlap allow\n"
                                     "c: every 10 s do slow uses [disk db] overlap queue\n"
                                     "d: every 10 s do slow\n"
                                     "e: after d do slow uses disk\n",
                                     sizes_["db"], sizes_["disk"], 2100 + edits_));
  }

  void happen(std::size_t index) {
    const std::size_t event = below(12);
    const std::string job(1, "abcdd"[below(5)]);
    if (event <= 2) {
      edits_ += event == 0 ? 1 : 0;
      sizes_["db"] += event == 1 ? 1 : 0;
      return reload(index);
    }
    if (event <= 7) return command(job, event - 3);
    cluster_.harm(index, event - 8, 2s);
  }

  /// Each backfill has an hour of its own, before the jobs' start.
  void command(const std::string& job, std::size_t which) {
    using Kind = runtime::Command::Kind;
    cluster_.note(fmt::format("{} {}", which == 0 ? "trigger" : which == 1 ? "stop backfill of" : "backfill", job));
    runtime::Command command{.job = job, .alone = which == 0};
    if (which == 1) {
      command.kind = Kind::stop_backfill;
      for (int hour = 1; hour <= backfills_; ++hour) stopped_.emplace(job, hour);
    } else if (which > 1) {
      const Instant from = Cluster::midnight - std::chrono::hours{++backfills_};
      command.kind = Kind::backfill;
      command.request = {from, from + (10s * (1 + below(12))), static_cast<std::uint32_t>(1 + below(4))};
    }
    send_to_owner(command);
  }

  bool send_to_owner(const runtime::Command& command) {
    Cluster::Node* owner = cluster_.owner(command.job);
    if (owner == nullptr) return false;
    owner->loop.submit(command, [this](const runtime::CommandResult& result) {
      if (result.status == Status::done) std::ranges::copy(result.backfills, std::back_inserter(begun_));
    });
    return true;
  }

  /// As a run starts. A pool only grows.
  void check_sizes() {
    std::map<std::string, std::size_t> taken;
    for (const FakeRun* run : cluster_.going) {
      for (const Pool& pool : run->request.spec->task->links().pools) {
        if (++taken[pool.name] > sizes_[pool.name]) complain(pool.name + " is over its size");
      }
    }
  }

  void check_records() {
    std::set<std::pair<std::string, Instant>> started;
    for (const Cluster::Start& start : cluster_.starts) {
      if (!started.emplace(start.job, start.due).second) complain(start.job + " ran twice");
    }
    std::map<std::pair<std::string, Instant>, std::vector<const runtime::RunRecord*>> backfilled;
    for (const auto& [job, records] : cluster_.database.records) {
      Instant last_ok = Instant::min();
      for (const auto& [number, record] : records) {
        if (record.origin == runtime::Origin::backfill) backfilled[{job, record.due}].push_back(&record);
        if (record.result.outcome == Outcome::running) complain(record.id() + " never ended");
        if (record.result.outcome == Outcome::ok) last_ok = std::max(last_ok, record.due);
      }
      if (last_ok < cluster_.now() - 10s) complain(job + " no longer runs");
    }
    for (const auto& [job, backfill] : begun_) {
      const bool stopped = stopped_.contains({backfill.origin, (Cluster::midnight - backfill.from) / 1h});
      for (Instant due = backfill.from; due <= backfill.until; due += 10s) {
        const auto& records = backfilled[{job, due}];
        if (records.size() > 1 || (records.empty() && !stopped)) {
          complain(fmt::format("a backfill's occurrence of {} has {} records", job, records.size()));
        }
        if (job == "e" && !records.empty()) check_upstream(*records.front(), backfilled[{"d", due}]);
      }
    }
  }

  void check_upstream(const runtime::RunRecord& record, const std::vector<const runtime::RunRecord*>& upstream) {
    const bool upstream_ok = !upstream.empty() && upstream.front()->result.outcome == Outcome::ok;
    // A node that was cut off stores the end of its run after that has been taken for interrupted.
    const bool may_skip = !upstream_ok || record.result.detail.ends_with("interrupted");
    if (record.result.outcome == Outcome::skipped ? !may_skip : !upstream_ok) {
      complain(fmt::format("{} does not follow its upstream: {}", record.id(), record.result.detail));
    }
  }

  std::mt19937 random_;
  Cluster cluster_;
  std::map<std::string, std::size_t> sizes_;
  std::vector<runtime::JobBackfill> begun_;
  std::set<std::pair<std::string, std::int64_t>> stopped_;  ///< By job and hour.
  int backfills_ = 0;
  int edits_ = 0;
  std::string fault_;
};

TEST_CASE("no pool is over its size, and each occurrence of a backfill has one record") {
  const std::uint32_t first = setting("SCHED_SEED", 0);
  const std::uint32_t end = first + (setting("SCHED_HISTORIES", 10'000) / 10);
  for (std::uint32_t seed = first; seed < end; ++seed) {
    CAPTURE(seed);
    REQUIRE(PoolHistory(seed).play() == "");
  }
}

}  // namespace
}  // namespace sched::testing
