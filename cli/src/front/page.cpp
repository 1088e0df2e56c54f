#include "remote.hpp"

namespace sched::cli {
namespace {

Exit run_page(const Arguments& arguments) {
  return relay(arguments, request_named("page"), [](const JsonValue& page) {
    print_line("the page is at " + page["address"].text);
    if (!page["read_address"].null()) print_line("to read only, use " + page["read_address"].text);
  });
}

const Registration page_command{
    {.name = "page",
     .details = "The exit status is 1 unless the scheduler runs on this machine with --web. A token that a variable\n"
                "gave is named, and not shown.",
     .options = with_remote_options({}),
     .examples = {"sched page", "sched page --plan jobs.sched --json"},
     .run = run_page}};

}  // namespace
}  // namespace sched::cli
