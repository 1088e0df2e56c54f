// A real loop on a manual clock, with a service before it.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sched/control/service.hpp"
#include "support/manual_clock.hpp"
#include "support/temporary_folder.hpp"

namespace sched::control::testing {

/// An empty folder that is XDG_STATE_HOME for as long as it lives.
struct Home : sched::testing::TemporaryFolder {
  explicit Home(const std::string& below = "");
};

/// Starts on Friday 1 January 2027 at midnight, in UTC. No action is carried out: a job whose name starts with `bad`
/// fails, one that starts with `slow` takes 90 minutes, and the others print `output`.
class Rig {
 public:
  explicit Rig(std::string plan, std::string state = ":memory:", const std::vector<std::string>& paths = {});
  ~Rig();

  void load(std::string plan);
  /// The scheduler ends, and the service reads its state.
  void shut_down();
  void start();
  void advance(Duration by);
  void settle();

  [[nodiscard]] Service& service();
  /// The whole reply.
  std::string ask(const std::string& request);
  /// Some members of each item, with spaces between them and a line for each; then any error.
  std::string ask(const std::string& request, const std::vector<std::string_view>& members);

  std::string output = "hi\n";
  bool archive_fails = false;
  /// Makes the reader a shared one with these nodes. Its `post_all` keeps the commands in `posted`.
  std::vector<runtime::NodeStatus> nodes;
  std::vector<runtime::Command> posted;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace sched::control::testing
