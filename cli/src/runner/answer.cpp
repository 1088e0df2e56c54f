// How `sched` reads a store that no scheduler on this machine serves. Standard input holds two lines: the scheduler's
// identity with the `location` of its state, then one request.
#include <iostream>

#include "common/command.hpp"
#include "common/output.hpp"
#include "sched/control/client.hpp"
#include "sched/control/service.hpp"
#include "sched/os/process.hpp"
#include "sched/store/open.hpp"

namespace sched::cli {
namespace {

Exit run_answer(const Arguments& /*arguments*/) {
  die_with_parent();  // A request may wait for ever, and has no use once the command has gone.
  std::string first_line;
  std::string request;
  std::getline(std::getline(std::cin, first_line), request);
  const auto target = JsonValue::parse(first_line);
  if (!target) refuse("'answer' is for sched's own use");
  try {
    const auto stored = store::open_reader((*target)["location"].bytes().value_or(""));
    const auto empty = runtime::make_memory_store();
    control::Service service{stored ? *stored : empty->reader(),
                             {.identity = control::Identity::from(*target).value_or(control::Identity{})}};
    service.answer(request, [](std::string_view lines) {
      print(lines);
      flush_output();
      return true;
    });
  } catch (const runtime::StoreError& error) {
    const Exit status = error.kind() == runtime::StoreError::Kind::lasting ? Exit::bad_input : Exit::failed;
    print(control::Closing{static_cast<int>(status), error.what()}.line());
  }
  return Exit::fine;
}

const Registration answer_command{{.name = "answer", .run = run_answer}};

}  // namespace
}  // namespace sched::cli
