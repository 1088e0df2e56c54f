#include "shape.hpp"

#include <algorithm>

#include "sched/explain/words.hpp"

namespace sched::explaining {

Shape::Shape(const ast::Rule& rule, const SetLibrary* library)
    : allowed{allowed_blocks(rule, library)}, forbidden{gather(rule.forbidden, library)} {
  if (rule.from) {
    anchor_time = rule.from->time;
    from_now = rule.from->is_now();
    dated = from_now || rule.from->date;
  }
  if (rule.is_at_startup()) cadence = Cadence::startup;
  if (std::holds_alternative<ast::Cron>(rule.head)) cadence = Cadence::cron;
  const auto* every = std::get_if<ast::Every>(&rule.head);
  if (every == nullptr) return;
  if (const auto* calendar = std::get_if<ast::CalendarStep>(&every->period)) {
    cadence = Cadence::calendar;
    step = *calendar;
    return;
  }
  period = std::get<Duration>(every->period);
  if (!rule.at.empty()) anchor_time = rule.at.front().value;
  if (!anchor_time && !from_now &&
      any_block(allowed, [](const Block& block) { return !block.windows.empty() || block.weekly; })) {
    cadence = Cadence::windows;
  } else {
    cadence = one_day % period == Duration{} && !from_now ? Cadence::wall_clock : Cadence::elapsed;
  }
}

bool Shape::names_months() const {
  return any_block(allowed, [](const Block& block) { return block.months != 0; });
}

bool Shape::forbids_days() const {
  const auto whole_days = [](const Block& group) { return group.weekly || (group.has_days() && !group.has_times()); };
  return forbidden.has_days() || any_block(forbidden.groups, whole_days);
}

bool Shape::layers_times() const {
  const auto timed = [](const Block& block) { return any_block({&block, 1}, &Block::has_times); };
  const auto twice = [](const Block& block) { return block.has_times() && any_block(block.groups, &Block::has_times); };
  return std::ranges::count_if(allowed, timed) > 1 || any_block(allowed, twice);
}

bool Shape::takes_first_free_day() const {
  return cadence == Cadence::calendar && step.unit >= ast::CalendarUnit::month && !dated && !names_days() &&
         forbids_days();
}

std::optional<Timeline> timeline_of(std::vector<ast::Rule> rules, const std::shared_ptr<const Schedule>& schedule,
                                    const Zone& zone, Instant start) {
  for (ast::Rule& rule : rules) rule.zone.reset();
  Vocabulary vocabulary{.zone = zone};
  if (schedule->sets() != nullptr) vocabulary.sets = {schedule, schedule->sets()};
  Diagnostics ignored;
  auto compiled = Schedule::compile({std::move(rules)}, vocabulary, ignored);
  if (!compiled) return {};
  return Timeline{std::move(compiled), start};
}

std::optional<Timeline> altered(const Timeline& timeline, std::size_t index, ast::Rule rule) {
  std::vector<ast::Rule> rules;
  rules.push_back(std::move(rule));
  return timeline_of(std::move(rules), timeline.schedule(), timeline.schedule()->zone(index), timeline.start());
}

Timeline alone(const Timeline& timeline, std::size_t index) {
  const std::vector<ast::Rule>& rules = timeline.schedule()->syntax().rules;
  return rules.size() == 1 ? timeline : altered(timeline, index, rules[index]).value();
}

std::chrono::local_days start_day(const Timeline& timeline, std::size_t index) {
  return day_of(timeline.schedule()->zone(index).wall_time(timeline.start()));
}

ast::Moment moment_on(std::chrono::local_days day) {
  const std::chrono::year_month_day date{day};
  return {.date = ast::CalendarDate{date.year(), date.month(), date.day()}};
}

}  // namespace sched::explaining
