// Items to a CompiledSet.
#pragma once

#include <span>

#include "sched/evaluator/set_library.hpp"
#include "sets/compiled_set.hpp"

namespace sched::evaluation {

/// Never null. A name that `library` lacks stands for nothing: check the names first.
[[nodiscard]] SharedSet compile_set(std::span<const ast::Item> items, const SetLibrary* library);

}  // namespace sched::evaluation
