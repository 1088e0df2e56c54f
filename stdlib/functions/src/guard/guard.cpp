#include "guard/guard.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <system_error>

#include "sched/os/process_list.hpp"

namespace sched::functions {

Guard::Guard(const Services& services, std::function<void()> on_ready)
    : services_(services), on_ready_(std::move(on_ready)) {}

Guard::~Guard() {
  if (!link_) return;
  GuardChannel& channel = link_->channel;
  const auto await = [&channel](short event) {
    constexpr int timeout_ms = 6000;  // The guard gives up on a process after 5 s.
    pollfd watched{channel.descriptor(), event, 0};
    return poll(&watched, 1, timeout_ms) != 0;
  };
  channel.queue({.kind = GuardMessage::Kind::lease});  // The store ends it.
  while (channel.has_unsent() && await(POLLOUT)) channel.flush();
  shutdown(channel.descriptor(), SHUT_WR);
  while (!channel.closed() && await(POLLIN)) static_cast<void>(channel.receive());
  if (channel.closed()) waitpid(link_->pid, nullptr, 0);
}

bool Guard::ready() {
  if (!link_) start();
  return link_->ready && !link_->channel.has_unsent();
}

ProcessMark Guard::track() {
  last_mark_ = ProcessMark{static_cast<std::uint64_t>(last_mark_) + 1};
  tell(trees_[last_mark_].last_told = {.kind = GuardMessage::Kind::track, .mark = last_mark_});
  return last_mark_;
}

void Guard::set_session(ProcessMark mark, pid_t session) {
  const auto tree = trees_.find(mark);
  if (tree == trees_.end()) return;
  tree->second.session = {.kind = GuardMessage::Kind::session, .mark = mark, .id = session, .time = uptime().count()};
  tell(*tree->second.session);
}

void Guard::order(ProcessMark mark, Order what, std::function<void()> on_empty) {
  const auto tree = trees_.find(mark);
  if (tree == trees_.end()) return;
  tree->second.on_empty = std::move(on_empty);
  tell(tree->second.last_told = {.kind = what, .mark = mark});
}

void Guard::disown(ProcessMark mark) {
  if (trees_.erase(mark) > 0) tell({.kind = GuardMessage::Kind::disown, .mark = mark});
}

void Guard::set_lease(std::int64_t id, runtime::SteadyTime until) {
  lease_.id = id;
  lease_.time = std::chrono::ceil<std::chrono::milliseconds>(until.time_since_epoch()).count();
  tell(lease_);
  start_or_retry();
}

void Guard::start() {
  DescriptorPair sockets = open_socket_pair();
  GuardLink& link = link_.emplace(services_.reactor, std::move(sockets.ours));
  try {
    link.pid = guard_process().start(sockets.theirs, services_.state, execute_);
  } catch (const std::system_error& error) {
    link_.reset();
    execute_ = execute_ && is_shortage(error.code().value());
    throw;
  }
  link.channel.queue(lease_);
  for (const auto& [mark, tree] : trees_) {
    if (tree.session) link.channel.queue(*tree.session);
    link.channel.queue(tree.last_told);
  }
  flush();
  link.watch.wait(runtime::Watch::For::reading, [this] { receive(); });
}

void Guard::start_or_retry() {
  try {
    if (!link_) start();
  } catch (const std::system_error&) {
    restart_soon();
  }
}

void Guard::restart_soon() {
  restart_ = services_.real_clock->after(Duration{50}, [this] { start_or_retry(); });
}

void Guard::tell(const GuardMessage& message) {
  if (!link_) return;
  const bool flushing = link_->channel.has_unsent();
  link_->channel.queue(message);
  if (!flushing) flush();
}

void Guard::flush() {
  link_->channel.flush();
  if (!link_->channel.has_unsent()) return;
  link_->watch.wait(runtime::Watch::For::writing, [this] {
    flush();
    on_ready_();
  });
}

void Guard::receive() {
  for (const GuardMessage& message : link_->channel.receive()) {
    if (message.kind == GuardMessage::Kind::ready) {
      link_->ready = true;
      on_ready_();
    } else if (const auto tree = trees_.extract(message.mark); tree && tree.mapped().on_empty) {
      tree.mapped().on_empty();
    }
  }
  if (!link_->channel.closed()) return link_->watch.wait(runtime::Watch::For::reading, [this] { receive(); });

  waitpid(link_->pid, nullptr, 0);
  // The program may be unable to start again, as when one of its libraries has been removed.
  execute_ = execute_ && link_->ready;
  link_.reset();
  restart_soon();
}

}  // namespace sched::functions
