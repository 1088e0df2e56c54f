// The Unix socket through which commands reach a running scheduler.
#pragma once

#include <memory>

#include "sched/control/discovery.hpp"
#include "sched/control/service.hpp"

namespace sched::control {

class SocketServer;

/// Serves its owner alone, on threads of its own that take no signals and sleep while no client speaks.
class Listener {
 public:
  /// Listens in `state_folder()`, where commands find it by `service.identity()`, and notes that this scheduler is
  /// the last that ran. Throws std::runtime_error, with the cause, if it cannot; the scheduler can run without it.
  /// `service` must outlive it.
  explicit Listener(Service& service);
  /// Returns promptly, whatever clients are doing, and also if the loop no longer answers.
  ~Listener();

 private:
  Announcement announcement_;
  std::unique_ptr<SocketServer> server_;
};

}  // namespace sched::control
