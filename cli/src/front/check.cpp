#include <fmt/format.h>

#include <algorithm>

#include "common/output.hpp"
#include "sched/text/plural.hpp"
#include "subject.hpp"

namespace sched::cli {
namespace {

constexpr Option strict_option{"--strict", "", "Fail on warnings too"};
constexpr Option syntax_option{"--syntax", "", "Look at no script, folder, variable or secret, as in CI"};

Exit run_check(const Arguments& arguments) {
  using Purpose = plan::Settings::Purpose;
  const plan::Settings settings =
      settings_from(arguments, arguments.has(syntax_option) ? Purpose::syntax : Purpose::check);
  plan::Plan plan = plan::load(plan_inputs(arguments), settings);
  const Jobs& jobs = keep_until_exit(std::move(plan.jobs));
  const auto errors = static_cast<std::size_t>(std::ranges::count(plan.reports, Severity::error, &Report::severity));
  const std::size_t warnings = plan.reports.size() - errors;
  print_reports(plan.reports, arguments.json(), arguments.json() ? Destination::out : Destination::err);
  const bool sound = errors == 0 && (warnings == 0 || !arguments.has(strict_option));
  if (sound && !arguments.json()) {
    const std::string warned = warnings == 0 ? "" : fmt::format(", {} {}", warnings, plural(warnings, "warning"));
    print(fmt::format("ok: {} {}{}\n", jobs.size(), plural(jobs.size(), "job"), warned));
  }
  return sound ? Exit::fine : Exit::bad_input;
}

const Registration check_command{
    {.name = "check",
     .usage = "PLAN...",
     .words = {0, any_number},
     .details = "PLAN is a file, a folder, or - for standard input. Several are checked as one plan.\n"
                "The exit status is 2 if there is an error or, with --strict, a warning.",
     .options = with_subject_options({strict_option, syntax_option}),
     .examples = {"sched check jobs.sched", "sched check --syntax --strict jobs.sched",
                  "sched check -e '0 9 1-7 * 1 do \"report\"'", "sched check --crontab --system /etc/crontab"},
     .run = run_check}};

}  // namespace
}  // namespace sched::cli
