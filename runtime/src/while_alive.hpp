// How a wait that Asio holds is tied to the object that began it.
#pragma once

#include <asio/bind_executor.hpp>
#include <functional>
#include <memory>
#include <system_error>

#include "sched/runtime/strand.hpp"

namespace sched::runtime {

using ContextExecutor = asio::io_context::executor_type;

/// A handler for Asio that runs on the strand, unless `owner` has gone by then.
[[nodiscard]] inline auto while_alive(const Reactor::Strand& strand, std::weak_ptr<void> owner,
                                      std::function<void()> handler) {
  return asio::bind_executor(strand.executor,
                             [owner = std::move(owner), handler = std::move(handler)](const std::error_code&) {
                               if (!owner.expired()) handler();
                             });
}

}  // namespace sched::runtime
