#include "sched/store/open.hpp"

namespace sched::store {

bool is_url(std::string_view location) { return location.find("://") != std::string_view::npos; }

std::string without_password(std::string_view location) {
  return is_url(location) ? "postgresql://" : std::string(location);
}

std::unique_ptr<runtime::Store> open(const std::string& location) {
  if (location == in_memory) return runtime::make_memory_store();
  throw runtime::StoreError(runtime::StoreError::Kind::lasting, "only :memory: is supported so far");
}

std::unique_ptr<runtime::Archive> open_archive(const std::string&) { return nullptr; }

}  // namespace sched::store
