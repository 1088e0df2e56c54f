// State in a PostgreSQL schema, shared by any number of schedulers.
#pragma once

#include <memory>
#include <string>

#include "sched/runtime/store_reader.hpp"

namespace sched::store::postgres {

/// Both check the URL, and connect when they are first used.
[[nodiscard]] std::unique_ptr<runtime::Store> open_store(const std::string& url);
[[nodiscard]] std::unique_ptr<runtime::StoreReader> open_archive(const std::string& url);

}  // namespace sched::store::postgres
