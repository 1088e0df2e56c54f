#include <iostream>
#include <sched/embed/scheduler.hpp>

int main() {
  try {
    sched::Scheduler scheduler;
    scheduler.define("greet", [](const sched::Call& call) { call.print("hello, " + call.params.at("who")); });
    scheduler.plan(R"(every 200 ms 2 times do greet with [who: "world"])");
    return scheduler.wait() ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what();
    return 2;
  }
}
