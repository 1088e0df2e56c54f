// The command lines of a service, as systemd.service(5) reads them, as steps.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "convert/unit_syntax.hpp"
#include "sched/ast/action.hpp"

namespace sched::plan {

/// What the commands of one service share, as far as it is known at the time of the conversion.
struct ServiceContext {
  Specifiers& specifiers;
  bool as_root = false;
  std::map<std::string, std::string> variables;  ///< By `Environment=`.
  std::map<std::string, std::string> in_files;   ///< In those of its files that can be read.
  bool has_files = false;                        ///< Then any variable may have any value at a run.
  std::size_t copied = 0;                        ///< The bytes of variables that have been written into commands.
};

struct ExecLine {
  std::vector<ast::Step> steps;
  std::set<std::string> losses;  ///< How they differ from it.
  std::set<std::string> notes;   ///< How they may come to.
};

/// The value of one `Exec…=`. Throws BadValue.
[[nodiscard]] ExecLine read_exec_line(std::string_view text, ServiceContext& service);

}  // namespace sched::plan
