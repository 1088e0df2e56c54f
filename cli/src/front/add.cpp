#include <fmt/format.h>

#include "common/inputs.hpp"
#include "remote.hpp"

namespace sched::cli {
namespace {

constexpr Option add_with_option{"--with", "NAME=VALUE", "A param, as text that is never parsed; may be repeated",
                                 true};
constexpr Option add_replace_option{"--replace", "", "Take the place of an added job of the same name"};

JsonLine params_given(const Arguments& arguments) {
  JsonLine params;
  NameMap<bool> seen;
  for (const std::string& given : arguments.values(add_with_option)) {
    const std::size_t mark = given.find('=');
    // What was given is not quoted: it may be a secret.
    if (mark == std::string::npos) refuse("--with takes NAME=VALUE, and one has no '='");
    const std::string name = given.substr(0, mark);
    if (name.empty() || json_string(name) != '"' + name + '"') {
      refuse(fmt::format("--with: '{}' cannot be the name of a param", printable(name)));
    }
    if (!seen.emplace(name, true).second) refuse(fmt::format("--with gives '{}' more than once", name));
    params.bytes(name, std::string_view{given}.substr(mark + 1));
  }
  return params;
}

std::string job_given(const Arguments& arguments) {
  if (arguments.words.empty()) refuse_waiting_on_terminal(arguments, "JOB");
  const bool from_stdin = arguments.words.empty() || arguments.phrase() == "-";
  return from_stdin ? input_named("-").text : arguments.phrase();
}

Exit run_add(const Arguments& arguments) {
  const plan::Settings settings = settings_from(arguments, plan::Settings::Purpose::run);
  if (settings.folder.empty()) refuse("the working folder no longer exists");
  JsonLine request = request_named("add");
  request.raw("params", params_given(arguments).object()).bytes("text", job_given(arguments));
  request.text("zone", settings.zone.name()).bytes("folder", settings.folder.native());
  request.boolean("replace", arguments.has(add_replace_option));
  return relay(arguments, request, [](const JsonValue& added) {
    print(fmt::format("{}\t{}\n", added["job"].text, added["next"].null() ? "at startup" : added["next"].text));
  });
}

Subcommand add_command() {
  return {
      .usage = "JOB",
      .words = {0, any_number},
      .details =
          "Prints the job's name, a tab and its first due time. The job takes this command's zone and folder,\n"
          "and may use the plan's sets and functions. With no argument it is read from standard input.",
      .options = {add_with_option, add_replace_option, zone_option, pick_plan_option, pick_state_option, json_option},
      .examples = {"sched add 'tea: in 4 mn do [print \"ready\"]'",
                   "sched add 'at 18:00 do %remind.sh' --with text=\"$TEXT\""},
      .run = run_add};
}

const Registration add_registration{"add", add_command};

}  // namespace
}  // namespace sched::cli
