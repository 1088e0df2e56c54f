// The sets that a plan or the standard library names.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "sched/evaluator/resolved_set.hpp"
#include "sched/text/names.hpp"

namespace sched {

/// Named sets. Immutable once made, and safe to share among threads.
class SetLibrary {
 public:
  /// `sets` hide those of the same name in `outer`. Unknown names and cycles among them are reported.
  SetLibrary(NameMap<ast::Set> sets, std::shared_ptr<const SetLibrary> outer, Diagnostics& diagnostics);

  /// Null if it is unknown, or its definition has an error.
  [[nodiscard]] std::shared_ptr<const NamedSet> find(std::string_view name) const;
  [[nodiscard]] bool defines(std::string_view name) const { return look_up(name) != nullptr; }
  /// The names that it defines, for suggestions: of very many, only the first.
  [[nodiscard]] std::vector<std::string_view> names() const;

 private:
  struct Entry {
    ast::Set syntax;
    bool checked = false;                      ///< Or being checked.
    int height = 1;                            ///< The levels of names and groups in it.
    std::shared_ptr<const NamedSet> resolved;  ///< Once it is sound.
  };
  struct Checker;

  [[nodiscard]] const Entry* look_up(std::string_view name) const;

  NameMap<Entry> entries_;
  std::shared_ptr<const SetLibrary> outer_;
};

/// `library` must find every name in `set` that does not spell weekdays, and may be null. Files are left out.
[[nodiscard]] ResolvedSet resolve(const ast::Set& set, const SetLibrary* library);

}  // namespace sched
