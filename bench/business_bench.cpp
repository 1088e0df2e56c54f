// usage: business_bench next|prev FIRST_DAY PHRASE
// Times the search forwards or backwards from the midnight of each of many days. The job starts in 2027.
#include <string>
#include <string_view>

#include "business_timing.hpp"
#include "sched/plan/plan.hpp"

int main(int argc, char** argv) {
  using namespace std::chrono;
  if (argc != 4) return 2;
  const sched::plan::Settings settings{.zones = std::make_shared<sched::ZoneDatabase>(),
                                       .purpose = sched::plan::Settings::Purpose::preview};
  const auto plan = sched::plan::load_phrases({"<phrase>", argv[3]}, settings);
  if (plan.jobs.empty()) return 2;
  const sched::Timeline timeline = plan.jobs.front().timeline(sys_days{2027y / 1 / 1});
  const bool forwards = std::string_view{argv[1]} == "next";
  time_days(std::stoll(argv[2]), [&](std::int64_t day) {
    const sched::Instant midnight{days{day}};
    const auto run = forwards ? timeline.next_after(midnight) : timeline.previous_before(midnight);
    return run ? run->at.time_since_epoch() / days{1} : 0;
  });
}
