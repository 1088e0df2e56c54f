#include <fmt/format.h>

#include <algorithm>

#include "common/output.hpp"
#include "sched/text/plural.hpp"
#include "subject.hpp"

namespace sched::cli {
namespace {

Exit run_check(const Arguments& arguments) {
  const plan::Settings settings = settings_from(arguments, plan::Settings::Purpose::check);
  plan::Plan plan = plan::load(plan_inputs(arguments), settings);
  const Jobs& jobs = keep_until_exit(std::move(plan.jobs));
  const auto errors = static_cast<std::size_t>(std::ranges::count(plan.reports, Severity::error, &Report::severity));
  const std::size_t warnings = plan.reports.size() - errors;
  print_reports(plan.reports, arguments.json(), arguments.json() ? Stream::out : Stream::err);
  if (errors == 0 && !arguments.json()) {
    const std::string warned = warnings == 0 ? "" : fmt::format(", {} {}", warnings, plural(warnings, "warning"));
    print(fmt::format("ok: {} {}{}\n", jobs.size(), plural(jobs.size(), "job"), warned));
  }
  return errors == 0 ? Exit::fine : Exit::bad_input;
}

Subcommand check_command() {
  return {.usage = "PLAN...",
          .words = {0, any_number},
          .details =
              "PLAN is a file, a folder, or - for standard input. Several are checked as one plan.\n"
              "The exit status is 2 if there is an error; warnings leave it 0.",
          .options = with_subject_options({}),
          .examples = {"sched check jobs.sched", "sched check -e '0 9 1-7 * 1 do \"report\"'",
                       "sched check --crontab --system /etc/crontab"},
          .run = run_check};
}

const Registration check_registration{"check", check_command};

}  // namespace
}  // namespace sched::cli
