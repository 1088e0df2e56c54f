// What a postgresql:// URL says.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <string>

#include "sched/ast/time.hpp"

namespace sched::store::postgres {

/// libpq's lists `host`, `hostaddr` and `port`, turned so that a host that did not answer comes last. Empty until then.
struct HostOrder {
  std::mutex mutex;
  std::array<std::string, 3> lists;
};

struct Address {
  /// Throws StoreError for a bad URL.
  explicit Address(const std::string& location);

  std::string url;     ///< For libpq: without sched's own parameters, and with the password.
  std::string shown;   ///< For messages.
  std::string schema;  ///< From `schema=`; if empty, the search path decides.
  Duration lease = std::chrono::seconds(10);
  std::shared_ptr<HostOrder> host_order = std::make_shared<HostOrder>();  ///< Shared by all connections.
};

}  // namespace sched::store::postgres
