// Starting child processes, and this process's place among them.
#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "sched/os/descriptor.hpp"

namespace sched {

struct Account;

/// A number that a process hands down through fork, exec and setsid, whatever it does to its environment, and that
/// others can read. It is kept in the soft RLIMIT_LOCKS, which Linux has not enforced since 2.4.
enum class ProcessMark : std::uint64_t { none = 0 };

/// Far above any limit that somebody would set, with room to count on from it.
[[nodiscard]] ProcessMark random_process_mark();

struct SpawnSettings {
  const char* path = nullptr;
  std::span<const std::string> arguments;  ///< With the program's name first.
  std::span<const char* const> environment;
  const char* folder = ".";
  std::array<int, 3> streams{-1, -1, -1};  ///< Each above 2, or -1 for /dev/null.
  ProcessMark mark = ProcessMark::none;
  const Account* account = nullptr;  ///< If it is set, the process switches to it before it enters its folder.
};

/// Starts it in a session of its own, with default signals and no descriptor but its three streams.
/// Returns 0 or the error's number.
[[nodiscard]] int spawn_process(const SpawnSettings& program, pid_t& pid);

/// A child that runs a function of this program, in a session of its own, with `socket` as its standard input and
/// every signal blocked.
struct Helper {
  const char* name;
  void (*main)(const std::string& argument);

  /// Whether `start` can execute the program anew, which it cannot from a plug-in or a set-user-ID program.
  [[nodiscard]] bool can_execute() const;
  /// With `execute` the child shares no memory with this process; without, it is a plain fork. Other users cannot
  /// see `argument`. Throws std::system_error.
  [[nodiscard]] pid_t start(const Descriptor& socket, const std::string& argument, bool execute) const;
  /// To be called before the program's static constructors. In a child that `start` executed it does not return.
  void take_over() const;
};

// These three throw std::system_error. What they give is close-on-exec and above 2.

struct DescriptorPair {
  Descriptor ours;
  Descriptor theirs;
};
/// `ours` is the end to read from.
[[nodiscard]] DescriptorPair open_pipe();
/// Connected stream sockets that never block.
[[nodiscard]] DescriptorPair open_socket_pair();
/// Only its owner can open it anew.
[[nodiscard]] Descriptor open_memory_file(std::string_view content);

/// Readable once the process has exited. None if there is no descriptor to be had.
[[nodiscard]] Descriptor open_process(pid_t pid);
/// Whether this process becomes the parent of its descendants' orphans.
void adopt_orphans(bool adopt);
/// This process is killed when the thread that started it ends.
void die_with_parent();
/// Gives the heaps' free pages back to the system. It locks each heap for a while.
void release_free_memory();
/// `SIGTERM`, or `signal 40`.
[[nodiscard]] std::string signal_name(int signal);
[[nodiscard]] std::filesystem::path executable_path();

}  // namespace sched
