// What to say of a name that no set has.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sched/evaluator/set_library.hpp"

namespace sched::evaluation {

/// The error for a name that `library` lacks. `others` are further words that may have been meant.
[[nodiscard]] Diagnostic unknown_set(const std::string& name, Span span, const SetLibrary* library,
                                     std::span<const std::string_view> others = {});

/// Reports each file in `set`, which only a plan can read.
bool has_no_files(const ast::Set& set, Diagnostics& diagnostics);

}  // namespace sched::evaluation
