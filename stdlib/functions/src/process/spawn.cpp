#include "process/spawn.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>

namespace sched::functions {
namespace {

[[noreturn]] void throw_errno(int number = errno) { throw std::system_error(number, std::generic_category()); }

/// Keeps it clear of 0 to 2, which a host may have closed, so that setting one of the child's overwrites no other.
Descriptor own_descriptor(int number) {
  if (number < 0) throw_errno();
  Descriptor descriptor{number};
  if (number > STDERR_FILENO) return descriptor;
  Descriptor moved{fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)};
  if (!moved) throw_errno();
  return moved;
}

/// Returns the end to write to.
Descriptor open_pipe(Descriptor& reading) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno();
  reading = Descriptor{ends[0]};
  Descriptor writing = own_descriptor(ends[1]);
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  return writing;
}

/// A file in memory, so that nobody has to wait for the child to read it.
Descriptor open_input(std::string_view text) {
  Descriptor file = own_descriptor(memfd_create("input", MFD_CLOEXEC));
  for (std::size_t done = 0; done < text.size();) {
    const ssize_t written = pwrite(file.get(), text.data() + done, text.size() - done, static_cast<off_t>(done));
    if (written < 0) throw_errno();
    done += static_cast<std::size_t>(written);
  }
  return file;
}

/// What a scheduler that started this one told it about its own run.
bool is_stale_variable(std::string_view name) {
  return name.starts_with("SCHED_PARAM_") || name == "SCHED_OUTCOME=" || name == "SCHED_OUTPUT=";
}

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  return pointers;
}

std::vector<char*> child_environment(const std::vector<std::string>& variables) {
  std::vector<char*> environment = pointers_to(variables);
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view name{*entry, std::string_view{*entry}.find('=') + 1};
    const auto hides = [name](const std::string& variable) { return variable.starts_with(name); };
    if (!is_stale_variable(name) && std::ranges::none_of(variables, hides)) environment.push_back(*entry);
  }
  environment.push_back(nullptr);
  return environment;
}

class SpawnSettings {
 public:
  SpawnSettings(const Launch& launch, Spawned& spawned)
      : input_(launch.input ? open_input(*launch.input) : Descriptor{}),
        out_(open_pipe(spawned.out)),
        err_(open_pipe(spawned.err)),
        environment_(child_environment(launch.variables)) {
    sigset_t signals;
    posix_spawnattr_init(&attributes_);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes_, &signals);
    // sigfillset leaves out glibc's own two signals, which the child would then ignore.
    std::memset(&signals, 0xFF, sizeof signals);
    posix_spawnattr_setsigdefault(&attributes_, &signals);
    posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

    posix_spawn_file_actions_init(&actions_);
    const std::array errors{
        posix_spawn_file_actions_adddup2(&actions_, out_.get(), STDOUT_FILENO),
        posix_spawn_file_actions_adddup2(&actions_, err_.get(), STDERR_FILENO),
        input_ ? posix_spawn_file_actions_adddup2(&actions_, input_.get(), STDIN_FILENO)
               : posix_spawn_file_actions_addopen(&actions_, STDIN_FILENO, "/dev/null", O_RDONLY, 0),
        posix_spawn_file_actions_addclosefrom_np(&actions_, STDERR_FILENO + 1),
        posix_spawn_file_actions_addchdir_np(&actions_, launch.folder.c_str()),
    };
    error_ = std::ranges::max(errors);
  }
  SpawnSettings(const SpawnSettings&) = delete;
  ~SpawnSettings() {
    posix_spawn_file_actions_destroy(&actions_);
    posix_spawnattr_destroy(&attributes_);
  }

  /// Returns 0 or the error's number.
  int start(const std::vector<std::string>& command, pid_t& pid) const {
    if (error_ != 0) return error_;
    std::vector<char*> arguments = pointers_to(command);
    arguments.push_back(nullptr);
    return posix_spawn(&pid, arguments.front(), &actions_, &attributes_, arguments.data(), environment_.data());
  }

 private:
  Descriptor input_;
  Descriptor out_;
  Descriptor err_;
  std::vector<char*> environment_;
  posix_spawnattr_t attributes_{};
  posix_spawn_file_actions_t actions_{};
  int error_ = 0;
};

std::string_view trim_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// The program that a file's `#!` line names and, as the kernel reads it, at most one argument. Empty if it has none.
std::vector<std::string> read_interpreter(const std::string& path) {
  const Descriptor file = own_descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  std::array<char, 4096> start{};
  const ssize_t size = read(file.get(), start.data(), start.size());
  if (size < 0) throw_errno();
  std::string_view line{start.data(), static_cast<std::size_t>(size)};
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  if (!line.starts_with("#!")) return {};
  line = trim_blanks(line.substr(2, line.find('\n') - 2));
  if (line.find('\r') != std::string_view::npos) {
    throw std::runtime_error("its #! line ends in a carriage return: save it with Unix line ends");
  }
  if (line.empty()) return {};
  const std::size_t gap = line.find_first_of(" \t");
  std::vector<std::string> command{std::string{line.substr(0, gap)}};
  if (gap != std::string_view::npos) command.emplace_back(trim_blanks(line.substr(gap)));
  return command;
}

pid_t start_process(const Launch& launch, Spawned& spawned) {
  const SpawnSettings settings{launch, spawned};
  pid_t pid = 0;
  const int error = settings.start(launch.command, pid);
  if (error == 0) return pid;
  if (error == E2BIG) throw std::runtime_error("its arguments or params are too long for the system");
  if (error != EACCES && error != ENOEXEC && error != ENOENT && error != ENOTDIR) throw_errno(error);

  if (access((launch.folder + "/.").c_str(), X_OK) != 0) {
    throw std::runtime_error("the folder " + launch.folder + ": " + std::generic_category().message(errno));
  }
  std::vector<std::string> command = read_interpreter(launch.command.front());
  if (command.empty() && error == EACCES) throw std::runtime_error("it has neither a run bit nor a #! line");
  if (command.empty() && error == ENOEXEC) throw std::runtime_error("it is no program and has no #! line");
  if (command.empty()) throw_errno(error);
  command.insert(command.end(), launch.command.begin(), launch.command.end());
  if (const int second = settings.start(command, pid); second != 0) {
    throw std::system_error(second, std::generic_category(), "its interpreter " + command.front());
  }
  return pid;
}

}  // namespace

Spawned::~Spawned() {
  if (pid == 0) return;
  kill(-pid, SIGKILL);
  while (waitpid(pid, nullptr, 0) < 0 && errno == EINTR) continue;
}

void spawn(const Launch& launch, Spawned& spawned) {
  try {
    spawned.pid = start_process(launch, spawned);
    spawned.handle = Descriptor{static_cast<int>(syscall(SYS_pidfd_open, spawned.pid, 0))};
  } catch (const std::system_error& error) {
    const int number = error.code().value();
    spawned.shortage = number == EMFILE || number == ENFILE || number == EAGAIN || number == ENOMEM;
    spawned.failure = error.what();
  } catch (const std::exception& error) {
    spawned.failure = error.what();
  }
}

}  // namespace sched::functions
