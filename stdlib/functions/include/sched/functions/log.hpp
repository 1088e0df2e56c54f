// The scheduler's log as text.
#pragma once

#include <string>

#include "sched/runtime/event.hpp"

namespace sched::functions {

struct LogStyle {
  bool json = false;
  bool colour = false;  ///< Not for JSON.
};

/// Appends exactly one line, with its line break.
void append_event(std::string& out, const runtime::Event& event, LogStyle style);

}  // namespace sched::functions
