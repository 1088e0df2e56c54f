// usage: rrule_bench ZONE DTSTART RRULE [SECOND]
// Times successive occurrences or, with SECOND, the search from instants in the year that begins then.
#include <string>

#include "rrule_timing.hpp"
#include "sched/evaluator/timeline.hpp"
#include "sched/grammar/parse.hpp"

int main(int argc, char** argv) {
  using std::chrono::seconds;
  if (argc != 4 && argc != 5) return 2;
  sched::Diagnostics faults;
  const std::string phrase = fmt::format("DTSTART;TZID={}:{} RRULE:{}", argv[1], argv[2], argv[3]);
  const auto job = sched::grammar::parse_phrase(phrase, faults);
  const sched::Vocabulary vocabulary{.zones = std::make_shared<sched::ZoneDatabase>()};
  const auto schedule = job ? sched::Schedule::compile(job->schedule, vocabulary, faults) : nullptr;
  if (!schedule) return 2;
  const sched::Timeline timeline{schedule, sched::Instant{}};
  if (argc == 5) {
    time_searches(std::stoll(argv[4]), [&](std::int64_t second) {
      const auto run = timeline.next_after(sched::Instant{seconds{second}});
      return run ? run->at.time_since_epoch() / seconds{1} : 0;
    });
    return 0;
  }
  time_answers([&](const auto& add) {
    for (int count = 0; const sched::Occurrence& run : timeline.after(timeline.start())) {
      const std::int64_t second = run.at.time_since_epoch() / seconds{1};
      add(second);
      if (++count == listing_size || second >= listing_end) break;
    }
  });
}
