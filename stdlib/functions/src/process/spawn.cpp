#include "process/spawn.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "sched/os/account.hpp"
#include "sched/os/file_system.hpp"
#include "sched/os/read_file.hpp"
#include "sched/text/lines.hpp"
#include "services.hpp"

namespace sched::functions {
namespace {

/// The program that a file's `#!` line names and, as the kernel reads it, at most one argument. Empty if it has none.
std::vector<std::string> read_interpreter(const std::string& path) {
  const Descriptor file{open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
  std::string top;
  if (!file || !read_up_to(file.get(), 4096, top)) throw_errno();
  std::string_view line = without_bom(top);
  if (!line.starts_with("#!")) return {};
  line = line.substr(2, line.find('\n') - 2);
  if (line.find('\r') != std::string_view::npos) {
    throw std::runtime_error("its #! line ends in a carriage return: save it with Unix line ends");
  }
  line = trimmed(line);
  if (line.empty()) return {};
  const std::size_t gap = line.find_first_of(" \t");
  std::vector<std::string> command{std::string{line.substr(0, gap)}};
  if (gap != std::string_view::npos) command.emplace_back(trimmed(line.substr(gap)));
  return command;
}

pid_t start_process(const Launch& launch, std::string_view state, ProcessMark mark, Spawned& spawned) {
  const Account* account = launch.account.get();
  // A file in memory, so that nobody has to wait for the child to read it.
  const Descriptor input = launch.input ? open_memory_file(*launch.input) : Descriptor{};
  DescriptorPair out = open_pipe();
  DescriptorPair err = open_pipe();
  spawned.out = std::move(out.ours);
  spawned.err = std::move(err.ours);
  const std::array streams{input.get(), out.theirs.get(), err.theirs.get()};
  // Only its owner can open a stream anew, as /dev/stdout.
  for (const int stream : streams) {
    if (account != nullptr && stream >= 0 && fchown(stream, account->user, account->group) != 0) throw_errno();
  }
  const std::vector<const char*> environment = launch.environment(state);
  pid_t pid = 0;
  const auto start = [&](const std::vector<std::string>& command) {
    return spawn_process({.path = command.front().c_str(),
                          .arguments = command,
                          .environment = environment,
                          .folder = launch.folder.c_str(),
                          .streams = streams,
                          .mark = mark,
                          .account = account},
                         pid);
  };
  std::vector<std::string> given = launch.command;
  if (launch.find_file) given.front() = launch.find_file();
  const int error = start(given);
  if (error == 0) return pid;
  if (error == E2BIG) throw std::runtime_error("its arguments or params are too long for the system");
  // Waiting for room would hold up the jobs of all other users.
  if (error == EAGAIN && launch.account) throw std::runtime_error("its user has too many processes");
  if (error != EACCES && error != ENOEXEC && error != ENOENT && error != ENOTDIR) throw_errno({}, error);

  std::vector<std::string> command;
  {
    const ActingAs acting{account};
    if (!can_enter(launch.folder)) {
      throw std::runtime_error("the folder " + launch.folder + ": " + std::generic_category().message(errno));
    }
    command = read_interpreter(given.front());
  }
  if (command.empty() && error == EACCES) throw std::runtime_error("it has neither a run bit nor a #! line");
  if (command.empty() && error == ENOEXEC) throw std::runtime_error("it is no program and has no #! line");
  if (command.empty()) throw_errno({}, error);
  command.insert(command.end(), given.begin(), given.end());
  if (const int second = start(command); second != 0) throw_errno("its interpreter " + command.front(), second);
  return pid;
}

}  // namespace

Spawned::~Spawned() {
  if (pid == 0) return;
  kill(-pid, SIGKILL);
  while (waitpid(pid, nullptr, 0) < 0 && errno == EINTR) continue;
}

void spawn(const Launch& launch, std::string_view state, ProcessMark mark, Spawned& spawned) {
  try {
    spawned.pid = start_process(launch, state, mark, spawned);
  } catch (const std::system_error& error) {
    spawned.shortage = is_shortage(error.code().value());
    spawned.failure = error.what();
  } catch (const std::exception& error) {
    spawned.failure = error.what();
  }
}

}  // namespace sched::functions
