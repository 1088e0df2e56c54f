// State in an SQLite file, for one scheduler.
#pragma once

#include <filesystem>
#include <memory>

#include "sched/store/open.hpp"

namespace sched::store::sqlite {

[[nodiscard]] std::unique_ptr<runtime::Store> open_store(const std::filesystem::path& path, const Options& options);
/// `store` is one that `open_store` made.
void import_jobs(runtime::Store& store, const Import& import);
/// Null if the file holds no state yet.
[[nodiscard]] std::unique_ptr<runtime::StoreReader> open_reader(const std::filesystem::path& path);

}  // namespace sched::store::sqlite
