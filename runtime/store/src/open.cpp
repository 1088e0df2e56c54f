#include "sched/store/open.hpp"

#include <fmt/format.h>

#include "back_ends.hpp"
#include "sched/os/shared_library.hpp"
#include "sched/os/url.hpp"
#include "sql/query.hpp"

namespace sched::store {
namespace {

[[noreturn]] void refuse_location(std::string_view location, std::string_view cause) {
  refuse(fmt::format("cannot keep state in {}: {}", without_password(location), cause));
}

/// Throws unless this build can open the location.
void check_location(std::string_view location) {
  if (location.empty()) refuse("the state's location is empty");
  if (!is_url(location)) return;
  if (!location.starts_with("postgresql://") && !location.starts_with("postgres://")) {
    refuse_location(location, "expected a file, :memory: or a postgresql:// URL");
  }
#ifndef SCHED_POSTGRESQL
  refuse_location(
      location, "this sched was built without PostgreSQL (install libpq-dev and configure with -DSCHED_POSTGRESQL=ON)");
#endif
}

}  // namespace

std::unique_ptr<runtime::Store> open(const std::string& location, const OpenOptions& options) try {
  check_location(location);
#ifdef SCHED_POSTGRESQL
  if (is_url(location)) return postgres::open_store(postgres::Address(location), options);
#endif
  return location == memory_state ? runtime::make_memory_store(options.max_output)
                                  : sqlite::open_store(location, options);
} catch (const LoadError& error) {
  refuse_location(location, error.what());
}

std::unique_ptr<runtime::StoreReader> open_reader(const std::string& location) try {
  check_location(location);
#ifdef SCHED_POSTGRESQL
  if (is_url(location)) return postgres::open_reader(postgres::Address(location));
#endif
  return location == memory_state ? nullptr : sqlite::open_reader(location);
} catch (const LoadError& error) {
  refuse_location(location, error.what());
}

std::string agree_on_zone([[maybe_unused]] const std::string& location, const std::string& own) try {
#ifdef SCHED_POSTGRESQL
  check_location(location);
  if (is_url(location)) return postgres::agree_on_zone(postgres::Address(location), own);
#endif
  return own;
} catch (const std::runtime_error&) {
  return own;  // Opening the store or its first commit gives the cause.
}

void end_lease([[maybe_unused]] const std::string& location, [[maybe_unused]] std::int64_t id) try {
#ifdef SCHED_POSTGRESQL
  postgres::end_lease(postgres::Address(location), id);
#endif
} catch (const LoadError& error) {
  refuse_location(location, error.what());
}

}  // namespace sched::store
