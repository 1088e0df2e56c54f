#include "postgres/notify.hpp"

#include <fmt/format.h>

#include <condition_variable>

#include "sched/os/signals.hpp"

namespace sched::store::postgres {

// A channel is the whole database's, so the payload names the schema.
void notify_nodes(ServerSession& connection, std::int64_t sender) {
  connection.run("SELECT pg_notify('sched_nodes', current_schema() || '/' || $1)", {sender});
}

void notify_senders(ServerSession& connection) { connection.script("NOTIFY sched_replies"); }
void listen_for_replies(ServerSession& connection) { connection.script("LISTEN sched_replies"); }

void NotificationListener::watch(const std::function<void()>& handler) {
  const std::scoped_lock lock(mutex_);
  handler_ = handler;
  if (!thread_.joinable())
    thread_ = start_thread_without_signals([this](const std::stop_token& stop) { listen(stop); });
}

void NotificationListener::notify() {
  const std::scoped_lock lock(mutex_);
  if (handler_) handler_();
}

void NotificationListener::listen(const std::stop_token& stop) {
  constexpr Duration first_backoff{100};
  for (Duration backoff = first_backoff; !stop.stop_requested();) {
    try {
      ServerSession connection(address_, stop);
      connection.script("LISTEN sched_nodes");
      backoff = first_backoff;
      const std::string prefix = connection.schema() + '/';
      // At first for the notifications that were sent before this connection listened.
      for (bool notified = true;;) {
        if (notified) notify();
        const std::vector<std::string> heard = connection.notifications(std::chrono::minutes(1));
        // A proxy may have dropped the connection in silence.
        if (heard.empty()) connection.script("SELECT");
        notified = std::ranges::any_of(heard, [&](const std::string& payload) {
          return payload.starts_with(prefix) && payload != fmt::format("{}{}", prefix, lease_.load());
        });
      }
    } catch (const StoreError&) {
      // The next commit reports the cause, and renewals find the changes in the meantime.
      std::mutex mutex;
      std::unique_lock lock(mutex);
      std::condition_variable_any().wait_for(lock, stop, backoff, [] { return false; });
      backoff = std::min<Duration>(2 * backoff, std::chrono::seconds(2));
    }
  }
}

}  // namespace sched::store::postgres
