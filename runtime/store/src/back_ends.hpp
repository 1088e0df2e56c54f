// The functions of open.hpp, for each kind of location.
#pragma once

#include <filesystem>

#include "postgres/address.hpp"
#include "sched/store/open.hpp"

namespace sched::store::sqlite {

[[nodiscard]] std::unique_ptr<runtime::Store> open_store(const std::filesystem::path& path, const OpenOptions& options);
[[nodiscard]] std::unique_ptr<runtime::StoreReader> open_reader(const std::filesystem::path& path);

}  // namespace sched::store::sqlite

namespace sched::store::postgres {

[[nodiscard]] std::unique_ptr<runtime::Store> open_store(const Address& address, const OpenOptions& options);
[[nodiscard]] std::unique_ptr<runtime::StoreReader> open_reader(const Address& address);
[[nodiscard]] std::string agree_on_zone(const Address& address, const std::string& own);
void end_lease(const Address& address, std::int64_t id);

}  // namespace sched::store::postgres
