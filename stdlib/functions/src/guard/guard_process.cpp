#include "guard/guard_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <thread>

#include "guard/channel.hpp"
#include "guard/process_table.hpp"
#include "sched/os/url.hpp"
#include "sched/store/open.hpp"

namespace sched::functions {
namespace {

using namespace std::chrono_literals;

class GuardProcess {
  using Kind = GuardMessage::Kind;
  using Clock = std::chrono::steady_clock;
  static constexpr Clock::time_point never = Clock::time_point::max();

 public:
  explicit GuardProcess(std::string state) : state_(std::move(state)) {}

  void run() {
    const Descriptor lock = lock_state();
    channel_.queue({.kind = Kind::ready});
    for (bool scheduler_lives = true; scheduler_lives;) {
      channel_.flush();
      scheduler_lives = await_message();
      for (const GuardMessage& message : channel_.receive()) obey(message);
      scheduler_lives = scheduler_lives && !channel_.closed();
      if (Clock::now() >= lease_end_) {
        lease_end_ = never;
        kill_all();
      }
      if (Clock::now() >= next_sweep_) sweep();
      // A pause, so that the messages of a burst of runs share one wake-up.
      pollfd exit{scheduler_.get(), POLLIN, 0};
      if (scheduler_lives) poll(&exit, 1, 10);
    }
    if (kill_all() && lease_ != 0) end_lease();
  }

 private:
  struct Tree {
    Kind last_told = Kind::track;
    bool terminated = false;
    KnownSessions sessions;
  };

  /// Waits for the guard of an earlier scheduler, which holds the lock until its processes are gone. SQLite's own locks
  /// are on other bytes than the first.
  [[nodiscard]] Descriptor lock_state() const {
    if (state_ == memory_state || is_url(state_)) return {};
    Descriptor file{open(state_.c_str(), O_RDWR | O_CLOEXEC)};
    const auto limit = Clock::now() + 10s;
    while (lockf(file.get(), F_TLOCK, 1) != 0 && errno == EAGAIN && Clock::now() < limit) {
      std::this_thread::sleep_for(5ms);
    }
    return file;
  }

  /// False if the scheduler has exited. The socket alone would not tell: a fork of the host may hold it open.
  [[nodiscard]] bool await_message() const {
    const auto events = static_cast<short>(channel_.has_unsent() ? POLLIN | POLLOUT : POLLIN);
    std::array<pollfd, 2> watched{{{channel_.descriptor(), events, 0}, {scheduler_.get(), POLLIN, 0}}};
    const Clock::time_point until = std::min(lease_end_, next_sweep_);
    const auto left = std::max(std::chrono::ceil<std::chrono::milliseconds>(until - Clock::now()), 0ms);
    poll(watched.data(), watched.size(), until == never ? -1 : static_cast<int>(left.count()));
    return watched[1].revents == 0;
  }

  void obey(const GuardMessage& message) {
    switch (message.kind) {
      case Kind::lease:
        lease_ = message.id;
        lease_end_ = lease_ == 0 ? never : Clock::time_point{std::chrono::milliseconds{message.time}};
        break;
      case Kind::session:
        trees_[message.mark].sessions[static_cast<pid_t>(message.id)] = Uptime{message.time};
        break;
      case Kind::disown:
        trees_.erase(message.mark);
        break;
      case Kind::abandon:
        trees_[message.mark].last_told = message.kind;
        next_sweep_ = std::min(next_sweep_, Clock::now() + 1s);
        break;
      case Kind::terminate:
      case Kind::kill:
      case Kind::kill_once:
        next_sweep_ = last_signal_ = Clock::now();
        [[fallthrough]];
      default:
        trees_[message.mark].last_told = message.kind;
    }
  }

  /// Sends the signals that are due and reports the trees that have emptied, which no event tells.
  void sweep() {
    ProcessTable table;
    bool waiting = false;
    for (auto next = trees_.begin(); next != trees_.end();) {
      const auto entry = next++;
      auto& [mark, tree] = *entry;
      if (tree.last_told == Kind::track) continue;
      const std::set<pid_t> groups = table.find_groups(mark, tree.sessions);
      if (tree.last_told == Kind::kill_once) {
        signal_groups(groups, SIGKILL);
        tree.last_told = Kind::track;
      } else if (groups.empty() || (tree.last_told == Kind::abandon && !table.complete())) {
        // Without a table, a group's number could not be trusted for as long as an abandoned tree is kept.
        channel_.queue({.kind = Kind::empty, .mark = mark});
        trees_.erase(entry);
      } else if (tree.last_told != Kind::abandon) {
        waiting = true;
        if (tree.last_told == Kind::kill) {
          signal_groups(groups, SIGKILL);
        } else if (!std::exchange(tree.terminated, true)) {
          signal_groups(groups, SIGTERM);
          signal_groups(groups, SIGCONT);  // A stopped process would not act on TERM.
        }
      }
    }
    const auto pause = std::clamp<Clock::duration>((Clock::now() - last_signal_) / 16, 5ms, 1s);
    next_sweep_ = waiting ? Clock::now() + pause : never;
  }

  /// By group, since a child that is being forked cannot slip past a signal to its group.
  static void signal_groups(const std::set<pid_t>& groups, int signal) {
    for (const pid_t group : groups) kill(-group, signal);
  }

  /// Whether every process is known to be gone. One that is stuck in the kernel, or is another user's, may stay.
  bool kill_all() {
    if (trees_.empty()) return true;
    for (const auto limit = Clock::now() + 5s; Clock::now() < limit; std::this_thread::sleep_for(2ms)) {
      ProcessTable table;
      bool gone = true;
      for (auto& [mark, tree] : trees_) {
        const std::set<pid_t> groups = table.find_groups(mark, tree.sessions);
        signal_groups(groups, SIGKILL);
        gone = gone && groups.empty();
      }
      if (gone) return table.complete();
    }
    return false;
  }

  void end_lease() const {
    try {
      store::end_lease(state_, lease_);
    } catch (const std::exception&) {
      return;  // It runs out by itself.
    }
  }

  std::string state_;
  GuardChannel channel_{Descriptor{STDIN_FILENO}};
  Descriptor scheduler_ = open_process(getppid());
  std::unordered_map<ProcessMark, Tree> trees_;
  std::int64_t lease_ = 0;
  Clock::time_point lease_end_ = never;
  Clock::time_point next_sweep_ = never;
  Clock::time_point last_signal_;
};

/// The guard is this same program, started again, so a host has nothing more to install.
[[gnu::constructor(101)]] void become_guard_if_asked() { guard_process().take_over(); }

}  // namespace

Helper guard_process() {
  // `pkill sched` must not match the name.
  return {"job-guard", [](const std::string& state) { GuardProcess{state}.run(); }};
}

}  // namespace sched::functions
