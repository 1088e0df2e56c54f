// The variables that a plan's `env` lines have set up to some line.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sched {

struct Account;

/// A file that gives variables, and is read at each run.
struct EnvFile {
  std::string name;     ///< Of the one variable whose value it is. Empty for a file of `NAME=value` lines.
  std::string written;  ///< The path, as the plan has it.
  std::filesystem::path path;
  std::set<std::string> overridden;  ///< The names that later `env` lines set.
  bool optional = false;             ///< If it is missing, it gives nothing.
};

/// A copy keeps the values that it was made with, and costs the same however many there are: all copies share one
/// history, and each knows how much of it to see. So call `set` only before copies go to other threads.
class Variables {
 public:
  /// In order of name; no name twice.
  using Entries = std::vector<std::pair<std::string, std::string>>;

  Variables() = default;
  explicit Variables(const Entries& entries, const std::vector<EnvFile>& files = {});

  void set(std::string name, std::string value);
  /// Its variables are laid over those so far.
  void add(EnvFile file);

  /// Null if it is not set. Like `entries`, it knows nothing of what is in the files.
  [[nodiscard]] const std::string* find(std::string_view name) const;
  [[nodiscard]] Entries entries() const;
  /// In order.
  [[nodiscard]] std::vector<EnvFile> files() const;
  /// These with the files' variables as they are now, and no files. One that cannot be read adds a line to `faults`.
  /// With an account, the files are read with its rights, and its own variables lie under these.
  [[nodiscard]] Variables with_files_read(std::vector<std::string>& faults, const Account* account = nullptr) const;
  /// Whether the scheduler's own variables lie under these.
  [[nodiscard]] bool inherits() const { return inherits_; }

  /// What the jobs of that account have in place of the scheduler's variables.
  [[nodiscard]] static Variables of(const Account& account);

 private:
  struct History;
  [[nodiscard]] History& own_history();

  std::shared_ptr<History> history_;
  std::size_t seen_ = 0;
  bool inherits_ = true;
};

}  // namespace sched
