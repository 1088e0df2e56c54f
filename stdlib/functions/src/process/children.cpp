#include "process/children.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "sched/os/event_fd.hpp"

namespace sched::functions {
namespace {

constexpr Duration kernel_poll{20};
constexpr std::chrono::seconds longest_shortage{5};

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
  return {runtime::Outcome::failed, 128 + code, "killed by " + signal_name(code)};
}

}  // namespace

/// Makes this process the parent of its children's orphans, and rings soon after any child has exited.
class Children::ChildSignal {
 public:
  ChildSignal(const Services& services, std::function<void()> ring)
      : clock_(*services.real_clock), ring_(std::move(ring)), watch_(services.reactor, signalled_.descriptor()) {
    child_signal_descriptor = signalled_.descriptor();
    sigaction(SIGCHLD, nullptr, &previous_);
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    pthread_sigmask(SIG_UNBLOCK, &child, nullptr);
    adopt_orphans(true);
    signalled_.ring();  // Some may have been inherited dead.
    listen();
  }

  ~ChildSignal() {
    adopt_orphans(false);
    sigaction(SIGCHLD, &previous_, nullptr);
    child_signal_descriptor = -1;
  }

 private:
  /// A sweep looks at every child, so a burst of exits shares one, and one signal.
  void listen() {
    struct sigaction action{};
    action.sa_handler = on_child_signal;
    action.sa_flags = static_cast<int>(SA_RESTART | SA_NOCLDSTOP | SA_RESETHAND);
    sigaction(SIGCHLD, &action, nullptr);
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
  if (reap_orphans) child_signal_ = std::make_unique<ChildSignal>(services, [this] { reap_all(); });
}

Children::~Children() {
  for (const auto& [pid, child] : alive_) kill(-pid, SIGKILL);
  // A process stuck in the kernel is not worth more than a moment.
  for (int round = 0; round < 1000 && !alive_.empty(); ++round) {
    std::erase_if(alive_, [](const auto& child) { return waitpid(child.first, nullptr, WNOHANG) != 0; });
    if (!alive_.empty()) usleep(1000);
  }
}

void Children::start(std::shared_ptr<SpawnRequest> request) {
  queue_.push_back(std::move(request));
  admit();
}

void Children::admit() {
  while (!queue_.empty() && !backoff_ && spawning_ + alive_.size() < services_.budget.processes) {
    auto request = std::move(queue_.front());
    queue_.pop_front();
    if (request->stage == SpawnRequest::Stage::withdrawn) {
      refuse(*request, "it had not started");
      continue;
    }
    try {
      if (!guard_.ready()) return queue_.push_front(std::move(request));
      spawners_.submit([this, request, mailbox = services_.mailbox, state = services_.state] {
        auto spawned = std::make_shared<Spawned>();
        auto queued = SpawnRequest::Stage::queued;
        if (request->stage.compare_exchange_strong(queued, SpawnRequest::Stage::taken)) {
          spawn(request->launch, state, request->mark, *spawned);
        }
        mailbox->post([this, request, spawned] { adopt(request, *spawned); });
      });
      ++spawning_;
      if (short_of_room_since_) back_off();
    } catch (const std::system_error& error) {
      wait_for_room(std::move(request), error.what());
    }
  }
  if (queue_.empty() && spawning_ == 0) short_of_room_since_.reset();
}

void Children::wait_for_room(std::shared_ptr<SpawnRequest> request, const std::string& cause) {
  const runtime::SteadyTime now = services_.real_clock->steady();
  if (!short_of_room_since_ || !alive_.empty()) short_of_room_since_ = now;
  if (now - *short_of_room_since_ > longest_shortage) return refuse(*request, cause + " (see ulimit)");
  services_.report_shortage(cause);
  queue_.push_front(std::move(request));
  back_off();
}

void Children::back_off() {
  backoff_ = services_.real_clock->after(kernel_poll, [this] {
    backoff_.reset();
    admit();
  });
}

void Children::refuse(SpawnRequest& request, const std::string& cause) {
  guard_.disown(request.mark);
  if (request.observer != nullptr) request.observer->ended(runtime::StepResult::failure("cannot run: " + cause));
}

void Children::adopt(const std::shared_ptr<SpawnRequest>& request, Spawned& spawned) {
  --spawning_;
  backoff_.reset();
  if (const pid_t pid = std::exchange(spawned.pid, 0); pid != 0) {
    short_of_room_since_.reset();
    request->launch = {};
    alive_[pid].request = request;
    guard_.set_session(request->mark, pid);
    if (request->observer != nullptr) {
      request->observer->started(std::move(spawned.out), std::move(spawned.err));
    } else {
      guard_.order(request->mark, Guard::Order::kill);
    }
    await_exit(pid);
  } else if (auto taken = SpawnRequest::Stage::taken;
             spawned.shortage && request->stage.compare_exchange_strong(taken, SpawnRequest::Stage::queued)) {
    wait_for_room(request, spawned.failure);
  } else {
    refuse(*request, spawned.failure);
  }
  if (spawning_ == 0 && !unclaimed_.empty()) unclaimed_.clear();
  admit();
}

void Children::await_exit(pid_t pid) {
  siginfo_t status{};
  if (waitid(P_PID, static_cast<id_t>(pid), &status, WEXITED | WNOHANG) != 0) {
    const auto reaped = unclaimed_.extract(pid);
    return report_exit(pid, reaped ? &reaped.mapped() : nullptr);
  }
  if (status.si_pid == pid) return report_exit(pid, &status);

  Child& child = alive_.at(pid);
  const auto again = [this, pid] { await_exit(pid); };
  if (!child.handle) child.handle = open_process(pid);
  if (child.handle && !child.watch) {
    child.watch.emplace(services_.reactor, child.handle.get()).wait(runtime::Watch::For::reading, again);
  } else {
    child.poll = services_.real_clock->after(kernel_poll, again);
  }
}

void Children::report_exit(pid_t pid, const siginfo_t* status) {
  const auto request = std::move(alive_.at(pid).request);
  alive_.erase(pid);
  if (kill(-pid, 0) == 0) guard_.set_session(request->mark, pid);  // So that those that it left are known by it.
  if (request->observer != nullptr) request->observer->ended(exit_result(status));
  backoff_.reset();
  admit();
}

void Children::reap_all() {
  for (siginfo_t status{}; waitid(P_ALL, 0, &status, WEXITED | WNOHANG) == 0 && status.si_pid != 0; status = {}) {
    if (alive_.contains(status.si_pid)) {
      report_exit(status.si_pid, &status);
    } else if (spawning_ > 0) {
      unclaimed_[status.si_pid] = status;
    }
  }
}

}  // namespace sched::functions
