// Functions of the embedding program.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "sched/ast/time.hpp"
#include "sched/text/names.hpp"

namespace sched::functions {

/// What a host function is told. Valid until the function returns.
struct Call {
  std::string job;
  std::uint64_t run = 0;
  Instant due;
  std::uint32_t attempt = 1;
  std::vector<std::string> arguments;  ///< As typed.
  NameMap<std::string> params;
  std::string outcome;  ///< In `on-success` and `on-failure`, that of the run: `ok`, `failed`, …
  std::string output;   ///< There too, the run's output.
  /// Set by a timeout or a shutdown. A function that has not returned 10 s later is abandoned.
  std::stop_token stop;
  /// Adds one line to the run's output.
  std::function<void(std::string_view)> print;
  std::string detail;  ///< In `on-failure`, why the run failed.
};

/// Called on a thread of a pool, perhaps on several at once. It fails its step by throwing.
using HostFunction = std::function<void(const Call&)>;
/// What `Scope::callable` holds.
using SharedHostFunction = std::shared_ptr<const HostFunction>;

}  // namespace sched::functions
