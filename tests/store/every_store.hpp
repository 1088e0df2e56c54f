// For the tests of what every store promises.
#pragma once

#include "fixtures.hpp"

namespace sched::store_tests {

/// The test that makes one is run once for each kind of store.
struct Place {
  explicit Place(bool durable_only = false) {
    Names kinds{"sqlite"};
    if (!durable_only) kinds.emplace_back("memory");
#ifdef SCHED_POSTGRESQL
    kinds.emplace_back("postgres");
#endif
    kind = GENERATE_COPY(from_range(kinds));
    location = kind == "memory"   ? ":memory:"
               : kind == "sqlite" ? (folder.path / "state.db").string()
                                  : server_url() + "?schema=" + new_schema();
  }

  TemporaryFolder folder;
  std::string kind;
  std::string location;
};

#define ON_EVERY_STORE(...)       \
  const Place place{__VA_ARGS__}; \
  CAPTURE(place.kind);            \
  Scheduler one(place.location)

inline constexpr bool that_is_durable = true;

}  // namespace sched::store_tests
