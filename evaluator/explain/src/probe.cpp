#include "probe.hpp"

#include "sched/explain/words.hpp"

namespace sched::explaining {

Timeline timeline_of(std::vector<ResolvedRule> rules, const Zone& zone, Instant start) {
  for (ResolvedRule& rule : rules) rule.zone = zone;
  return {std::make_shared<const Schedule>(std::move(rules), zone), start};
}

Timeline alone(const Timeline& timeline, std::size_t index) {
  if (timeline.schedule()->size() == 1) return timeline;
  return timeline_of({timeline.rule(index)}, timeline.rule(index).zone, timeline.start());
}

std::chrono::local_days start_day(const Timeline& timeline, std::size_t index) {
  return day_of(timeline.schedule()->zone(index).wall_time(timeline.start()));
}

ast::Moment moment_on(std::chrono::local_days day) {
  const std::chrono::year_month_day date{day};
  return {.date = ast::CalendarDate{date.year(), date.month(), date.day()}};
}

}  // namespace sched::explaining
