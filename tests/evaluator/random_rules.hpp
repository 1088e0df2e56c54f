// Random rules for RapidCheck properties; call these only inside one.
#pragma once

#include <string>

#include "sched/ast/rule.hpp"
#include "sched/evaluator/zone.hpp"

namespace sched::test {

/// From `least` to `most`, evenly.
int any_number(int least, int most);

/// A zone with awkward daylight saving, as a rule.
std::string any_zone_name();
/// Often a few days or hours before the clocks change.
Instant any_start(const Zone& zone);

enum class Pace { within_a_day, calendar };

/// A dialect or cron rule that the model understands, with its dates near `start`.
ast::Rule any_rule(Pace pace, Instant start);
/// One with business days, offsets, differences or weeks.
ast::Rule any_business_rule(Pace pace, Instant start);
ast::Set any_workdays();

}  // namespace sched::test
