// iCalendar's recurrence sets. The lexer makes one token of each, and series_rules.hpp reads its characters.
#pragma once

#include "schedule/draft.hpp"

namespace sched::grammar {

/// Makes the token's series the head of the rule.
void read_series(const Match& match, RuleDraft& draft);

}  // namespace sched::grammar
