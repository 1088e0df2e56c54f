#include <date/tz.h>

#include <iostream>
#include <sched/plan/plan.hpp>

int main() {
  const sched::Zone paris = date::locate_zone("Europe/Paris");
  const auto zones = std::make_shared<sched::ZoneDatabase>();
  const auto plan = sched::plan::load_phrases({"<phrase>", "last friday of every month at 5pm"}, {zones, paris});
  if (plan.jobs.empty()) return 2;

  const sched::Instant start = date::sys_days{date::year{2045} / 7 / 1};
  const auto run = plan.jobs.front().timeline(start).next_after(start);
  if (!run) return 1;
  const date::zoned_time due{paris, run->at};
  std::cout << date::format("%F %R %Z, week %V\n", due);  // 2045-07-28 17:00 CEST, week 30
}
