#include "postgres/notify.hpp"

#include <fmt/format.h>

#include <condition_variable>

#include "sched/os/signals.hpp"

namespace sched::store::postgres {

// A channel is the whole database's, so the payload names the schema.
void tell_nodes(Connection& connection, std::int64_t sender) {
  connection.run("SELECT pg_notify('sched_nodes', current_schema() || '/' || $1)", {sender});
}

void tell_posters(Connection& connection) { connection.script("NOTIFY sched_replies"); }
void listen_for_replies(Connection& connection) { connection.script("LISTEN sched_replies"); }

void Listener::watch(const std::function<void()>& news) {
  const std::scoped_lock lock(mutex_);
  news_ = news;
  if (!thread_.joinable())
    thread_ = start_thread_without_signals([this](const std::stop_token& stop) { listen(stop); });
}

void Listener::pass_on() {
  const std::scoped_lock lock(mutex_);
  if (news_) news_();
}

void Listener::listen(const std::stop_token& stop) {
  constexpr Duration first_backoff{100};
  for (Duration backoff = first_backoff; !stop.stop_requested();) {
    try {
      Connection connection(address_, stop);
      connection.script("LISTEN sched_nodes");
      backoff = first_backoff;
      const std::string prefix = connection.schema() + '/';
      // At first for whatever was said while nobody listened.
      for (bool news = true;;) {
        if (news) pass_on();
        const std::vector<std::string> heard = connection.notifications(std::chrono::minutes(1));
        // A proxy may have dropped the connection in silence.
        if (heard.empty()) connection.script("SELECT");
        news = std::ranges::any_of(heard, [&](const std::string& payload) {
          return payload.starts_with(prefix) && payload != fmt::format("{}{}", prefix, lease_.load());
        });
      }
    } catch (const StoreError&) {
      // The next commit reports the cause, and renewals find the news in the meantime.
      std::mutex mutex;
      std::unique_lock lock(mutex);
      std::condition_variable_any().wait_for(lock, stop, backoff, [] { return false; });
      backoff = std::min<Duration>(2 * backoff, std::chrono::seconds(2));
    }
  }
}

}  // namespace sched::store::postgres
