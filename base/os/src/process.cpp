#include "sched/os/process.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <malloc.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <random>
#include <vector>

#include "sched/os/account.hpp"
#include "sched/os/signals.hpp"

namespace sched {
namespace {

constexpr const char* own_executable = "/proc/self/exe";
constexpr const char* helper_variable = "SCHED_HELPER_ARGUMENT";

/// A host may have closed 0 to 2, and setting one of a child's streams must overwrite no other.
Descriptor above_streams(Descriptor descriptor) {
  if (descriptor && descriptor.get() <= STDERR_FILENO) {
    descriptor = Descriptor{fcntl(descriptor.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1)};
  }
  if (!descriptor) throw_errno();
  return descriptor;
}

DescriptorPair own_pair(int result, const std::array<int, 2>& ends) {
  if (result != 0) throw_errno();
  DescriptorPair pair{Descriptor{ends[0]}, Descriptor{ends[1]}};
  return {above_streams(std::move(pair.ours)), above_streams(std::move(pair.theirs))};
}

/// What a child is given, and how it tells why it could not execute.
struct Handover {
  const SpawnSettings& program;
  char* const* arguments;
  char* const* environment;
  pid_t parent = getpid();
  DescriptorPair error_pipe;  ///< Only until a child is known to share this memory.
  volatile int error = 0;
};

/// A child sets it, so it stays false where vfork is only a fork, as under ThreadSanitizer, Valgrind and QEMU.
std::atomic<bool> children_share_memory = false;

// Up to `fork_and_execute`, these run in a child that may share its parent's memory: they make system calls only.

/// Keeps the three streams, and `spared` if it is above them.
bool set_streams(const std::array<int, 3>& streams, int spared) {
  for (int stream = 0; const int source : streams) {
    if (source < 0) {
      close(stream);
      if (open("/dev/null", O_RDWR) != stream) return false;
    } else if (dup2(source, stream) < 0) {
      return false;
    }
    ++stream;
  }
  constexpr int first_other = STDERR_FILENO + 1;
  if (spared > first_other && dup3(spared, first_other, O_CLOEXEC) < 0) return false;
  closefrom(spared < first_other ? first_other : first_other + 1);
  return true;
}

/// By system call, since glibc's `sigaction` would leave its own two signals ignored.
void reset_signals() {
  const std::array<std::uint64_t, 4> by_default{};
  for (int signal = 1; signal < NSIG; ++signal) syscall(SYS_rt_sigaction, signal, &by_default, nullptr, NSIG / 8);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

[[noreturn]] void execute(Handover& handover) {
  const SpawnSettings& program = handover.program;
  children_share_memory = true;
  setsid();
  const rlimit mark{.rlim_cur = static_cast<rlim_t>(program.mark), .rlim_max = RLIM_INFINITY};
  if (program.mark != ProcessMark::none) setrlimit(RLIMIT_LOCKS, &mark);
  // Whoever looked for the mark when the parent died may have been too early to see it.
  if (getppid() != handover.parent) _exit(127);
  int errors = handover.error_pipe.theirs.get();
  if (set_streams(program.streams, errors)) {
    errors = std::min(errors, STDERR_FILENO + 1);
    reset_signals();
    const bool switched = program.account == nullptr || switch_to(*program.account);
    if (switched && chdir(program.folder) == 0) execve(program.path, handover.arguments, handover.environment);
  }
  const int error = errno;
  handover.error = error;
  _exit(errors < 0 || write(errors, &error, sizeof error) > 0 ? 127 : 126);
}

/// posix_spawn cannot set a resource limit. A function of its own, so that vfork has no variable to clobber.
[[gnu::noinline]] pid_t fork_and_execute(Handover& handover) {
  const pid_t pid = vfork();  // NOLINT(bugprone-unsafe-functions)
  if (pid == 0) execute(handover);
  return pid;
}

[[noreturn]] void run_helper(const Helper& helper, const std::string& argument) noexcept {
  const SignalsBlocked blocked;
  prctl(PR_SET_NAME, helper.name);
  helper.main(argument);
  _exit(0);
}

}  // namespace

ProcessMark random_process_mark() {
  constexpr std::uint64_t least = std::uint64_t{1} << 61U;
  std::random_device entropy;
  return ProcessMark{std::uniform_int_distribution<std::uint64_t>{least, 2 * least}(entropy)};
}

int spawn_process(const SpawnSettings& program, pid_t& pid) {
  std::vector<const char*> pointers;
  pointers.reserve(program.arguments.size() + program.environment.size() + 2);
  for (const std::string& argument : program.arguments) pointers.push_back(argument.c_str());
  pointers.push_back(nullptr);
  pointers.insert(pointers.end(), program.environment.begin(), program.environment.end());
  pointers.push_back(nullptr);
  auto* const* arguments = const_cast<char* const*>(pointers.data());

  Handover handover{program, arguments, arguments + program.arguments.size() + 1};
  DescriptorPair& errors = handover.error_pipe;
  if (!children_share_memory) errors = open_pipe();
  const SignalsBlocked blocked;  // No handler may run in the child.
  const pid_t child = fork_and_execute(handover);
  if (child < 0) return errno;
  errors.theirs = {};
  int error = handover.error;
  if (error != 0 || (errors.ours && read(errors.ours.get(), &error, sizeof error) > 0)) {
    waitpid(child, nullptr, 0);
  } else {
    pid = child;
  }
  return error;
}

bool Helper::can_execute() const {
  const auto object_of = [](std::uintptr_t address) {
    Dl_info object{};
    dladdr(reinterpret_cast<void*>(address), &object);  // NOLINT(performance-no-int-to-ptr)
    return object.dli_fbase;
  };
  return getauxval(AT_SECURE) == 0 && access(own_executable, X_OK) == 0 &&
         object_of(reinterpret_cast<std::uintptr_t>(main)) == object_of(getauxval(AT_PHDR));
}

pid_t Helper::start(const Descriptor& socket, const std::string& argument, bool execute) const {
  const std::array streams{socket.get(), -1, -1};
  pid_t pid = 0;
  if (execute) {
    const std::array<std::string, 1> arguments{name};
    const std::string variable = fmt::format("{}={}", helper_variable, argument);
    std::vector<const char*> environment{variable.c_str()};
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) environment.push_back(*entry);
    const SpawnSettings program{
        .path = own_executable, .arguments = arguments, .environment = environment, .streams = streams};
    if (const int error = spawn_process(program, pid); error != 0) throw_errno({}, error);
    return pid;
  }
  const SignalsBlocked blocked;
  pid = fork();
  if (pid < 0) throw_errno();
  if (pid > 0) return pid;
  setsid();
  if (!set_streams(streams, -1)) _exit(127);
  run_helper(*this, argument);
}

void Helper::take_over() const {
  const char* argument = secure_getenv(helper_variable);
  if (argument != nullptr && std::strcmp(program_invocation_name, name) == 0) run_helper(*this, argument);
}

DescriptorPair open_pipe() {
  std::array<int, 2> ends{};
  return own_pair(pipe2(ends.data(), O_CLOEXEC), ends);
}

DescriptorPair open_socket_pair() {
  std::array<int, 2> ends{};
  return own_pair(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends.data()), ends);
}

Descriptor open_memory_file(std::string_view content) {
  Descriptor file = above_streams(Descriptor{memfd_create("input", MFD_CLOEXEC)});
  if (fchmod(file.get(), S_IRUSR | S_IWUSR) != 0) throw_errno();
  for (std::size_t done = 0; done < content.size();) {
    const ssize_t written = pwrite(file.get(), content.data() + done, content.size() - done, static_cast<off_t>(done));
    if (written < 0) throw_errno();
    done += static_cast<std::size_t>(written);
  }
  return file;
}

Descriptor open_process(pid_t pid) { return Descriptor{static_cast<int>(syscall(SYS_pidfd_open, pid, 0))}; }

void adopt_orphans(bool adopt) { prctl(PR_SET_CHILD_SUBREAPER, adopt ? 1 : 0); }

void die_with_parent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

void release_free_memory() { malloc_trim(0); }

std::string signal_name(int signal) {
  const char* name = sigabbrev_np(signal);
  return name != nullptr ? fmt::format("SIG{}", name) : fmt::format("signal {}", signal);
}

std::filesystem::path executable_path() { return std::filesystem::read_symlink(own_executable); }

}  // namespace sched
