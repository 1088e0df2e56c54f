// LISTEN and NOTIFY. A notification carries no data: its receiver reads the tables.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "postgres/connection.hpp"

namespace sched::store::postgres {

/// Tells the schema's nodes, but for `sender`, to renew. It goes out with the transaction.
void notify_nodes(ServerSession& connection, std::int64_t sender = 0);

/// Tells those who wait for replies to look. They listen with `listen_for_replies`.
void notify_senders(ServerSession& connection);
void listen_for_replies(ServerSession& connection);

/// Tells a node when to renew. It has a connection and a thread of its own.
class NotificationListener {
 public:
  NotificationListener(const Address& address, const std::atomic<std::int64_t>& lease)
      : address_(address), lease_(lease) {}

  /// Starts listening. Once it returns, an earlier `handler` is no longer called.
  void watch(const std::function<void()>& handler);
  void notify();

 private:
  void listen(const std::stop_token& stop);

  const Address& address_;
  const std::atomic<std::int64_t>& lease_;
  std::mutex mutex_;
  std::function<void()> handler_;
  std::jthread thread_;
};

}  // namespace sched::store::postgres
