// Where the files of a timer and its service are looked for.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "convert/unit.hpp"

namespace sched::plan {

/// The folder of units that a unit's file, a drop-in, a folder of drop-ins or a link in `*.wants` is in.
[[nodiscard]] std::filesystem::path unit_folder(const std::filesystem::path& path);
[[nodiscard]] bool is_drop_in(const std::filesystem::path& path);

class UnitPath {
 public:
  /// For the timer at `timer`, an absolute path. If that is in one of the system's folders of units, under whatever
  /// root, they all count, in systemd's order. Then come its own folder, that of a link's target, and those of `others`
  /// that have no timer of its name.
  UnitPath(const std::filesystem::path& timer, const std::set<std::filesystem::path>& others);

  /// Its own file, or else its template's. Empty if there is neither.
  [[nodiscard]] std::filesystem::path file_of(const UnitName& name) const;
  /// With its drop-ins. Nothing if it is missing or masked. A file that cannot be read is reported.
  [[nodiscard]] std::optional<SystemdUnit> read(const UnitName& name, Reports& reports) const;
  /// The instances of a template that are enabled, or have a file or a link of their own.
  [[nodiscard]] std::set<std::string> instances(const UnitName& name) const;

 private:
  [[nodiscard]] std::map<std::string, std::filesystem::path> drop_ins(const UnitName& name) const;

  std::vector<std::filesystem::path> folders_;
};

/// The user whose own systemd has the timer. Nothing for the system's.
[[nodiscard]] std::optional<Account> manager_of(const std::filesystem::path& timer);

}  // namespace sched::plan
