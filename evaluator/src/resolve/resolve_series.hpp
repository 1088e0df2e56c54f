// An iCalendar series as a ResolvedRule holds it.
#pragma once

#include <functional>
#include <vector>

#include "sched/evaluator/resolved_rule.hpp"

namespace sched::evaluation {

/// Looks a zone up, gives the clause its proper name, and reports one that is unknown.
using ZoneFinder = std::function<Zone(ast::Clause<std::string>&)>;

/// Makes a rule of its own of each RRULE in a series that has several.
void split_series(std::vector<ast::Rule>& rules);

/// Gives `rule`, whose head is a series, the zone of its DTSTART. Leaves every other time in that zone or in UTC, and
/// the lists in order.
void resolve_series(ResolvedRule& rule, const ZoneFinder& find_zone, Diagnostics& diagnostics);

}  // namespace sched::evaluation
