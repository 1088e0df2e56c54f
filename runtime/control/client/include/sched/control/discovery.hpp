// How commands find schedulers: each leaves a socket and a note in a folder that only its owner can open.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sched/control/client.hpp"
#include "sched/control/location.hpp"

namespace sched::control {

struct Sighting {
  Identity identity;
  std::filesystem::path socket;  ///< Empty unless it is running on this machine.
  std::int64_t pid = 0;          ///< 0 if unknown.
};

/// The schedulers that run all of `plans`, or their folders, and keep `state`, both as typed; what is not given
/// matches any. Those that are running, with one node standing for its cluster. With none running, the last that ran
/// or, if none is known, one made from what was given. Clears away what killed schedulers left.
[[nodiscard]] std::vector<Sighting> discover(const std::vector<std::string>& plans,
                                             const std::optional<std::string>& state);

/// Every scheduler that has run with its default state, newest first. The `pid` is 0 unless it is running.
[[nodiscard]] std::vector<Sighting> default_state_users();

/// Whether commands can find this process by its state.
[[nodiscard]] bool is_announced(const Identity& identity);

/// Lets `discover` find this process for as long as it lives, and afterwards as the last that ran.
class Announcement {
 public:
  /// A state file outside `state_folder()` also gets a socket beside it, for commands with another home or none.
  /// Throws std::runtime_error, with the cause, if there can be no socket at all.
  explicit Announcement(Identity identity);
  ~Announcement();
  Announcement(const Announcement&) = delete;
  Announcement& operator=(const Announcement&) = delete;

  /// They are listening.
  [[nodiscard]] const std::vector<Descriptor>& sockets() const { return sockets_; }

 private:
  void listen_beside_state();
  void listen_in_registry();
  void note_run() const noexcept;

  Identity identity_;
  std::filesystem::path registry_;
  std::vector<Descriptor> sockets_;
  std::vector<std::filesystem::path> files_;  ///< To remove.
};

}  // namespace sched::control
