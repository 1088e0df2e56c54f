#include "common/inputs.hpp"
#include "common/output.hpp"

namespace sched::cli {
namespace {

Exit run_convert(const Arguments& arguments) {
  const plan::Settings settings = settings_from(arguments, plan::Settings::Purpose::preview);
  plan::Conversion conversion = plan::convert(plan_inputs(arguments), settings);
  if (has_errors(conversion.reports)) throw Refusal{std::move(conversion.reports)};
  print_reports(conversion.reports, arguments.json());
  print(arguments.json() ? JsonLine{}.text("plan", conversion.text).line() : conversion.text);
  return conversion.complete ? Exit::fine : Exit::failed;
}

const Registration convert_command{
    {.name = "convert",
     .usage = "INPUT...",
     .words = {0, any_number},
     .details = "INPUT is a crontab, an anacrontab, a systemd .timer with its .service beside it, a folder of these,\n"
                "or - for standard input. /etc/crontab and the files of cron.d need no --system.\n"
                "What a plan cannot say is named in a warning and a comment, and the exit status is then 1.",
     .options = {system_option, user_option, zone_option, json_option},
     .examples = {"crontab -l | sched convert - > jobs.sched", "sched convert backup.timer",
                  "sched convert /etc/crontab /etc/cron.d /etc/anacrontab /etc/systemd/system/timers.target.wants"},
     .run = run_convert}};

}  // namespace
}  // namespace sched::cli
