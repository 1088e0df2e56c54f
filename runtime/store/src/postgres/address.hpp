// What a postgresql:// URL says.
#pragma once

#include <string>

#include "sched/ast/time.hpp"

namespace sched::store::postgres {

struct Address {
  /// Throws StoreError for a bad URL.
  explicit Address(const std::string& location);

  std::string url;     ///< For libpq: without sched's own parameters, and with the password.
  std::string shown;   ///< For messages.
  std::string schema;  ///< From `schema=`; if empty, the search path decides.
  Duration lease = std::chrono::seconds(10);
};

}  // namespace sched::store::postgres
