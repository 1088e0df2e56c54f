#include "probe.hpp"

namespace sched::explaining {

Timeline timeline_of(std::vector<ResolvedRule> rules, Instant start) {
  return {std::make_shared<const Schedule>(std::move(rules), Zone{}), start};
}

Timeline alone(const Timeline& timeline, std::size_t index) {
  return timeline.schedule()->size() == 1 ? timeline : timeline_of({timeline.rule(index)}, timeline.start());
}

Timeline on_wall_clock(std::vector<ResolvedRule> rules, Instant start) {
  start = as_utc(rules.front().zone.wall_time(start));
  for (ResolvedRule& rule : rules) rule.zone = {};
  return timeline_of(std::move(rules), start);
}

std::chrono::local_days start_day(const Timeline& timeline, std::size_t index) {
  return day_of(timeline.schedule()->zone(index).wall_time(timeline.start()));
}

ast::CronField star(int first, int last, int step) {
  ast::CronField field{.step = static_cast<std::uint16_t>(step == 1 ? 0 : step), .starred = true};
  for (int value = first; value <= last; value += step) field.values |= bit(value);
  return field;
}

ast::Moment moment_on(std::chrono::local_days day) {
  const std::chrono::year_month_day date{day};
  return {.date = ast::CalendarDate{date.year(), date.month(), date.day()}};
}

}  // namespace sched::explaining
