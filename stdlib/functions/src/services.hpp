// What the library's parts share.
#pragma once

#include <cerrno>
#include <functional>
#include <memory>
#include <string>

#include "sched/runtime/registry.hpp"
#include "threads.hpp"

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
  std::unique_ptr<runtime::Clock> real_clock;  ///< For waits on the kernel and the network.
  std::shared_ptr<Mailbox> mailbox;
  DescriptorBudget budget;
  std::string state;  ///< Its location. A file's path is absolute.
  /// On the reactor: steps are waiting for descriptors, processes or memory.
  std::function<void(const std::string& cause)> report_shortage;
};

/// Whether the error's number says that descriptors, processes or memory are short.
[[nodiscard]] inline bool is_shortage(int error) {
  return error == EMFILE || error == ENFILE || error == EAGAIN || error == ENOMEM;
}

}  // namespace sched::functions
