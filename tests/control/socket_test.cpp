#include <fcntl.h>
#include <sys/socket.h>

#include <algorithm>
#include <fstream>
#include <optional>

#include "rig.hpp"
#include "sched/control/discovery.hpp"
#include "sched/control/listener.hpp"
#include "support/catch.hpp"

namespace sched::control::testing {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<std::string>;

constexpr std::string_view daily_plan = "a: daily do [print 1]\n";

Descriptor connect_to_only() {
  const auto found = discover({}, std::nullopt);
  REQUIRE(found.size() == 1);
  return connect_to(found.front().socket);
}

std::size_t jobs_listed(const Descriptor& socket) {
  std::size_t items = 0;
  const Closing closing =
      exchange(socket, "{\"request\":\"list\"}\n", std::chrono::minutes{1}, [&items](std::string_view) { ++items; });
  CHECK(closing.status == 0);
  return items;
}

Descriptor client_that_sent(std::string_view text) {
  Descriptor socket = connect_to_only();
  REQUIRE(send(socket.get(), text.data(), text.size(), 0) == std::ssize(text));
  return socket;
}

Paths states_found(const Paths& plans, const std::optional<std::string>& state = std::nullopt) {
  Paths states;
  for (const Sighting& seen : discover(plans, state)) {
    states.push_back(fs::path{seen.identity.state}.filename().string() + (seen.socket.empty() ? " down" : " up"));
  }
  std::ranges::sort(states);
  return states;
}

}  // namespace

TEST_CASE("a URL's passwords are never kept") {
  CHECK(Identity::of({}, "postgresql://ann:pw@db/jobs?sslpassword=pw").state == "postgresql://ann@db/jobs");
}

TEST_CASE("a plan has one state however its path is spelled") {
  const Home home;
  fs::create_directory(home.path / "jobs");
  fs::create_directory_symlink("jobs", home.path / "link");
  const fs::path state = default_state(Paths{home.path / "jobs", home.path / "more.sched"});
  CHECK(state.parent_path() == home.path / "sched");
  CHECK(state == default_state(Paths{home.path / "jobs/../more.sched", home.path / "link/"}));
  CHECK(state != default_state(Paths{home.path / "jobs"}));
  CHECK_FALSE(fs::exists(state.parent_path()));
}

TEST_CASE("the socket is private, at a path of any length") {
  const Home home{GENERATE(std::string{"short"}, std::string(200, 'x'))};
  Rig rig{std::string{daily_plan}};
  const Listener listener{rig.service()};
  CHECK(fs::status(state_folder()).permissions() == fs::perms::owner_all);
  for (const auto& entry : fs::recursive_directory_iterator{state_folder()}) {
    CHECK((entry.status().permissions() & ~fs::perms::owner_all) == fs::perms::none);
  }
  const Descriptor socket = connect_to_only();
  CHECK(fcntl(socket.get(), F_GETFD) == FD_CLOEXEC);
  CHECK(jobs_listed(socket) == 1);
}

TEST_CASE("clients that stall hold up neither another client nor the end") {
  const Home home;
  std::string plan;
  for (int job = 0; job < 5000; ++job) plan += "j" + std::to_string(job) + ": daily do [print 1]\n";
  Rig rig{plan};
  std::optional<Listener> listener{rig.service()};
  const Descriptor silent = connect_to_only();
  const Descriptor halfway = client_that_sent("{\"requ");
  const Descriptor deaf = client_that_sent("{\"request\":\"list\"}\n");
  // Nothing runs the loop, so it never answers.
  const Descriptor waiting = client_that_sent("{\"request\":\"trigger\",\"job\":\"j1\",\"wait\":true}\n");
  CHECK(jobs_listed(connect_to_only()) == 5000);
  listener.reset();
  CHECK(exchange(waiting, "", std::nullopt, {}).error == "the scheduler ended before it answered");
  CHECK_THROWS_WITH(exchange(silent, "", std::nullopt, {}), "the scheduler ended before it answered");
}

TEST_CASE("a request ends at a line break, at the end of input or at the limit") {
  const Home home;
  Rig rig{std::string{daily_plan}};
  const Listener listener{rig.service()};
  const Descriptor unended = client_that_sent(R"({"request":"list"})");
  shutdown(unended.get(), SHUT_WR);
  CHECK(exchange(unended, "", std::nullopt, [](std::string_view) {}).status == 0);
  CHECK(exchange(connect_to_only(), std::string(2 * most_request_bytes, ' '), std::nullopt, {}).error ==
        "a request can be 4 MiB at most");
}

TEST_CASE("a scheduler is found by plan or state, and afterwards as the last that ran") {
  const Home home;
  const std::string a = home.path / "a.sched";
  const std::string b = home.path / "b.sched";
  const std::string state = home.path / "a.db";
  std::ofstream{state}.put('x');
  CHECK(states_found({}).empty());
  {
    const Announcement first{Identity::of(Paths{a}, state)};
    CHECK(states_found({}) == Paths{"a.db up"});
    {
      const Announcement second{Identity::of(Paths{b, home.path / "c.sched"}, "")};
      CHECK(states_found({}) == Paths{":memory: up", "a.db up"});
      CHECK(states_found({b}) == Paths{":memory: up"});
      CHECK(states_found({}, state) == Paths{"a.db up"});
    }
    CHECK(states_found({}) == Paths{"a.db up"});
    CHECK(states_found({b}) == Paths{default_state(Paths{b}).filename().string() + " down"});
  }
  CHECK(states_found({}) == Paths{"a.db down"});
  CHECK(states_found({a}) == Paths{"a.db down"});
}

TEST_CASE("the nodes of one cluster count as one scheduler") {
  const Home home;
  const Announcement first{Identity::of({}, "postgresql://ann:one@db/jobs")};
  const Announcement second{Identity::of({}, "postgresql://ann:two@db/jobs")};
  CHECK(states_found({}) == Paths{"jobs up"});
  CHECK(states_found({}, "postgresql://ann:three@db/jobs") == Paths{"jobs up"});
}

TEST_CASE("with no folder for sockets, only a state file leads to a scheduler") {
  const Home home{"file/below"};
  std::ofstream{home.path / "file"}.put('x');
  CHECK_THROWS_WITH(Announcement{Identity{}},
                    "cannot create the folder " + (home.path / "file").string() + ": Not a directory");
  const Announcement announcement{Identity::of({}, (home.path / "s.db").string())};
  CHECK(states_found({}, home.path / "s.db") == Paths{"s.db up"});
}

}  // namespace sched::control::testing
