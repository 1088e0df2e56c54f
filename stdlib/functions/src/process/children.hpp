// The scheduler's child processes, from the queue to the exit status. Lives on the reactor.
#pragma once

#include <atomic>
#include <csignal>
#include <deque>
#include <unordered_map>

#include "process/spawn.hpp"
#include "sched/runtime/watch.hpp"
#include "services.hpp"

namespace sched::functions {

class Children {
 public:
  class Listener {
   public:
    virtual void started(pid_t pid, Descriptor out, Descriptor err) = 0;
    /// It has exited and been reaped, or it will never start.
    virtual void ended(runtime::StepResult result) = 0;

   protected:
    ~Listener() = default;
  };

  /// One process that is wanted.
  struct Ticket {
    /// A spawner takes a ticket by moving it from `queued` to `taken`; whoever wants it no more, to `withdrawn`.
    enum class Stage : std::uint8_t { queued, taken, withdrawn };
    Launch launch;
    std::atomic<Stage> stage = Stage::queued;
    Listener* listener = nullptr;  ///< With none, a process that starts all the same is killed.
  };

  Children(const Services& services, bool reap_orphans);
  /// Kills those that are left.
  ~Children();

  /// While descriptors or processes are short, it waits its turn.
  void start(std::shared_ptr<Ticket> ticket);

 private:
  struct Child {
    std::shared_ptr<Ticket> ticket;
    Descriptor handle;
    std::optional<runtime::Watch> watch;
    std::unique_ptr<runtime::Timer> poll;  ///< In place of the two above.
  };
  class OrphanAlarm;

  void admit();
  void wait_for_room(std::shared_ptr<Ticket> ticket);
  void adopt(const std::shared_ptr<Ticket>& ticket, Spawned& spawned);
  void await_exit(pid_t pid);
  void bury(pid_t pid, const siginfo_t* status);
  void reap_all();

  const Services& services_;
  std::deque<std::shared_ptr<Ticket>> queue_;
  std::size_t spawning_ = 0;
  std::unordered_map<pid_t, Child> alive_;
  std::unique_ptr<runtime::Timer> backoff_;
  bool short_of_room_ = false;  ///< Then one is tried at a time.
  /// What `reap_all` took from processes that it did not know, while a spawner had yet to tell of one.
  std::unordered_map<pid_t, siginfo_t> unclaimed_;
  std::unique_ptr<OrphanAlarm> orphan_alarm_;
  Pool spawners_{2};
};

}  // namespace sched::functions
