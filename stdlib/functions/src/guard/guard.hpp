// The scheduler's side of its guard process. Lives on the reactor.
#pragma once

#include <optional>
#include <unordered_map>

#include "guard/channel.hpp"
#include "guard/guard_process.hpp"
#include "sched/runtime/watch.hpp"
#include "services.hpp"

namespace sched::functions {

/// The process starts when it is first needed. If it dies, another is started and told all that it knew.
class Guard {
 public:
  using Order = GuardMessage::Kind;

  /// `on_ready` is called whenever `ready` may have become true.
  Guard(const Services& services, std::function<void()> on_ready);
  /// Waits for the guard to kill every tree that was not disowned.
  ~Guard();

  /// Whether the trees that are tracked may start. Throws std::system_error if the guard cannot be started now.
  [[nodiscard]] bool ready();

  /// A new tree, which stays until `disown`, or until it is empty after an `order`.
  [[nodiscard]] ProcessMark track();
  /// The tree's first process leads this session, or did a moment ago.
  void set_session(ProcessMark mark, pid_t session);
  [[nodiscard]] bool tracks(ProcessMark mark) const { return trees_.contains(mark); }
  /// For a tree whose first process may not have begun, or be stuck before it executes. The tree stays.
  void kill_once(ProcessMark mark) { tell({.kind = GuardMessage::Kind::kill_once, .mark = mark}); }

  // These two do nothing for a tree that is no longer tracked.
  /// To abandon, terminate or kill it.
  void order(ProcessMark mark, Order what, std::function<void()> on_empty = {});
  void disown(ProcessMark mark);

  void set_lease(std::int64_t id, runtime::SteadyTime until);

 private:
  struct TrackedTree {
    GuardMessage last_told;
    std::optional<GuardMessage> session;
    std::function<void()> on_empty;
  };
  struct GuardLink {
    GuardLink(runtime::Reactor& reactor, Descriptor socket)
        : channel(std::move(socket)), watch(reactor, channel.descriptor()) {}
    GuardChannel channel;
    runtime::Watch watch;
    pid_t pid = 0;
    bool ready = false;
  };

  void start();
  void start_or_retry();
  void restart_soon();
  void tell(const GuardMessage& message);
  void flush();
  void receive();

  const Services& services_;
  std::function<void()> on_ready_;
  bool execute_ = guard_process().can_execute();
  ProcessMark last_mark_ = random_process_mark();
  std::unordered_map<ProcessMark, TrackedTree> trees_;
  GuardMessage lease_{.kind = GuardMessage::Kind::lease};
  std::optional<GuardLink> link_;
  std::unique_ptr<runtime::Timer> restart_;
};

}  // namespace sched::functions
