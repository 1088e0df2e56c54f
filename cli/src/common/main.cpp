// From a command line to an exit status, in both programs.
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <new>
#include <span>
#include <system_error>
#include <utility>

#include "common/catalogue.hpp"
#include "common/handover.hpp"
#include "common/inputs.hpp"
#include "common/output.hpp"
#include "sched/os/url.hpp"

namespace sched::cli {
namespace {

using CommandLine = std::vector<std::string>;

/// Keeps a file that is opened later from taking the number of a closed standard stream. Writes still fail.
void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) == -1) static_cast<void>(open("/dev/null", O_RDONLY));
  }
}

/// Any user can read a process's arguments, as `ps` does, from the memory that `main` is given.
void hide_state_password(std::span<char*> arguments) {
  constexpr std::string_view attached = "--state=";
  std::string_view previous;
  for (char* const word : arguments) {
    const bool is_attached = std::string_view{word}.starts_with(attached);
    if (std::exchange(previous, word) != "--state" && !is_attached) continue;
    char* const location = is_attached ? word + attached.size() : word;
    std::string shown = without_password(location);
    shown.resize(std::strlen(location));
    std::ranges::copy(shown, location);
  }
}

[[noreturn]] void refuse_command(const std::string& word) {
  std::string hint = guess_command(word);
  if (hint.empty() && path_exists(word)) hint = fmt::format("to run it, write 'sched run {}'", word);
  if (hint.empty() && word.find(' ') != std::string::npos) hint = fmt::format("try: sched explain '{}'", word);
  refuse(fmt::format("unknown command '{}'", word), hint.empty() ? "see 'sched --help'" : hint);
}

/// Puts `run` before a line that starts with a plan or with an option.
void name_the_command(CommandLine& line) {
  if (line.empty()) line.emplace_back("-");
  const std::string& first = line.front();
  if (is_command(first)) return;
  if (first.starts_with('-')) {
    if (const auto late = std::ranges::find_if(line, is_command); late != line.end()) {
      refuse(fmt::format("the command '{}' must come before its options", *late));
    }
  } else if (!first.ends_with(".sched") && (first.find('/') == std::string::npos || !path_exists(first))) {
    refuse_command(first);
  }
  line.insert(line.begin(), "run");
}

Exit execute(CommandLine line) {
  if (line.empty() && isatty(STDIN_FILENO) == 1) {
    print_error(overview());
    return Exit::bad_input;
  }
  const std::string first = line.empty() ? "" : line.front();
  if (first == "--version" || first == "-V") {
    print("sched " SCHED_VERSION "\n");
    return Exit::fine;
  }
  if (first == "help" && line.size() > 1) {
    line = {line[1], "--help"};
  } else if (first == "help" || first == "--help" || first == "-h") {
    print(overview());
    return Exit::fine;
  }

  name_the_command(line);
  const Subcommand* command = Registration::find(line.front());
  // The program that holds `run` has no other to turn to.
  if (command == nullptr && Registration::find("run") == nullptr) hand_over(line);
  if (command == nullptr) refuse(fmt::format("this program does not hold the command '{}'", line.front()));
  const Arguments arguments = parse_arguments(*command, std::move(line));
  if (!arguments.has(help_option)) return command->run(arguments);
  print(help(*command));
  return Exit::fine;
}

Exit execute_and_report(const CommandLine& line) {
  const auto mark = std::ranges::find(line, "--");
  const bool json = std::find(line.begin(), mark, json_option.name) != mark;
  const auto fail = [json](const char* cause) {
    print_reports(Reports{remark(Severity::error, cause)}, json);
    return Exit::failed;
  };
  try {
    const Exit status = execute(line);
    flush_output();
    return status;
  } catch (const CommandError& refusal) {
    print_reports(refusal.reports, json);
    return Exit::bad_input;
  } catch (const std::bad_alloc&) {
    return fail("out of memory");
  } catch (const std::system_error& error) {
    // A reader that has seen enough, as `head` has, is no fault.
    return error.code() == std::errc::broken_pipe && std::ferror(stdout) != 0 ? Exit::fine : fail(error.what());
  } catch (const std::exception& error) {
    return fail(error.what());
  }
}

}  // namespace
}  // namespace sched::cli

int main(int argc, char** argv) try {
  namespace cli = sched::cli;
  cli::reserve_standard_streams();
  const std::span arguments{argv + std::min(argc, 1), argv + argc};
  const cli::CommandLine line(arguments.begin(), arguments.end());
  cli::hide_state_password(arguments);
  return static_cast<int>(cli::execute_and_report(line));
} catch (...) {
  return static_cast<int>(sched::cli::Exit::failed);  // Not even the report could be printed.
}
