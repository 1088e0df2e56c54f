// The scheduler's child processes, from the queue to the exit status. Lives on the reactor.
#pragma once

#include <atomic>
#include <csignal>
#include <deque>
#include <unordered_map>

#include "guard/guard.hpp"
#include "process/spawn.hpp"
#include "sched/runtime/watch.hpp"
#include "services.hpp"

namespace sched::functions {

class Children {
 public:
  class Observer {
   public:
    virtual void started(Descriptor out, Descriptor err) = 0;
    /// It has exited and been reaped, or it will never start.
    virtual void ended(runtime::StepResult result) = 0;

   protected:
    ~Observer() = default;
  };

  /// One process that is wanted.
  struct SpawnRequest {
    /// A spawner takes a request by moving it from `queued` to `taken`; whoever wants it no more, to `withdrawn`.
    enum class Stage : std::uint8_t { queued, taken, withdrawn };
    Launch launch;
    ProcessMark mark = ProcessMark::none;  ///< From `Guard::track`.
    std::atomic<Stage> stage = Stage::queued;
    Observer* observer = nullptr;  ///< With none, a process that starts all the same is killed.
  };

  Children(const Services& services, bool reap_orphans);
  /// Kills those that are left.
  ~Children();

  /// While descriptors or processes are short, it waits its turn. It fails if that lasts for seconds with no child
  /// left to make room.
  void start(std::shared_ptr<SpawnRequest> request);
  [[nodiscard]] Guard& guard() { return guard_; }

 private:
  struct Child {
    std::shared_ptr<SpawnRequest> request;
    Descriptor handle;  ///< From `open_process`.
    std::optional<runtime::Watch> watch;
    std::unique_ptr<runtime::Timer> poll;  ///< In place of the two above.
  };
  class ChildSignal;

  void admit();
  void wait_for_room(std::shared_ptr<SpawnRequest> request, const std::string& cause);
  void back_off();
  void refuse(SpawnRequest& request, const std::string& cause);
  void adopt(const std::shared_ptr<SpawnRequest>& request, Spawned& spawned);
  void await_exit(pid_t pid);
  void report_exit(pid_t pid, const siginfo_t* status);
  void reap_all();

  const Services& services_;
  std::deque<std::shared_ptr<SpawnRequest>> queue_;
  std::size_t spawning_ = 0;
  std::unordered_map<pid_t, Child> alive_;
  std::unique_ptr<runtime::Timer> backoff_;
  std::optional<runtime::SteadyTime> short_of_room_since_;  ///< While it is set, one is tried at a time.
  /// What `reap_all` took from processes that it did not know, while a spawner had yet to tell of one.
  std::unordered_map<pid_t, siginfo_t> unclaimed_;
  std::unique_ptr<ChildSignal> child_signal_;
  Guard guard_{services_, [this] { admit(); }};
  /// A spawner waits until its child executes, which a hung mount can prevent, or a user who stops the child.
  runtime::ThreadPool spawners_{2};
};

}  // namespace sched::functions
