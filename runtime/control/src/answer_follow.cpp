// The request that follows one run's output until the run ends.
#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "handlers.hpp"
#include "sched/text/clip.hpp"

namespace sched::control {
namespace {

class Following {
 public:
  Following(SchedulerView& view, const Request& request, Reply& reply, const runtime::JobStatus& job)
      : view_{view},
        request_{request},
        reply_{reply},
        job_{job.name},
        zone_{request.zone(view.zone_of(job))},
        exact_{request.flag("exact")} {}

  /// The latest run that is going, else the next to start. If none will, the last that did.
  [[nodiscard]] std::optional<std::uint64_t> choose_run() {
    std::uint64_t revision = view_.health().revision;
    const auto latest = view_.reader().history({.job = job_, .most = 1});
    const std::uint64_t seen = latest.empty() ? 0 : latest.back().number;
    const auto going = view_.reader().history({.job = job_, .most = runtime::kept_runs, .going = true});
    if (!going.empty()) {
      // The presets of one occurrence are claimed together, and run in turn.
      return std::ranges::find(going, going.back().due, &runtime::RunRecord::due)->number;
    }
    if (!latest.empty() && latest.back().result.outcome == runtime::Outcome::running) return seen;
    for (bool told = false;; told = true) {
      const bool over = !view_.up() || view_.job(job_).state == runtime::JobState::finished;
      const auto records = view_.reader().history({.job = job_, .most = over ? runtime::kept_runs : recent_records});
      std::optional<std::uint64_t> last;
      for (const runtime::RunRecord& record : records) {
        if (record.started && record.number > seen) return record.number;
        if (record.started) last = record.number;
      }
      if (over) return last;
      if (!told) send(event("waiting").text("job", job_));
      const std::uint64_t looked_at = revision;
      do {
        request_.check_wanted();
        pause_briefly();
        revision = view_.health().revision;
      } while (!view_.reader().shared() && revision == looked_at);
    }
  }

  void follow(std::uint64_t number) {
    runtime::RunRecord record = stored_run(view_, job_, number, true);
    run_ = record.id();
    send(event("started").object("record", run_json(record, zone_)));
    while (record.result.outcome == runtime::Outcome::running) {
      if (auto live = view_.loop() != nullptr ? view_.loop()->live_run(job_, number) : nullptr) {
        runtime::LiveRun::Follower follower{std::move(live), offset_};
        for (std::string piece; !(piece = follower.next(request_.stop())).empty();) send_output(piece);
        offset_ = follower.offset();
      } else {
        send_stored(record.result);
      }
      // A scheduler that is ending has stored how the run ended.
      pause_briefly();
      const bool last_look = request_.stop().stop_requested();
      record = stored_run(view_, job_, number, true);
      if (last_look && record.result.outcome == runtime::Outcome::running) request_.check_wanted();
    }
    send_stored(record.result);
    send_output(std::string_view{record.result.output}.substr(record.result.own_output().size()), true);
    send(event("ended").object("record", run_json(record, zone_)));
  }

 private:
  static constexpr std::size_t recent_records = 50;

  [[nodiscard]] static JsonLine event(std::string_view name) { return JsonLine{}.text("event", name); }

  void send(const JsonLine& json) {
    reply_.item(json);
    reply_.flush();
  }

  void send_stored(const runtime::RunResult& result) {
    send_output(runtime::output_from(result, offset_));
    offset_ = std::max({offset_, result.output_bytes, std::uint64_t{result.own_output().size()}});
  }

  /// As text, a character that is cut off waits for its end.
  void send_output(std::string_view piece, bool last = false) {
    std::string bytes = std::exchange(held_, {}).append(piece);
    if (!exact_ && !last && !bytes.empty()) {
      const std::size_t start = character_start(bytes, bytes.size() - 1);
      if (valid_size(std::string_view{bytes}.substr(start)) == 0) held_ = bytes.substr(start);
      bytes.resize(bytes.size() - held_.size());
    }
    if (bytes.empty()) return;
    JsonLine json = event("output").text("run", run_);
    send(exact_ ? json.bytes("output", bytes) : json.text("output", bytes));
  }

  void pause_briefly() const {
    const bool own = view_.loop() != nullptr && view_.loop()->job(job_).has_value();
    std::mutex mutex;
    std::unique_lock lock{mutex};
    std::condition_variable_any{}.wait_for(lock, request_.stop(), Duration{own ? 15 : 200}, [] { return false; });
  }

  SchedulerView& view_;
  const Request& request_;
  Reply& reply_;
  const std::string job_;
  const Zone zone_;
  const bool exact_;
  std::string run_;
  std::uint64_t offset_ = 0;  ///< In the run's output: all before it has been sent.
  std::string held_;
};

}  // namespace

void answer_follow(SchedulerView& view, const Request& request, Reply& reply) {
  const runtime::HistoryQuery asked = job_or_run(view, request.text("job"));
  Following following{view, request, reply, view.job(*asked.job)};
  if (const auto number = asked.number ? asked.number : following.choose_run()) following.follow(*number);
}

}  // namespace sched::control
