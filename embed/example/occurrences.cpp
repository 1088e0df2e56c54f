#include <iostream>
#include <ranges>
#include <sched/plan/plan.hpp>

int main() {
  using namespace std::chrono;
  const auto zones = std::make_shared<sched::ZoneDatabase>();
  const sched::Zone paris = *zones->find("Europe/Paris");
  const auto plan = sched::plan::load_phrases({"<phrase>", "last friday of every month at 5pm"}, {zones, paris});
  for (const sched::Report& report : plan.reports) std::cerr << render(report);
  if (plan.jobs.empty()) return 2;

  const sched::Instant start = sys_days{2027y / March / 1};
  const sched::Timeline timeline = plan.jobs.front().timeline(start);
  for (const sched::Occurrence& run : timeline.after(start) | std::views::take(2)) {
    std::cout << paris.iso(run.at) << '\n';
  }
}
