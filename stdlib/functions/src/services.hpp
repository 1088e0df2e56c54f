// What the library's parts share.
#pragma once

#include <cerrno>
#include <memory>
#include <string>

#include "sched/runtime/registry.hpp"
#include "sched/runtime/threads.hpp"

namespace sched::functions {

/// How the limit on open files is shared out, after a reserve for the store, the control socket and the page.
struct DescriptorBudget {
  std::size_t runs = 1;       ///< At three descriptors each, and one to spare.
  std::size_t processes = 1;  ///< At three each: two pipes and a handle.
  std::size_t leftovers = 1;  ///< For idle connections, and as many for the pipes of background children.

  [[nodiscard]] static DescriptorBudget of_this_process();
};

struct Services {
  runtime::Reactor& reactor;
  runtime::Clock& clock;  ///< The scheduler's, for the waits that a plan can see.
  runtime::Output& output;
  runtime::Log log;
  std::string state;  ///< Its location. A file's path is absolute.
  /// For waits on the kernel and the network.
  std::unique_ptr<runtime::Clock> real_clock = runtime::make_system_clock(reactor);
  std::shared_ptr<runtime::Mailbox> mailbox = std::make_shared<runtime::Mailbox>(reactor);
  DescriptorBudget budget = DescriptorBudget::of_this_process();
  mutable runtime::SteadyTime next_shortage_report = runtime::SteadyTime::min();

  // Both on the reactor.
  void warn(const std::string& message) const;
  /// Steps are waiting for descriptors, processes or memory. It warns once a minute at most.
  void report_shortage(const std::string& cause) const;
};

/// Whether the error's number says that descriptors, processes or memory are short.
[[nodiscard]] inline bool is_shortage(int error) {
  return error == EMFILE || error == ENFILE || error == EAGAIN || error == ENOMEM;
}

}  // namespace sched::functions
