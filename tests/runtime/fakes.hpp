// What a loop needs around it in a test: plans, settings, and runs that do nothing.
#pragma once

#include <functional>
#include <list>
#include <memory>
#include <stdexcept>
#include <string>

#include "sched/plan/plan.hpp"
#include "sched/runtime/loop.hpp"

namespace sched::testing {

inline const plan::Settings& plan_settings() {
  static const plan::Settings settings{.zones = std::make_shared<const ZoneDatabase>(),
                                       .folder = "/",
                                       .host_functions = {"quick", "slow", "broken", "alert"}};
  return settings;
}

inline Jobs jobs_of(const std::string& text) {
  plan::Plan plan = plan::load({{plan::Input::Kind::text, "<test>", text}}, plan_settings());
  if (has_errors(plan.reports)) throw std::invalid_argument(render(plan.reports.front()));
  return std::move(plan.jobs);
}

inline runtime::Loop::Settings loop_settings() {
  const auto compile = [](const AddedJob& added, Reports& reports) {
    plan::Plan plan = plan::load_added(added, plan_settings(), {});
    reports = plan.reports;
    return plan.jobs.empty() ? std::nullopt : std::optional{plan.jobs.front()};
  };
  const auto restore = [](const runtime::Timing& timing) {
    return plan::restore(timing.schedule, plan_settings().zones, timing.language);
  };
  return {.threads = false, .compile = compile, .restore = restore};
}

/// It is in `going` until it ends, is stopped or is destroyed.
class FakeRun final : public runtime::Run {
 public:
  FakeRun(runtime::Reactor& reactor, std::list<FakeRun*>& going, runtime::RunRequest its_request,
          std::function<void(runtime::RunResult)> done)
      : request(std::move(its_request)),
        reactor_(reactor),
        going_(going),
        done_(std::make_shared<std::function<void(runtime::RunResult)>>(std::move(done))) {
    going_.push_back(this);
  }
  ~FakeRun() override { going_.remove(this); }

  void end(runtime::Outcome outcome, const std::string& detail = {}) {
    if (going_.remove(this) == 0) return;
    reactor_.post([weak = std::weak_ptr{done_}, outcome, detail, results = results] {
      const auto done = weak.lock();
      if (done) (*done)({.outcome = outcome, .attempt = 1, .detail = detail, .results = results});
    });
  }
  void stop(Force, const std::string& reason) override { end(runtime::Outcome::interrupted, reason); }
  void resume() override { ++resumed; }
  void forgo_retries() override { retries = false; }

  const runtime::RunRequest request;
  ast::Params results;  ///< What it ends with.
  int resumed = 0;
  bool retries = true;
  std::unique_ptr<runtime::Timer> timer;  ///< For whoever makes it end by itself.

 private:
  runtime::Reactor& reactor_;
  std::list<FakeRun*>& going_;
  std::shared_ptr<std::function<void(runtime::RunResult)>> done_;
};

}  // namespace sched::testing
