// Seeded histories of edits, downtime, pauses, triggers, crashes and lost leases, held against a plain model. One in
// five also has a pipeline, with failures and reruns.
// SCHED_HISTORIES sets how many there are, and SCHED_SEED the first.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <random>

#include "simulation/model.hpp"
#include "support/catch.hpp"

namespace sched::testing {
namespace {

using namespace std::chrono_literals;
using Kind = runtime::Command::Kind;

class History {
 public:
  explicit History(std::uint32_t seed) : random_(seed), cluster_(seed), has_pipeline_(seed % 5 == 0) {}

  std::optional<std::string> play() {
    cluster_.run_length = [this] { return one_of<Duration>({0s, 0s, 2s, 12s, 35s}); };
    for (const char* name : {"a", "b", "jittered", "once"}) edit(name);
    if (has_pipeline_) add_pipeline();
    cluster_.clock.advance(500ms);
    reload(0);
    for (int event = 0; event < 14; ++event) {
      // Each event has a millisecond of its own, at which nothing is due.
      cluster_.clock.advance(one_of<Duration>({0s, 0s, 1s, 3s, 6s, 12s, 25s}) + 1ms);
      happen(below(cluster_.nodes.size()));
      if (has_pipeline_ && below(2) == 0) steer_pipeline();
    }

    cluster_.clock.advance(1ms);
    cluster_.run_length = [] { return 0s; };
    cluster_.reconnect();
    cluster_.clock.advance(40s);
    for (std::size_t node = 0; node < cluster_.nodes.size(); ++node) reload(node);
    const Instant until = cluster_.now();
    cluster_.clock.advance(10s);
    for (const auto& [name, line] : lines_) command(Kind::resume, name);
    cluster_.clock.advance(20s);
    return model_.check(cluster_, until);
  }

  /// What happened, and the records.
  [[nodiscard]] std::string story() const {
    std::string text = cluster_.events;
    for (const auto& [job, records] : cluster_.database.records) {
      for (const auto& [number, record] : records) {
        text +=
            fmt::format("{} {}..{} x{} {} {} by {} {}\n", record.id(), (record.due - Cluster::midnight).count(),
                        (record.last_due - Cluster::midnight).count(), record.count, to_string(record.result.outcome),
                        to_string(record.cause), record.node, record.result.detail);
      }
    }
    return text;
  }

 private:
  std::size_t below(std::size_t bound) { return random_() % bound; }
  template <class Value>
  Value one_of(std::initializer_list<Value> values) {
    return values.begin()[below(values.size())];
  }
  std::string any_job() { return one_of({"a", "a", "b", "jittered", "once"}); }

  void happen(std::size_t index) {
    auto& node = cluster_.nodes[index];
    const std::size_t event = below(14);
    if (event <= 3) {
      const std::string job = any_job();
      if (event == 0 && job != "jittered") {
        lines_.erase(job);
        plan_.erase(job);
      } else {
        edit(job);
      }
      if (node) reload(index);
    } else if (event <= 6) {
      reload(index);
    } else if (event <= 9) {
      command(one_of({Kind::pause, Kind::resume, Kind::trigger, Kind::trigger}), any_job());
    } else {
      cluster_.harm(index, event - 10, 5s);
    }
    cluster_.clock.settle();
  }

  /// A diamond, and below it a job with a schedule of its own.
  void add_pipeline() {
    cluster_.run_length = [this] { return one_of<Duration>({0s, 0s, 0s, 1s, 2s, 12s}); };
    cluster_.run_outcome = [this] { return below(8) == 0 ? runtime::Outcome::failed : runtime::Outcome::ok; };
    const auto add = [this](const std::string& name, const std::string& head, ModelJob job) {
      lines_[name] = fmt::format("{}: {} after [{}] do slow {}", name, head, fmt::join(job.upstreams, " "),
                                 one_of({"", "overlap queue", "missed all", "missed skip"}));
      plan_[name] = std::move(job);
    };
    add("left", "", {.upstreams = {Model::leader}, .follows = true});
    add("right", "", {.upstreams = {Model::leader}, .follows = true});
    add("join", "", {.upstreams = {"left", "right"}, .follows = true});
    add("report", "every 12 s", {.period = 12s, .upstreams = {"join", Model::leader}});
    edit(Model::leader);
  }

  void steer_pipeline() {
    cluster_.clock.advance(1ms);
    const auto& records = cluster_.database.records[Model::leader];
    const std::size_t event = below(8);
    if (event == 0) {
      edit(Model::leader);
      if (const std::size_t index = below(cluster_.nodes.size()); cluster_.nodes[index]) reload(index);
    } else if (event <= 2) {
      command(one_of({Kind::pause, Kind::resume, Kind::resume}), one_of({Model::leader, "left", "report"}));
    } else if (event <= 4 || records.empty()) {
      command(Kind::trigger, Model::leader);
    } else {
      const runtime::RunRecord& run = std::prev(records.end(), records.size() > 1 ? one_of({1, 2}) : 1)->second;
      if (run.origin == runtime::Origin::calendar) command(Kind::trigger, Model::leader, run.last_due);
    }
    cluster_.clock.settle();
  }

  /// No text is written twice, so that each edit is one to the store.
  void edit(const std::string& name) {
    ModelJob& job = plan_[name];
    const std::string until = fmt::format(" until {}-01-01", 2100 + edits_++);
    std::string options = fmt::format(" do slow {} {}", one_of({"", "missed all", "missed once", "missed skip"}),
                                      one_of({"", "overlap queue", "overlap replace"}));
    if (name == "once") {
      job.delay = 30s + 400ms;
      lines_[name] = fmt::format("zone {}\nonce: in 30400 ms{}\nzone UTC", zones[edits_ % zones.size()], options);
    } else if (name == "jittered") {
      job = {.period = 20s, .jittered = true};
      lines_[name] = "jittered: every 20 s" + until + options + one_of({"", " jitter 5 s", " jitter 19 s"});
    } else {
      job.period = one_of({6s, 10s, 15s});
      lines_[name] = fmt::format("{}: every {} s{}{}", name, job.period / 1s, until, options);
    }
    for (auto& [other, follower] : plan_) {
      if (follower.follows && name == Model::leader) follower.period = job.period;
    }
  }

  /// Starts the node if it is down.
  void reload(std::size_t index) {
    auto& node = cluster_.nodes[index];
    if (!node) node = std::make_unique<Cluster::Node>(cluster_, one_of<std::size_t>({2, 10, 10}));
    std::string text;
    for (const auto& [name, line] : lines_) text += line + '\n';
    if (cluster_.load(index, text)) model_.loaded(cluster_.now(), plan_);
  }

  /// A trigger with a due time is a rerun.
  void command(Kind kind, const std::string& job, std::optional<Instant> due = std::nullopt) {
    Cluster::Node* node = cluster_.owner(job);
    if (node == nullptr) return;
    if (due) {
      cluster_.note(fmt::format("rerun {} of {} ms", job, (*due - Cluster::midnight).count()));
      return node->loop.submit({.job = job, .due = due}, [](const runtime::CommandResult&) {});
    }
    cluster_.note(fmt::format("{} {}",
                              kind == Kind::trigger ? "trigger"
                              : kind == Kind::pause ? "pause"
                                                    : "resume",
                              job));
    if (kind == Kind::trigger) model_.triggered(job, cluster_.now(), false);
    node->loop.submit({kind, job}, [this, kind, job, at = cluster_.now()](const runtime::CommandResult& result) {
      if (kind == Kind::trigger && result.status == runtime::CommandResult::Status::done) {
        model_.triggered(job, at, true);
      }
    });
  }

  static constexpr std::array zones{"UTC",        "Europe/Paris", "Asia/Tokyo",     "America/New_York", "Europe/London",
                                    "Asia/Dubai", "Africa/Lagos", "America/Denver", "Asia/Seoul",       "Asia/Dhaka",
                                    "Etc/GMT+1",  "Etc/GMT+2",    "Etc/GMT+3",      "Etc/GMT+4",        "Etc/GMT+5"};

  std::mt19937 random_;
  Cluster cluster_;
  const bool has_pipeline_;
  Model model_;
  std::map<std::string, ModelJob> plan_;
  std::map<std::string, std::string> lines_;
  std::size_t edits_ = 0;
};

TEST_CASE("every occurrence has exactly one record, and no job overlaps itself") {
  const std::uint32_t first = setting("SCHED_SEED", 0);
  const std::uint32_t end = first + setting("SCHED_HISTORIES", 10'000);
  std::vector<std::string> faults;
  std::string first_story;
  for (std::uint32_t seed = first; seed < end; ++seed) {
    History history(seed);
    const auto fault = history.play();
    if (!fault) continue;
    if (faults.empty()) first_story = history.story();
    faults.push_back(fmt::format("seed {}: {}", seed, *fault));
  }
  INFO(first_story);
  INFO(fmt::format("{}",
                   fmt::join(faults.begin(), faults.begin() + std::min<std::ptrdiff_t>(std::ssize(faults), 20), "\n")));
  CHECK(faults.size() == std::size_t{0});
}

}  // namespace
}  // namespace sched::testing
