#include "sched/os/account.hpp"

#include <cstdlib>

#include "support/catch.hpp"

TEST_CASE("HOME names the home folder only if it is absolute") {
  unsetenv("HOME");
  const auto listed = sched::home_folder();
  for (const char* home : {"", "elsewhere"}) {
    setenv("HOME", home, 1);
    CHECK(sched::home_folder() == listed);
  }
  setenv("HOME", "/srv/elsewhere", 1);
  CHECK(sched::home_folder() == std::filesystem::path{"/srv/elsewhere"});
}
