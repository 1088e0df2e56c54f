#include <fmt/format.h>

#include <algorithm>

#include "common/inputs.hpp"
#include "remote.hpp"
#include "sched/grammar/parse.hpp"

namespace sched::cli {
namespace {

constexpr Option add_replace_option{"--replace", "", "Take the place of an added job of the same name"};
constexpr Option add_name_option{"--name", "NAME", "With --when: the job's name (default: one is made up)"};
constexpr Option add_when_option{"--when", "PHRASE", "Its schedule, which is read as nothing else"};
constexpr Option add_call_option{"--call", "FUNCTION", "With --when: the function of the plan that it calls"};
constexpr Option add_do_option{"--do", "ACTION", "With --when: its action, with any options"};
constexpr Option add_shortest_option{"--shortest", "DURATION", "Refuse a schedule with runs closer together than this"};

std::string job_given(const Arguments& arguments) {
  for (const Option& part : {add_name_option, add_call_option, add_do_option}) {
    if (arguments.has(part)) refuse(fmt::format("{} needs --when", part.name));
  }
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
  JsonLine request =
      request_named("add", arguments, {add_name_option, add_call_option, add_shortest_option, add_replace_option});
  request.object("params", params_json(arguments)).text("zone", settings.zone.name());
  const auto when = arguments.value(add_when_option);
  const std::string text = when ? *when : job_given(arguments);
  if (when) {
    if (!arguments.words.empty()) refuse("give a whole JOB or --when, not both");
    if (arguments.has(add_call_option) == arguments.has(add_do_option)) refuse("--when needs either --call or --do");
  }
  request.bytes(when ? "schedule" : "text", text);
  if (const auto action = arguments.value(add_do_option)) request.bytes("action", *action);
  if (!arguments.has(add_call_option)) {
    if (settings.folder.empty()) refuse("the working folder no longer exists");
    request.bytes("folder", settings.folder.native());
  }
  return relay(arguments, request, [&text](const JsonValue& added) {
    const bool unchanged = added["unchanged"].number != 0;
    const std::string_view no_time = unchanged ? "-" : when_it_runs(text);
    print(fmt::format("{}\t{}\n", added["job"].text, added["next"].null() ? no_time : added["next"].text));
    if (unchanged) print_error("unchanged: it had been added already; --replace starts it over\n");
  });
}

const Registration add_command{
    {.name = "add",
     .usage = "[JOB]",
     .words = {0, any_number},
     .details =
         "Prints the job's name, a tab and its first due time. The job takes this command's zone and folder,\n"
         "and may use the plan's sets and functions. With no argument it is read from standard input.\n"
         "Never paste somebody else's words into JOB: give them as --when and --with. A job with --call runs in\n"
         "its function's folder. To add the same job again changes nothing.",
     .options = with_remote_options({add_name_option, add_when_option, add_call_option, add_do_option, with_option,
                                     add_shortest_option, add_replace_option, zone_option}),
     .examples = {"sched add 'tea: in 4 mn do [print \"ready\"]'",
                  "sched add --name ann/tea --when \"$WHEN\" --call remind --with text=\"$TEXT\""},
     .run = run_add}};

}  // namespace
}  // namespace sched::cli
