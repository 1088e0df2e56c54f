// The Asio side of a Reactor. Slow to compile: include it from source files only.
#pragma once

#include <asio/io_context.hpp>
#include <asio/strand.hpp>

#include "sched/runtime/reactor.hpp"

namespace sched::runtime {

struct Reactor::Strand {
  asio::strand<asio::io_context::executor_type> executor;
};

}  // namespace sched::runtime
