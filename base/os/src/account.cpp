#include "sched/os/account.hpp"

#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

namespace sched {
namespace {

std::optional<std::string> account_field(char* passwd::* field) {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 16384> strings{};
  getpwuid_r(geteuid(), &entry, strings.data(), strings.size(), &found);
  if (found == nullptr) return std::nullopt;
  return entry.*field;
}

}  // namespace

std::string user_name() { return account_field(&passwd::pw_name).value_or(""); }

std::optional<std::filesystem::path> home_folder() {
  if (const char* home = std::getenv("HOME"); home != nullptr && *home == '/') return home;
  return account_field(&passwd::pw_dir);
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace sched
