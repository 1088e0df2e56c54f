#include "common/inputs.hpp"
#include "common/output.hpp"

namespace sched::cli {
namespace {

Exit run_convert(const Arguments& arguments) {
  // What is printed is meant to be run, so another user's jobs are refused as `run` refuses them.
  const plan::Settings settings = settings_from(arguments, plan::Settings::Purpose::run);
  plan::Conversion conversion = plan::convert(std::move(plan_inputs(arguments).front()), settings);
  if (has_errors(conversion.reports)) throw Refusal{std::move(conversion.reports)};
  print_reports(conversion.reports, arguments.json());
  print(arguments.json() ? JsonLine{}.text("plan", conversion.text).line() : conversion.text);
  return Exit::fine;
}

Subcommand convert_command() {
  return {.usage = "CRONTAB",
          .words = {0, 1},
          .details = "CRONTAB is a file, or - for standard input. It is read as Debian's cron reads it.",
          .options = {system_option, user_option, zone_option, json_option},
          .examples = {"crontab -l | sched convert - > jobs.sched",
                       "sched convert --system --user www-data /etc/cron.d/site"},
          .run = run_convert};
}

const Registration convert_registration{"convert", convert_command};

}  // namespace
}  // namespace sched::cli
