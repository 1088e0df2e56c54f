// The secrets that let a request in. They go into URLs as they are.
#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "request.hpp"
#include "sched/control/page.hpp"

namespace sched::control::page {

/// A random token is in the log, so it ends with the scheduler. A browser trades it for a key, which is in no log and
/// no address, and which a file keeps for the next start. An operator's lasting token is its own key.
class Tokens {
 public:
  /// Throws std::runtime_error if a given token is not fit to be one. With an empty `key_file`, keys do not last.
  Tokens(const PageTokens& given, std::filesystem::path key_file);

  /// Takes as long wherever the first difference is.
  [[nodiscard]] std::optional<Access> access_of(std::string_view offered) const;
  /// For the log: a random token, or the variable that holds a lasting one. Empty if there is no such token.
  [[nodiscard]] const std::string& shown(Access access) const { return secrets(access).shown; }
  /// Saves the keys, too.
  [[nodiscard]] const std::string& lend_key(Access access) const;

 private:
  struct Secrets {
    std::string token;
    std::string key;
    std::string shown;
  };
  [[nodiscard]] const Secrets& secrets(Access access) const { return access == Access::steer ? steer_ : read_; }

  std::filesystem::path key_file_;
  std::string key_lines_;  ///< What that file is to hold.
  Secrets steer_;
  Secrets read_;
  mutable std::mutex saving_;
};

/// One for each scheduler and port: beside its state file, else in the state folder. Empty if there is no such folder.
[[nodiscard]] std::filesystem::path key_file(const Identity& identity, std::string_view authority);

}  // namespace sched::control::page
