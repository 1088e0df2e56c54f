// Schedules what a user typed.
#include <iostream>
#include <sched/embed/scheduler.hpp>

int main() {
  sched::Scheduler scheduler;
  for (const char* typed : {"in 100 ms", "every second"}) {
    try {
      scheduler.add("ann/tea", typed, [](const sched::Call& call) { call.print("tea is ready"); },
                    {.zone = "Europe/Paris", .shortest = std::chrono::minutes{5}});
    } catch (const sched::PlanError& error) {
      std::cout << error.reports().front().message << '\n';  // For whoever typed it.
    }
  }
  return scheduler.wait() ? 0 : 1;
}
