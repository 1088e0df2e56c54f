#include <fmt/format.h>
#include <fmt/ranges.h>

#include "remote.hpp"
#include "sched/text/plural.hpp"

namespace sched::cli {
namespace {

constexpr Option why_zone_option{"--zone", "ZONE", "The zone of MOMENT (default: the job's)"};

Exit run_why(const Arguments& arguments) {
  JsonLine request = job_request("why", arguments, {why_zone_option});
  request.bytes("moment", fmt::format("{}", fmt::join(std::span{arguments.words}.subspan(1), " ")));
  return relay(arguments, request, [](const JsonValue& answer) {
    print_line(fmt::format("{} at {}: {}", answer["job"].text, readable_time(answer["due"].text), answer["text"].text));
    if (answer["that_day"].number > 1) {
      print(fmt::format("  it is the first of {} that day: add a time for another\n",
                        grouped(answer["that_day"].number)));
    }
    for (const auto& [key, label] : {std::pair{"previous", "due before: "}, std::pair{"next", "due after:  "}}) {
      if (!answer[key].null()) print(fmt::format("  {}{}\n", label, readable_time(answer[key].text)));
    }
  });
}

const Registration why_command{
    {.name = "why",
     .usage = "NAME MOMENT",
     .words = {2, any_number},
     .details = "It ran, a clause forbade it, it overlapped another run, the job was paused, the scheduler was down,\n"
                "or it is not due yet. A time alone is today's, and a date alone means that day's first run.\n"
                "A weekday, or a date with no year, is the nearest such.",
     .options = with_remote_options({why_zone_option}),
     .examples = {"sched why backup 03:00", "sched why payroll 2027-12-25 09:00"},
     .run = run_why}};

}  // namespace
}  // namespace sched::cli
