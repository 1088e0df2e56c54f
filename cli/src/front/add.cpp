#include <fmt/format.h>

#include <algorithm>

#include "common/inputs.hpp"
#include "remote.hpp"
#include "sched/grammar/parse.hpp"

namespace sched::cli {
namespace {

constexpr Option add_replace_option{"--replace", "", "Take the place of an added job of the same name"};

std::string job_given(const Arguments& arguments) {
  if (arguments.words.empty()) refuse_waiting_on_terminal(arguments, "JOB");
  const bool from_stdin = arguments.words.empty() || arguments.phrase() == "-";
  return from_stdin ? input_named("-").text : arguments.phrase();
}

/// For a job that has no first due time.
std::string_view when_it_runs(const std::string& text) {
  Diagnostics none;
  const ast::Job job = grammar::parse_phrase(text, none).value_or(ast::Job{});
  if (job.schedule.rules.empty()) return "after its upstreams";
  return std::ranges::any_of(job.schedule.rules, &ast::Rule::is_at_startup) ? "at startup" : "when triggered";
}

Exit run_add(const Arguments& arguments) {
  const plan::Settings settings = settings_from(arguments, plan::Settings::Purpose::run);
  if (settings.folder.empty()) refuse("the working folder no longer exists");
  const std::string text = job_given(arguments);
  JsonLine request = request_named("add");
  request.raw("params", params_json(arguments)).bytes("text", text);
  request.text("zone", settings.zone.name()).bytes("folder", settings.folder.native());
  request.boolean("replace", arguments.has(add_replace_option));
  return relay(arguments, request, [&text](const JsonValue& added) {
    print(fmt::format("{}\t{}\n", added["job"].text, added["next"].null() ? when_it_runs(text) : added["next"].text));
  });
}

Subcommand add_command() {
  return {.usage = "JOB",
          .words = {0, any_number},
          .details =
              "Prints the job's name, a tab and its first due time. The job takes this command's zone and folder,\n"
              "and may use the plan's sets and functions. With no argument it is read from standard input.",
          .options = {with_option, add_replace_option, zone_option, pick_plan_option, pick_state_option, json_option},
          .examples = {"sched add 'tea: in 4 mn do [print \"ready\"]'",
                       "sched add 'at 18:00 do %remind.sh' --with text=\"$TEXT\""},
          .run = run_add};
}

const Registration add_registration{"add", add_command};

}  // namespace
}  // namespace sched::cli
