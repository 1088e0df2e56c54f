#include "sched/os/process.hpp"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "sched/os/process_list.hpp"
#include "support/catch.hpp"

namespace sched {
namespace {

constexpr Helper echo_helper{"echo-helper", [](const std::string& argument) {
                               if (write(STDIN_FILENO, argument.data(), argument.size()) < 0) _exit(1);
                             }};

[[gnu::constructor(101)]] void become_echo_helper_if_asked() { echo_helper.take_over(); }

}  // namespace

TEST_CASE("a helper runs its function, executed anew or forked") {
  const bool execute = GENERATE(true, false);
  REQUIRE(echo_helper.can_execute());
  const DescriptorPair sockets = open_socket_pair();
  const pid_t pid = echo_helper.start(sockets.theirs, "hello", execute);
  int status = -1;
  CHECK(waitpid(pid, &status, 0) == pid);
  CHECK(status == 0);
  std::string heard(5, ' ');
  CHECK(read(sockets.ours.get(), heard.data(), heard.size()) == 5);
  CHECK(heard == "hello");
}

TEST_CASE("a child that cannot execute says why and is reaped, the first time and later") {
  const std::array<std::string, 1> arguments{"true"};
  for (int round = 0; round < 2; ++round) {
    pid_t pid = 0;
    CHECK(spawn_process({.path = "/no/such", .arguments = arguments}, pid) == ENOENT);
    CHECK(spawn_process({.path = "/bin/true", .arguments = arguments, .folder = "/dev/null"}, pid) == ENOTDIR);
    CHECK(pid == 0);
    CHECK(waitpid(-1, nullptr, WNOHANG) == -1);
  }
}

TEST_CASE("a child is listed with its mark, in a session of its own") {
  const ProcessMark mark = random_process_mark();
  const Uptime before = uptime();
  const std::array<std::string, 1> arguments{"true"};
  pid_t pid = 0;
  REQUIRE(spawn_process({.path = "/bin/true", .arguments = arguments, .mark = mark}, pid) == 0);
  const Descriptor handle = open_process(pid);
  pollfd exited{handle.get(), POLLIN, 0};
  poll(&exited, 1, 20'000);

  const auto processes = list_processes().value();
  const auto child = std::ranges::find(processes, mark, &ProcessInfo::mark);
  REQUIRE(child != processes.end());
  CHECK(std::array{child->pid, child->group, child->session, child->parent} == std::array{pid, pid, pid, getpid()});
  CHECK(child->exited);
  CHECK(child->started > before - Uptime{20});
  CHECK(child->started <= uptime());
  waitpid(pid, nullptr, 0);
}

}  // namespace sched
