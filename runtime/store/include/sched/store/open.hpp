// Opens state by its location: `:memory:`, the path of an SQLite file, or a postgresql:// (or postgres://) URL.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "sched/runtime/store_reader.hpp"

namespace sched::store {

/// For a scheduler. A file is created with its folders if need be, migrated, and locked until the store is destroyed.
/// A database is first reached by the first commit, which can be repeated until it is there. Throws StoreError.
[[nodiscard]] std::unique_ptr<runtime::Store> open(const std::string& location);

/// For reading, whether or not a scheduler is up. It creates and changes no state. Null for `:memory:` and for a file
/// that holds no state yet; a schema that holds none yet reads as empty. Throws StoreError.
[[nodiscard]] std::unique_ptr<runtime::StoreReader> open_archive(const std::string& location);

}  // namespace sched::store
