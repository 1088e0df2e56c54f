// The sets that a plan or the standard library names.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sched/ast/set.hpp"
#include "sched/text/names.hpp"

namespace sched {

namespace evaluation {
struct CompiledSet;
}

/// Named sets. Immutable once made, and safe to share among threads.
class SetLibrary {
 public:
  /// `sets` hide those of the same name in `outer`. Unknown names and cycles among them are reported.
  SetLibrary(NameMap<ast::Set> sets, std::shared_ptr<const SetLibrary> outer, Diagnostics& diagnostics);
  ~SetLibrary();

  [[nodiscard]] const ast::Set* find(std::string_view name) const;
  /// The line that defines a set which `find` knows: canonical, with its name in lower case.
  [[nodiscard]] const std::string& definition(std::string_view name) const;
  /// The names that `find` knows, for suggestions: of very many, only the first.
  [[nodiscard]] std::vector<std::string_view> names() const;

  /// For the evaluator's own use: compiled when first asked for. Null if it is unknown or has an error.
  [[nodiscard]] std::shared_ptr<const evaluation::CompiledSet> compiled(std::string_view name) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sched
