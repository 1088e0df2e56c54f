#include "sched/runtime/alert.hpp"

#include <algorithm>

namespace sched::runtime {

std::string AlertState::failure() const {
  const auto failing = std::ranges::find_if(owed, [](const Alert& alert) { return alert.attempts > 0; });
  if (failing != owed.end()) return failing->failure + " (it is tried again)";
  return lost.empty() ? "" : lost + " (given up)";
}

bool AlertState::owes_message() const { return std::ranges::any_of(owed, &Alert::notifies); }

}  // namespace sched::runtime
