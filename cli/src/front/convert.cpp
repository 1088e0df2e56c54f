#include <sys/stat.h>
#include <unistd.h>

#include "common/inputs.hpp"
#include "common/output.hpp"

namespace sched::cli {
namespace {

/// If standard output is a file, leaves it to its owner alone.
void make_output_private() {
  constexpr mode_t shared = S_IRWXG | S_IRWXO;
  struct stat status{};
  if (fstat(STDOUT_FILENO, &status) != 0 || !S_ISREG(status.st_mode) || (status.st_mode & shared) == 0) return;
  if (fchmod(STDOUT_FILENO, status.st_mode & S_IRWXU) != 0) {
    refuse("an input is private, and the output is a file that others may use and sched cannot make private",
           "write to a new file of your own");
  }
}

Exit run_convert(const Arguments& arguments) {
  const plan::Settings settings = settings_from(arguments, plan::Settings::Purpose::preview);
  const plan::Conversion conversion = plan::convert(plan_inputs(arguments), settings);
  accept(conversion.reports, arguments);
  if (conversion.is_private) make_output_private();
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
