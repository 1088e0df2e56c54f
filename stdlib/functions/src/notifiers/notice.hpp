// What `notify` and `mail` say of a run.
#pragma once

#include <string>

#include "sched/runtime/registry.hpp"

namespace sched::functions {

/// All of it is valid UTF-8, with no control character but the line feeds of `facts` and `output`.
struct Notice {
  /// Outside a hook, it tells that the run is going.
  explicit Notice(const runtime::RunRequest& request);

  std::string job;
  std::string event;   ///< In sched's own words: `failed`, `is overdue`.
  std::string facts;   ///< A line each: the run, the node, the due time and the cause.
  std::string output;  ///< Its end.
};

/// The only argument of a `notify` or a `mail`. Throws std::runtime_error if it has none.
[[nodiscard]] std::string notice_recipient(const runtime::Step& step);

}  // namespace sched::functions
