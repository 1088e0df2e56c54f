#include "sched/store/open.hpp"

#include <fmt/format.h>

#include "sched/resource/url.hpp"
#include "sqlite/store.hpp"

#ifdef SCHED_POSTGRESQL
#include "postgres/store.hpp"
#endif

namespace sched::store {
namespace {

/// Throws unless this build can open the location.
void check_location(std::string_view location) {
  using runtime::StoreError;
  if (location.empty()) throw StoreError(StoreError::Kind::lasting, "the state's location is empty");
  if (!is_url(location)) return;
  if (!location.starts_with("postgresql://") && !location.starts_with("postgres://")) {
    throw StoreError(StoreError::Kind::lasting,
                     fmt::format("cannot keep state in {}: expected a file, :memory: or a postgresql:// URL",
                                 without_password(location)));
  }
#ifndef SCHED_POSTGRESQL
  throw StoreError(StoreError::Kind::lasting,
                   fmt::format("cannot keep state in {}: this sched was built without PostgreSQL "
                               "(install libpq-dev and configure with -DSCHED_POSTGRESQL=ON)",
                               without_password(location)));
#endif
}

}  // namespace

std::unique_ptr<runtime::Store> open(const std::string& location) {
  check_location(location);
#ifdef SCHED_POSTGRESQL
  if (is_url(location)) return postgres::open_store(location);
#endif
  return location == in_memory ? runtime::make_memory_store() : sqlite::open_store(location);
}

std::unique_ptr<runtime::Archive> open_archive(const std::string& location) {
  check_location(location);
#ifdef SCHED_POSTGRESQL
  if (is_url(location)) return postgres::open_archive(location);
#endif
  return location == in_memory ? nullptr : sqlite::open_archive(location);
}

}  // namespace sched::store
