#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <sstream>

#include "functions/rig.hpp"
#include "sched/os/process_list.hpp"

namespace sched::testing {
namespace {

/// The letter that `ps` shows, or 0 if there is no such process.
char process_state(pid_t pid) {
  std::string line;
  std::getline(std::ifstream{fmt::format("/proc/{}/stat", pid)}, line);
  return line.empty() ? '\0' : line.at(line.rfind(')') + 2);
}

bool is_dead(pid_t pid) {
  const char state = process_state(pid);
  return state == '\0' || state == 'Z';
}

/// Waits until the jobs have printed `count` numbers, one a line.
std::vector<pid_t> printed_pids(LibraryRig& rig, std::ptrdiff_t count) {
  rig.until([&] { return std::ranges::count(rig.output.out, '\n') == count; });
  std::istringstream lines{rig.output.out};
  return {std::istream_iterator<pid_t>{lines}, {}};
}

}  // namespace

TEST_CASE_METHOD(LibraryRig, "a process's outcome and output") {
  save("my job.sh", "#!/bin/sh\nprintf '[%s]' \"$@\"", true);
  save("plain.sh", "#! /bin/sh -e \necho $1; false; echo no", false);
  save("marked.sh", "\xEF\xBB\xBF#!/bin/echo one  argument\n", true);
  save("windows.sh", "#!/bin/sh\r\necho hi\r\n", true);
  save("stranger.sh", "#!/no/such\n", true);
  save("text", "echo hi\n", false);
  save("bare", "echo hi\n", true);
  const std::string here = folder.string();
  const std::vector<std::array<std::string, 3>> rows{
      {R"("echo hi")", "ok, exit 0", "hi\n"},
      {R"("echo oh >&2; exit 3")", "failed, exit 3: exit status 3", "oh\n"},
      {R"("kill -USR1 $$")", "failed, exit 138: killed by SIGUSR1", ""},
      {R"(%"my job.sh" "a b" 0755 "$HOME" "")", "ok, exit 0", "[a b][0755][$HOME][]"},
      {R"(%plain.sh "x")", "failed, exit 1: %plain.sh: exit status 1", "x\n"},
      {"%marked.sh", "ok, exit 0", "one  argument " + here + "/marked.sh\n"},
      {"%windows.sh",
       "failed: %windows.sh: cannot run: its #! line ends in a carriage return: save it with Unix line ends", ""},
      {"%stranger.sh", "failed: %stranger.sh: cannot run: its interpreter /no/such: No such file or directory", ""},
      {"%text", "failed: %text: cannot run: it has neither a run bit nor a #! line", ""},
      {"%bare", "failed: %bare: cannot run: it is no program and has no #! line", ""},
      {"%absent", "failed: %absent: cannot run: No such file or directory", ""},
      {R"("pwd -P; cat")", "ok, exit 0", here + "\n"},
      {fmt::format(R"(shell "wc -c" input "{}")", std::string(200'000, 'x')), "ok, exit 0", "200000\n"},
      {fmt::format(R"("true" with [big: "{}"])", std::string(900'000, 'x')),
       "failed: cannot run: its arguments or params are too long for the system", ""},
  };
  for (const auto& [action, outcome, text] : rows) {
    CAPTURE(action.substr(0, 80));
    const auto result = run(action);
    CHECK(summary(result) == outcome);
    CHECK(result.output == text);
  }
  preamble = R"(folder "gone")";
  CHECK(summary(run(R"("true")")) == "failed: cannot run: the folder " + here + "/gone: No such file or directory");
}

TEST_CASE_METHOD(LibraryRig, "a process's lines are shown whole, each on its stream") {
  CHECK(run(R"("printf a; printf 'b\\nc'")").output == "ab\nc");
  CHECK(run(R"("echo d >&2")").output == "d\n");
  CHECK(output.out == "ab\nc\n");
  CHECK(output.err == "d\n");

  output.out.clear();
  run(R"("head -c 2500000 /dev/zero")");
  CHECK(output.out.size() == 2'500'003);
  CHECK(output.out.find('\n') == runtime::longest_line);
}

TEST_CASE_METHOD(LibraryRig, "a process is told about its run, and params reach it unchanged") {
  setenv("SCHED_PARAM_STALE", "old", 1);
  setenv("SCHED_OUTCOME", "old", 1);
  preamble = "zone Asia/Tokyo\nenv HOME \"/else where\"";
  auto asked = request(R"x({env | grep -aE '^(SCHED_[ADJOPR]|HOME=|two)' | LC_ALL=C sort}
      with [dry-run: "'\"$(id)\ntwo" days: 30 mode: 0755] on-failure {printf %s "$SCHED_OUTCOME $SCHED_OUTPUT"})x");
  CHECK(finish(start(asked)).output == R"x(HOME=/else where
SCHED_ATTEMPT=1
SCHED_DUE=2027-01-04T09:00:00+09:00
SCHED_JOB=job
SCHED_PARAMS={"dry-run":"'\"$(id)\ntwo","days":30,"mode":"0755"}
SCHED_PARAM_DAYS=30
SCHED_PARAM_DRY_RUN='"$(id)
SCHED_PARAM_MODE=0755
SCHED_PREVIOUS_DUE=2027-01-04T00:00:00+09:00
SCHED_RUN=job:7
two
)x");
  asked.hook = {Outcome::timed_out, std::string(9000, 'a') + std::string{"b\0c", 3}};
  CHECK(finish(start(asked)).output == "timed-out " + std::string(8189, 'a') + "bc");
  unsetenv("SCHED_PARAM_STALE");
  unsetenv("SCHED_OUTCOME");
}

TEST_CASE_METHOD(LibraryRig, "a child has its own session, default signals and three descriptors") {
  const Descriptor inheritable{open("/dev/null", O_RDONLY)};
  const auto before = std::signal(SIGPIPE, SIG_IGN);
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGUSR2);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  CHECK(run(R"(%/usr/bin/env "grep" "-E" "^Sig(Blk|Ign):" "/proc/self/status")").output ==
        "SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000\n");
  CHECK(run("{ls /proc/$$/fd; test $(cut -d' ' -f6 /proc/$$/stat) = $$ && echo leader}").output == "0\n1\n2\nleader\n");
  pthread_sigmask(SIG_UNBLOCK, &blocked, nullptr);
  std::signal(SIGPIPE, before);
}

TEST_CASE_METHOD(LibraryRig, "a run ends with its process, and a background child may still write") {
  const auto result = run("{mkfifo go; (read x < go; echo late; echo later) & echo early}");
  CHECK(summary(result) == "ok, exit 0");
  CHECK(result.output == "early\n");
  std::ofstream{folder / "go"} << "\n";
  until([this] { return output.out == "early\nlate\nlater\n"; });
}

TEST_CASE_METHOD(LibraryRig, "a timeout reaches every group of the run, also once its leader has gone") {
  const auto started = start(R"([shell {sleep 100 & echo $!}
      shell {sh -c 'trap "" TERM; echo $$; exec sleep 100' & wait}] timeout 1 s)");
  const auto pids = printed_pids(*this, 2);
  clock.advance(1s);
  until([&] { return is_dead(pids[0]); });
  clock.advance(9s);
  CHECK(!is_dead(pids[1]));
  CHECK(!started->result);
  clock.advance(1s);
  CHECK(finish(started).outcome == Outcome::timed_out);
  until([&] { return is_dead(pids[1]); });
}

TEST_CASE_METHOD(LibraryRig, "a lease that runs out kills the processes, though the reactor is not running") {
  const auto started = start(R"({(setsid sleep 100 & echo $!); exec sleep 100})");
  const pid_t pid = printed_pids(*this, 1).at(0);
  library->renew_lease(1, std::chrono::steady_clock::now() + 50ms);
  for (int round = 0; round < 2000 && !is_dead(pid); ++round) usleep(10'000);
  CHECK(is_dead(pid));
  CHECK(finish(started).exit == 128 + SIGKILL);
}

TEST_CASE_METHOD(LibraryRig, "the processes of a run that is dropped are gone when the library is") {
  auto started = start(R"({(setsid sleep 100 & echo $!); exec sleep 100})");
  const pid_t pid = printed_pids(*this, 1).at(0);
  started.reset();
  library.reset();
  CHECK(is_dead(pid));
  CHECK(waitpid(-1, nullptr, WNOHANG) == -1);
}

TEST_CASE_METHOD(LibraryRig, "a stop reaches a process at any stage of starting") {
  const auto asked = request(R"("exec sleep 100")");
  std::vector<std::unique_ptr<Started>> runs(40);
  for (auto& started : runs) started = start(asked);
  for (auto& started : runs) started->run->stop(runtime::Run::Force::terminate, "bye");
  for (auto& started : runs) CHECK(finish(started).outcome == Outcome::interrupted);

  const auto dropped = start(R"("echo $$; exec sleep 100")");
  const pid_t pid = printed_pids(*this, 1).at(0);
  dropped->run.reset();
  until([&] { return process_state(pid) == '\0'; });
}

TEST_CASE_METHOD(LibraryRig, "an output that holds back stops only a process that fills its pipe") {
  output.holding = true;
  const auto chatty = start(R"("seq 100000")");
  until([this] { return !output.held.empty(); });
  CHECK(run(R"("echo quiet")").output == "quiet\n");
  CHECK(!chatty->result);
  output.release();
  CHECK(summary(finish(chatty)) == "ok, exit 0");
  CHECK(std::ranges::count(output.out, '\n') == 100'001);
}

TEST_CASE_METHOD(LibraryRig, "a process waits for descriptors") {
  const auto asked = request(R"("echo hi")");
  finish(start(asked));
  rlimit before{};
  getrlimit(RLIMIT_NOFILE, &before);
  std::array<Descriptor, 8> spare;
  for (Descriptor& one : spare) one = Descriptor{dup(0)};
  const rlimit tight{.rlim_cur = static_cast<rlim_t>(spare.back().get() + 1), .rlim_max = before.rlim_max};
  spare = {};
  setrlimit(RLIMIT_NOFILE, &tight);
  std::vector<std::unique_ptr<Started>> runs(30);
  for (auto& started : runs) started = start(asked);
  for (auto& started : runs) CHECK(summary(finish(started)) == "ok, exit 0");
  setrlimit(RLIMIT_NOFILE, &before);
}

TEST_CASE_METHOD(LibraryRig, "a host's own child is left for the host to reap") {
  const pid_t own = fork();
  if (own == 0) _exit(5);
  until([&] { return is_dead(own); });
  run(R"("true")");
  int status = 0;
  CHECK(waitpid(own, &status, 0) == own);
  CHECK(WEXITSTATUS(status) == 5);
}

TEST_CASE("the reaper takes orphans and no run's exit status") {
  LibraryRig rig{true};
  const auto asked = rig.request(R"("true & echo $!; exit 4")");
  std::vector<std::unique_ptr<Started>> runs(150);
  for (auto& started : runs) started = rig.start(asked);
  for (auto& started : runs) CHECK(rig.finish(started).exit == 4);
  for (const pid_t orphan : printed_pids(rig, 150)) rig.until([&] { return process_state(orphan) == '\0'; });
}

TEST_CASE_METHOD(LibraryRig, "children that are stuck before they execute hold up no other, and are killed") {
  save("stuck.sh", "#!/bin/sh\n", true);
  const Descriptor lease = hold_lease("stuck.sh");
  const auto asked = request("%stuck.sh");
  std::vector<std::unique_ptr<Started>> runs(20);
  for (auto& started : runs) started = start(asked);
  CHECK(run(R"("echo free")").output == "free\n");
  until([&] {
    const auto processes = list_processes().value();
    const auto is_marked_child = [](const ProcessInfo& one) {
      return one.parent == getpid() && one.mark != ProcessMark::none;
    };
    return std::ranges::count_if(processes, is_marked_child) >= std::ssize(runs);
  });
  for (auto& started : runs) {
    REQUIRE(!started->result);
    started->run->stop(runtime::Run::Force::kill, "bye");
  }
  for (auto& started : runs) CHECK(summary(finish(started)) == "interrupted, exit 137: bye");
}

TEST_CASE_METHOD(LibraryRig, "a child that is stuck before it executes does not outlive the library") {
  save("stuck.sh", "#!/bin/sh\n", true);
  const Descriptor lease = hold_lease("stuck.sh");
  auto started = start("%stuck.sh");
  pid_t pid = 0;
  until([&] {
    const auto processes = list_processes().value();
    for (const ProcessInfo& one : processes) {
      if (one.parent == getpid() && one.mark != ProcessMark::none) pid = one.pid;
    }
    return pid != 0;
  });
  started.reset();
  library.reset();
  CHECK(is_dead(pid));
  until([&] { return process_state(pid) == '\0'; });
}

}  // namespace sched::testing
