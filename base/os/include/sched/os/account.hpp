// Who and where this process is, and the other users that it may act for. A container's user may have no entry in the
// system's list of users.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sched {

/// Empty for a user with no entry.
[[nodiscard]] std::string user_name();

/// `HOME` if that is an absolute path, or else the folder in the user's entry.
[[nodiscard]] std::optional<std::filesystem::path> home_folder();

[[nodiscard]] std::string host_name();

[[nodiscard]] bool is_root();

struct Account {
  std::string name;
  uid_t user = 0;
  gid_t group = 0;
  std::vector<gid_t> groups;  ///< All that it is in.
  std::filesystem::path home;
};

/// By its name, or else by its number.
[[nodiscard]] std::optional<Account> find_account(const std::string& name);

/// The account that this process must switch to, to act as the user `name`. Null for no name, and for the process's
/// own user unless that is root. Throws std::runtime_error if the user cannot be found, or with no right to switch.
[[nodiscard]] std::shared_ptr<const Account> account_to_switch_to(const std::string& name);

/// Gives the calling thread that identity for good. It makes system calls only, so it is safe after vfork.
/// False, with `errno` set, if it failed.
[[nodiscard]] bool switch_to(const Account& account);

/// While it lives, the calling thread opens and looks up files with that account's rights alone. `access` still asks
/// about the process's user, and a thread that is started meanwhile keeps the account's rights.
class ActingAs {
 public:
  /// Null changes nothing. Throws std::system_error.
  explicit ActingAs(const Account* account);
  ActingAs(const ActingAs&) = delete;
  ActingAs& operator=(const ActingAs&) = delete;
  /// Leaves `errno` as it is.
  ~ActingAs();

 private:
  void restore() const;

  std::optional<Account> before_;
};

}  // namespace sched
