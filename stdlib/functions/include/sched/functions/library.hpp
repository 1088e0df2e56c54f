// All that steps can do: processes, HTTP requests, the built-in functions and the host's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "sched/functions/host.hpp"
#include "sched/runtime/command.hpp"
#include "sched/runtime/registry.hpp"

namespace sched::functions {

/// Lives on the reactor. Destroy it after the runs, and before the reactor, clock, registry and output.
class Library {
 public:
  struct Settings {
    /// Carries out `plan`, `cancel` and `trigger`.
    runtime::Submit submit;
    /// Adopt orphans, and reap every child that is not a run's. Only for a program that starts no child of its own.
    bool reap_orphans = false;
    /// Where the scheduler keeps its state. No process starts while those of an earlier scheduler on that file are
    /// being killed, and none inherits the credentials of that database.
    std::string state = ":memory:";
    /// Hears when steps have to wait for descriptors.
    runtime::Log log;
  };

  /// Defines everything in `registry`. Threads and libcurl start when a step first needs them.
  Library(runtime::Reactor& reactor, runtime::Clock& clock, runtime::Registry& registry, runtime::Output& output,
          const Settings& settings);
  /// Waits a second at most for host functions that were abandoned.
  ~Library();

  /// From any thread. It hides a built-in or an earlier function of that name.
  void define(const std::string& name, HostFunction function);
  /// From any thread: the names given to `define`.
  [[nodiscard]] std::vector<std::string> host_functions() const;

  /// On the reactor. The runs' processes are killed at `until` unless the lease is renewed, even if this process is
  /// frozen. If it dies they are killed at once, and then the lease is ended.
  void renew_lease(std::int64_t id, runtime::SteadyTime until);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// How many runs at once the limit on open files has room for.
[[nodiscard]] std::size_t default_max_running();

}  // namespace sched::functions
