// A scheduler's events and its jobs' output, on their way to the host. What the host's callbacks throw is reported, and
// ends neither the process nor the loop.
#pragma once

#include <exception>
#include <mutex>

#include "sched/embed/scheduler.hpp"
#include "sched/functions/console.hpp"

namespace sched::embed {

/// What `callback` threw, if it did.
template <class Callback>
[[nodiscard]] std::optional<std::string> thrown_by(const Callback& callback) {
  try {
    callback();
    return std::nullopt;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "something that is no std::exception";
  }
}

/// The host's log, or else the console's. From any thread.
class EventLog {
 public:
  EventLog(const SchedulerOptions& options, functions::Console& console) : options_(options), console_(console) {}

  void operator()(const runtime::Event& event) {
    if (options_.log) {
      const std::scoped_lock lock(mutex_);
      const auto thrown = thrown_by([&] { options_.log(event); });
      if (!thrown) return;
      console_.log(
          {.kind = runtime::Event::Kind::error, .at = event.at, .message = "the host's log threw: " + *thrown});
      console_.log(event);
    } else if (options_.log_every_run || !is_routine(event)) {
      console_.log(event);
    }
  }

  void say(runtime::Event::Kind kind, std::string_view message) {
    const auto now = std::chrono::floor<Timestamp::duration>(std::chrono::system_clock::now());
    (*this)({.kind = kind, .at = now, .message = message});
  }
  void warn(std::string_view message) { say(runtime::Event::Kind::warning, message); }

 private:
  static bool is_routine(const runtime::Event& event) {
    if (event.kind == runtime::Event::Kind::started) return true;
    const auto outcome = event.run != nullptr ? std::optional{event.run->result.outcome} : std::nullopt;
    return outcome == runtime::Outcome::ok || outcome == runtime::Outcome::handed_over;
  }

  const SchedulerOptions& options_;
  functions::Console& console_;
  std::mutex mutex_;
};

/// A host's Output. A call that throws counts as having taken its lines.
class GuardedOutput final : public runtime::Output {
 public:
  GuardedOutput(runtime::Output* host, EventLog& log) : host_{host}, log_{log} {}

  void write(std::string_view job, runtime::Stream stream, std::string_view lines) override {
    guard([&] { host_->write(job, stream, lines); });
  }
  [[nodiscard]] bool takes_open_lines() const override {
    bool takes = false;
    guard([&] { takes = host_->takes_open_lines(); });
    return takes;
  }
  [[nodiscard]] bool hold_back(runtime::Stream stream, const std::function<void()>& resume) override {
    bool holds = false;
    guard([&] { holds = host_->hold_back(stream, resume); });
    return holds;
  }

 private:
  void guard(const auto& call) const {
    if (const auto thrown = thrown_by(call))
      log_.say(runtime::Event::Kind::error, "the host's output threw: " + *thrown);
  }

  runtime::Output* host_;
  EventLog& log_;
};

}  // namespace sched::embed
