// The user that this process runs as.
#pragma once

#include <pwd.h>
#include <unistd.h>

#include <array>
#include <string>

namespace sched::plan {

struct Account {
  std::string name;
  std::string home = "/";
};

/// A user with no entry, as a container's may be, has no name.
[[nodiscard]] inline Account own_account() {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 16384> strings{};
  getpwuid_r(geteuid(), &entry, strings.data(), strings.size(), &found);
  return found == nullptr ? Account{} : Account{found->pw_name, found->pw_dir};
}

}  // namespace sched::plan
