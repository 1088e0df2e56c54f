// State in a PostgreSQL schema, shared by any number of schedulers.
#pragma once

#include <memory>
#include <string>

#include "sched/store/open.hpp"

namespace sched::store::postgres {

/// Both check the URL, and connect when they are first used.
[[nodiscard]] std::unique_ptr<runtime::Store> open_store(const std::string& url, const Options& options);
[[nodiscard]] std::unique_ptr<runtime::StoreReader> open_reader(const std::string& url);

[[nodiscard]] std::string agree_on_zone(const std::string& url, const std::string& own);
void end_lease(const std::string& url, std::int64_t id);

}  // namespace sched::store::postgres
