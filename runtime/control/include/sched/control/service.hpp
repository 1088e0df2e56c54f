// Answers the requests of docs/api.md about one scheduler, whether it is up, down or a cluster.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "sched/control/location.hpp"
#include "sched/control/page.hpp"
#include "sched/plan/plan.hpp"
#include "sched/runtime/loop.hpp"

namespace sched::control {

/// What a phrase's words mean to the scheduler at present. A reload or a tzdata upgrade changes it.
struct SchedulerContext {
  std::shared_ptr<const ZoneDatabase> zones;  ///< Never null.
  Zone zone;
  plan::Definitions definitions;
  std::optional<Report> refused_reload;  ///< Why the plan on disk is not the one that runs.
};

/// Takes a reply as it is made, some whole lines at a time. False means that nobody is listening any more.
using Sink = std::function<bool(std::string_view)>;

class SchedulerView;

/// Safe to call from many threads at once, but not from the loop's: a command waits for the loop.
class Service {
 public:
  struct Settings {
    /// Null if no scheduler runs in this process.
    runtime::Loop* loop = nullptr;
    /// Called from any thread. By default: the system's zones, UTC and no definitions.
    std::function<SchedulerContext()> context;
    Identity identity;
    /// By default the machine's.
    const runtime::Clock* clock = nullptr;
    /// Called from any thread, and only for the owner. By default there is no page.
    std::function<PageAddresses()> page = [] { return PageAddresses{}; };
  };

  /// The reader, the loop and the clock must outlive it.
  Service(runtime::StoreReader& reader, Settings settings);
  ~Service();

  /// The reply to any bytes: a line for each item, then a closing line with `status`.
  [[nodiscard]] std::string answer(std::string_view request);
  /// The same, in pieces. `stop` ends a wait for the scheduler, though a command already given still stands.
  void answer(std::string_view request, const Sink& sink, const std::stop_token& stop = {});

  [[nodiscard]] const Identity& identity() const;
  /// For this library's own use.
  [[nodiscard]] SchedulerView& view() { return *view_; }

 private:
  std::unique_ptr<SchedulerView> view_;
};

}  // namespace sched::control
