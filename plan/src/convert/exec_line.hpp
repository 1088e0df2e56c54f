// The command lines of a service, as systemd.service(5) reads them, as steps.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "convert/unit_syntax.hpp"
#include "sched/ast/action.hpp"

namespace sched::plan {

/// What is known, at the time of the conversion, of a service's variables.
struct ServiceVariables {
  std::map<std::string, std::string> set;       ///< By `Environment=`.
  std::map<std::string, std::string> in_files;  ///< In those of its files that can be read.
  bool has_files = false;                       ///< Then any variable may have any value at a run.
};

class ExecReader {
 public:
  ExecReader(Specifiers& specifiers, const ServiceVariables& variables, bool as_root)
      : specifiers_{specifiers}, variables_{variables}, as_root_{as_root} {}

  struct Line {
    std::vector<ast::Step> steps;
    std::vector<std::string> losses;  ///< How they differ from it.
    std::vector<std::string> notes;   ///< How they may come to.
  };
  /// The value of one `Exec…=`. Throws BadValue.
  [[nodiscard]] Line read(std::string_view text);

 private:
  class Command;

  Specifiers& specifiers_;
  const ServiceVariables& variables_;
  bool as_root_;
  std::size_t copied_ = 0;  ///< The bytes of variables that have been written into commands.
};

}  // namespace sched::plan
