// Looks up a rule's names, and refuses what can be seen only then.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sched/evaluator/schedule.hpp"

namespace sched::evaluation {

/// What it returns is of no use if it adds to `diagnostics`.
[[nodiscard]] ResolvedRule resolve_rule(ast::Rule syntax, const Vocabulary& vocabulary, Diagnostics& diagnostics);

/// Reports a zone that is unknown. In `name`, `ET` and `London time` are replaced by the zone's own name.
[[nodiscard]] Zone find_zone(ast::Clause<std::string>& name, const ZoneDatabase* zones, Diagnostics& diagnostics);

/// Makes a rule of its own of each RRULE in a series that has several.
void split_series(std::vector<ast::Rule>& rules);
/// Gives `rule`, whose head is a series, the zone of its DTSTART. Leaves every other time in that zone or in UTC, and
/// the lists in order.
void resolve_series(ResolvedRule& rule, const ZoneDatabase* zones, Diagnostics& diagnostics);

/// The error for a name that `library` lacks. `others` are further words that may have been meant.
[[nodiscard]] Diagnostic unknown_set(const std::string& name, Span span, const SetLibrary* library,
                                     std::span<const std::string_view> others = {});
/// Reports each file in `set`, which only a plan can read.
bool has_no_files(const ast::Set& set, Diagnostics& diagnostics);

}  // namespace sched::evaluation
