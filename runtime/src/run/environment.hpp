// The account and variables of an attempt. A directory server or a hung mount can keep them from coming, so they are
// read off the reactor.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sched/job/job.hpp"
#include "sched/runtime/threads.hpp"

namespace sched::runtime {

struct Environment {
  std::shared_ptr<const Account> account;
  Variables variables;
  std::string fault;   ///< Why the first thing that is missing could not be read.
  bool usable = true;  ///< If there is a fault, it is only a file's.
};

/// Lives on the reactor. A scope has one read at a time, which serves all who asked before it began. So one that never
/// ends takes one thread, and holds up only that scope's runs.
class EnvironmentReader {
 public:
  using Handler = std::function<void(const Environment&)>;

  explicit EnvironmentReader(Reactor& reactor) : mailbox_(std::make_shared<Mailbox>(reactor)) {}
  ~EnvironmentReader() { mailbox_->close(); }

  /// Calls the handler later, if it is still there.
  void read(const std::shared_ptr<const Scope>& scope, std::weak_ptr<Handler> handler);

 private:
  using Handlers = std::vector<std::weak_ptr<Handler>>;

  void read_next(const std::shared_ptr<const Scope>& scope);

  std::map<const Scope*, Handlers> next_;  ///< For each scope that is being read, who waits for the read after that.
  std::shared_ptr<Mailbox> mailbox_;
  ThreadPool threads_{4};
};

}  // namespace sched::runtime
