#include "runner/rig.hpp"

namespace sched::testing {

TEST_CASE_METHOD(RunnerRig, "the manual clock stops at each timer and at the alarm, in order") {
  std::string seen;
  const auto note = [&](char what) {
    return [&, what] { seen += fmt::format("{}{} ", what, (clock.now() - rig_start) / 1s); };
  };
  std::unique_ptr<runtime::Timer> chained;
  const auto late = clock.after(9s, note('l'));
  const auto early = clock.after(1s, [&] { reactor.post([&] { chained = clock.after(2s, note('c')); }); });
  auto cancelled = clock.after(2s, note('x'));
  cancelled.reset();
  clock.on_alarm(note('a'));
  clock.set_alarm(rig_start + 5s);

  clock.advance(1min);
  CHECK(seen == "c3 a5 l9 ");
  CHECK(clock.now() == rig_start + 1min);
  CHECK(clock.steady().time_since_epoch() == 1min);
}

TEST_CASE_METHOD(RunnerRig, "a step or a suspend moves the wall clock alone and rings the alarm") {
  int rings = 0;
  bool fired = false;
  const auto timer = clock.after(1s, [&] { fired = true; });
  clock.on_alarm([&] { ++rings; });
  clock.set_alarm(rig_start + 1h);

  clock.step(-2h);
  CHECK(clock.alarm() == rig_start + 1h);
  clock.step(5h);
  CHECK(clock.now() == rig_start + 3h);
  CHECK(!clock.alarm());
  clock.set_alarm(rig_start + 4h);
  clock.ring_early();
  CHECK(!clock.alarm());
  CHECK(rings == 3);
  CHECK(!fired);
}

TEST_CASE_METHOD(RunnerRig, "the system clock rings for a time that has passed, and not otherwise") {
  const auto system = runtime::make_system_clock(reactor);
  int rings = 0;
  system->on_alarm([&] { ++rings; });
  for (const Instant past : {Instant{}, std::chrono::floor<Duration>(system->now())}) {
    system->set_alarm(past);
    until([&] { return std::exchange(rings, 0) == 1; });
  }

  system->set_alarm(std::chrono::sys_days{std::chrono::year{9999} / 12 / 31});
  const auto endless = system->after(Duration::max(), [&] { ++rings; });
  auto cancelled = system->after({}, [&] { ++rings; });
  cancelled.reset();
  std::unique_ptr<runtime::Timer> timer = system->after({}, [&] { timer.reset(); });
  until([&] { return !timer; });
  CHECK(rings == 0);
}

}  // namespace sched::testing
