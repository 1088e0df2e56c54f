#include "process/children.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <cerrno>
#include <cstring>
#include <system_error>

#include "sched/os/event_fd.hpp"

namespace sched::functions {
namespace {

constexpr Duration kernel_poll{20};

std::atomic<int> child_signal_descriptor = -1;

void on_child_signal(int /*signal*/) {
  const int interrupted_errno = errno;
  EventFd::ring(child_signal_descriptor);
  errno = interrupted_errno;
}

runtime::StepResult exit_result(const siginfo_t* status) {
  if (status == nullptr) return runtime::StepResult::failure("its exit status is lost: the host program reaped it");
  const int code = status->si_status;
  if (status->si_code == CLD_EXITED) {
    if (code == 0) return {.exit = 0};
    return {runtime::Outcome::failed, code, fmt::format("exit status {}", code)};
  }
  const char* name = sigabbrev_np(code);
  return {runtime::Outcome::failed, 128 + code,
          name != nullptr ? fmt::format("killed by SIG{}", name) : fmt::format("killed by signal {}", code)};
}

}  // namespace

/// Makes this process the parent of its children's orphans, and rings soon after any child has exited.
class Children::OrphanAlarm {
 public:
  OrphanAlarm(const Services& services, std::function<void()> ring)
      : clock_(*services.real_clock), ring_(std::move(ring)), watch_(services.reactor, signalled_.descriptor()) {
    child_signal_descriptor = signalled_.descriptor();
    struct sigaction action{};
    action.sa_handler = on_child_signal;
    action.sa_flags = SA_RESTART | SA_NOCLDSTOP;
    sigaction(SIGCHLD, &action, &previous_);
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    pthread_sigmask(SIG_UNBLOCK, &child, nullptr);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    signalled_.ring();  // Some may have been inherited dead.
    listen();
  }

  ~OrphanAlarm() {
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    sigaction(SIGCHLD, &previous_, nullptr);
    child_signal_descriptor = -1;
  }

 private:
  /// A sweep looks at every child, so a burst of exits shares one.
  void listen() {
    watch_.wait(runtime::Watch::For::reading, [this] {
      delay_ = clock_.after(kernel_poll, [this] {
        signalled_.take();
        listen();
        ring_();
      });
    });
  }

  runtime::Clock& clock_;
  std::function<void()> ring_;
  EventFd signalled_;
  runtime::Watch watch_;
  std::unique_ptr<runtime::Timer> delay_;
  struct sigaction previous_{};
};

Children::Children(const Services& services, bool reap_orphans) : services_(services) {
  if (reap_orphans) orphan_alarm_ = std::make_unique<OrphanAlarm>(services, [this] { reap_all(); });
}

Children::~Children() {
  for (const auto& [pid, child] : alive_) kill(-pid, SIGKILL);
  // A process stuck in the kernel is not worth more than a moment.
  for (int round = 0; round < 1000 && !alive_.empty(); ++round) {
    std::erase_if(alive_, [](const auto& child) { return waitpid(child.first, nullptr, WNOHANG) != 0; });
    if (!alive_.empty()) usleep(1000);
  }
}

void Children::start(std::shared_ptr<Ticket> ticket) {
  queue_.push_back(std::move(ticket));
  admit();
}

void Children::admit() {
  while (!queue_.empty() && !backoff_ && spawning_ + alive_.size() < services_.budget.processes &&
         (!short_of_room_ || spawning_ == 0)) {
    auto ticket = std::move(queue_.front());
    queue_.pop_front();
    try {
      spawners_.submit([this, ticket, mailbox = services_.mailbox] {
        auto spawned = std::make_shared<Spawned>();
        auto queued = Ticket::Stage::queued;
        if (ticket->stage.compare_exchange_strong(queued, Ticket::Stage::taken)) spawn(ticket->launch, *spawned);
        mailbox->post([this, ticket, spawned] { adopt(ticket, *spawned); });
      });
      ++spawning_;
    } catch (const std::system_error&) {
      wait_for_room(std::move(ticket));
    }
  }
}

void Children::wait_for_room(std::shared_ptr<Ticket> ticket) {
  queue_.push_front(std::move(ticket));
  short_of_room_ = true;
  backoff_ = services_.real_clock->after(kernel_poll, [this] {
    backoff_.reset();
    admit();
  });
}

void Children::adopt(const std::shared_ptr<Ticket>& ticket, Spawned& spawned) {
  --spawning_;
  if (const pid_t pid = std::exchange(spawned.pid, 0); pid != 0) {
    short_of_room_ = false;
    ticket->launch = {};
    Child& child = alive_[pid];
    child.ticket = ticket;
    child.handle = std::move(spawned.handle);
    if (ticket->listener != nullptr) {
      ticket->listener->started(pid, std::move(spawned.out), std::move(spawned.err));
    } else {
      kill(-pid, SIGKILL);
    }
    await_exit(pid);
  } else if (auto taken = Ticket::Stage::taken;
             spawned.shortage && ticket->stage.compare_exchange_strong(taken, Ticket::Stage::queued)) {
    wait_for_room(ticket);
  } else if (ticket->listener != nullptr) {
    ticket->listener->ended(runtime::StepResult::failure("cannot run: " + spawned.failure));
  }
  if (spawning_ == 0 && !unclaimed_.empty()) unclaimed_.clear();
  admit();
}

void Children::await_exit(pid_t pid) {
  siginfo_t status{};
  if (waitid(P_PID, static_cast<id_t>(pid), &status, WEXITED | WNOHANG) != 0) {
    const auto reaped = unclaimed_.extract(pid);
    return bury(pid, reaped ? &reaped.mapped() : nullptr);
  }
  if (status.si_pid == pid) return bury(pid, &status);

  Child& child = alive_.at(pid);
  const auto again = [this, pid] { await_exit(pid); };
  if (child.handle && !child.watch) {
    child.watch.emplace(services_.reactor, child.handle.get()).wait(runtime::Watch::For::reading, again);
  } else {
    child.poll = services_.real_clock->after(kernel_poll, again);
  }
}

void Children::bury(pid_t pid, const siginfo_t* status) {
  const auto ticket = std::move(alive_.at(pid).ticket);
  alive_.erase(pid);
  if (ticket->listener != nullptr) ticket->listener->ended(exit_result(status));
  backoff_.reset();
  admit();
}

void Children::reap_all() {
  for (siginfo_t status{}; waitid(P_ALL, 0, &status, WEXITED | WNOHANG) == 0 && status.si_pid != 0; status = {}) {
    if (alive_.contains(status.si_pid)) {
      bury(status.si_pid, &status);
    } else if (spawning_ > 0) {
      unclaimed_[status.si_pid] = status;
    }
  }
}

}  // namespace sched::functions
