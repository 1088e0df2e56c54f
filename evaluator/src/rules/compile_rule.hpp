// Looks up a rule's names, and refuses what can be seen only then.
#pragma once

#include "rules/compiled_rule.hpp"

namespace sched::evaluation {

/// Fills in the `zone` and `conditions` of `rule` from its `syntax`. False if it reported an error.
[[nodiscard]] bool compile_rule(CompiledRule& rule, const Vocabulary& vocabulary, Diagnostics& diagnostics);

}  // namespace sched::evaluation
