// What must hold of anything that parses.
#pragma once

#include <string_view>

#include "harness.hpp"
#include "sched/plan/plan.hpp"

namespace sched::fuzz {

/// A preview, which looks at nothing outside the text, in an awkward zone at an awkward time that `input` picks.
[[nodiscard]] plan::Settings settings_for(std::string_view input);

/// It prints, and parses back to an equal value.
void check_round_trip(const ast::Statement& statement);

/// The stream, `next_after`, the counts, `explain` and `why` all finish, and agree.
void check_timeline(const Timeline& timeline);

/// Each report can be shown, and the first jobs evaluate, also once stored and restored.
void check_plan(const plan::Plan& plan, const plan::Settings& settings);

}  // namespace sched::fuzz
