#include "sched/explain/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>

#include "findings.hpp"
#include "probe.hpp"
#include "rule_words.hpp"
#include "sched/ast/print.hpp"
#include "sched/evaluator/calendar.hpp"
#include "sched/explain/lint.hpp"
#include "set_words.hpp"

namespace sched {
namespace explaining {
namespace {

/// The first and last run of the next whole day that has several.
std::optional<std::string> busy_day_words(const Timeline& timeline, Instant now, const Usage& used) {
  const Zone& zone = timeline.schedule()->zone();
  const auto eve_of = [&](std::chrono::local_days day) { return just_before(begin_of(day, zone)); };
  const Instant tonight = eve_of(day_of(zone.wall_time(now)) + std::chrono::days{1});
  const auto first = timeline.next_after(tonight, usage_at(timeline, now, tonight, used));
  if (!first) return {};
  const std::chrono::local_days day = day_of(zone.wall_time(first->at));
  const Instant eve = eve_of(day);
  const Instant end = eve_of(day + std::chrono::days{1});
  const Usage before = usage_at(timeline, now, eve, used);
  const std::uint64_t count = count_runs(timeline, eve, end, before);
  // On the day that a count runs out, the last instant that the rules name is not a run.
  if (count < 2 || count != timeline.count(eve, end, before)) return {};
  const auto clock = [&](const Occurrence& run) { return ast::print_clock(time_of(zone.wall_time(run.at))); };
  return fmt::format("On {} it runs {}, first at {} and last at {}.", day_words(day),
                     count == 2 ? "twice" : counted(count, "time"), clock(*first),
                     clock(timeline.latest(eve, end, 1, before).at(0)));
}

/// Whether some months have none of a block's days.
bool names_rare_days(const Block& block) {
  const auto late = [](int day) { return std::abs(day) > 28; };
  const auto fifth = [](int rank) { return std::abs(rank) > 4; };
  return (block.has_month_days() && block.has_weekdays()) ||
         std::ranges::any_of(block.days, late, &ast::MonthDays::first) ||
         std::ranges::any_of(block.nearest, late, &ast::NearestWeekday::day) ||
         std::ranges::any_of(block.ranked, fifth, &ast::RankedWeekday::rank);
}

/// The months of the coming year in which a rule would run, were its day there and not forbidden.
std::optional<std::string> skipped_months_words(const Timeline& timeline, std::size_t index, Instant now) {
  using namespace std::chrono;
  const Zone& zone = timeline.schedule()->zone(index);
  const ResolvedRule& rule = timeline.rule(index);
  std::vector<Block> allowed = allowed_blocks(rule.allowed);
  if (const ast::Cron* cron = rule.cron()) {
    allowed.push_back(gather(cron_days(*cron)));
    if (!cron->years.empty()) return {};
  }
  const bool monthly = rule.cadence() == Cadence::calendar && rule.step().unit == ast::CalendarUnit::month;
  if (allowed.size() == 1 && is_leap_day(allowed[0])) return "It runs in leap years alone.";
  if ((!monthly && rule.step().count != 1) || any_block(allowed, &Block::has_dates) || rule.counts_business_days())
    return {};
  const Timeline own = alone(timeline, index);
  const auto first = own.next_after(now);
  if (!first) return {};
  const auto date_of = [&](Instant at) { return year_month_day{day_of(zone.wall_time(at))}; };
  const year_month_day first_date = date_of(first->at);
  const bool lacking = any_block(allowed, names_rare_days) ||
                       (monthly && rule.implied_day() == ImpliedDay::day_of_from && first_date.day() > day{28});
  const bool dropping =
      monthly && rule.forbids().has(trait::whole_days) && rule.implied_day() != ImpliedDay::first_free;
  if ((!lacking && !dropping) || rule.otherwise) return {};

  std::uint64_t wanted = all_months & ~gather(rule.forbidden).months;
  for (const Block& block : allowed) wanted &= block.months == 0 ? all_months : block.months;
  const year_month first_month = first_date.year() / first_date.month();
  const year_month this_month = date_of(now).year() / date_of(now).month();
  const year_month_day from = date_of(rule.from ? resolve(*rule.from, zone, timeline.start()).value_or(now) : now);
  const year_month from_month = from.year() / from.month();
  Phrases skipped;
  for (year_month month = this_month + months{1}; month <= this_month + years{1}; month += months{1}) {
    const bool counts = (month - first_month).count() % rule.step().count == 0 && month > from_month;
    if (!counts || !has_bit(wanted, unsigned{month.month()})) continue;
    const auto run = own.next_after(just_before(begin_of(local_days{month / 1}, zone)));
    if (run && run->at >= begin_of(local_days{(month + months{1}) / 1}, zone)) {
      skipped.push_back(month.year() == this_month.year() ? name_of(month.month()) : month_title(month));
    }
  }
  if (skipped.empty()) return {};
  const std::string_view cause = !dropping ? "there is no such day"
                                 : lacking ? "the day is missing or forbidden"
                                           : "the day is forbidden; 'else next' or 'else previous' would move the run";
  return fmt::format("In the next twelve months it skips {}, when {}.", listed(skipped), cause);
}

std::optional<std::string> drift_words(const ResolvedRule& rule) {
  if (rule.cadence() != Cadence::elapsed || one_day % rule.period() == Duration{} ||
      rule.period() % one_day == Duration{}) {
    return {};
  }
  return fmt::format("A day is not a whole number of periods of {}, so the times differ from one day to the next.",
                     duration_words(rule.period()));
}

std::optional<std::string> unmatched_start_words(const ResolvedRule& rule, Instant now) {
  const ast::Series* series = rule.series();
  if (series == nullptr || !series->start || series->rules.empty()) return {};
  const ast::SeriesTime start{series->start->wall, series->start->is_date};
  if (start.wall <= rule.zone.wall_time(now)) return {};
  ast::Series own{start, series->rules, series->added};
  own.rules.front().until.reset();
  const Instant at = as_utc(start.wall);
  if (timeline_of({{.head = std::move(own)}}, just_before(at)).count(just_before(at), at) != 0) return {};
  return fmt::format("DTSTART, {}, is not on the rule, and so is no run.", series_time_words(start));
}

std::optional<std::string> pick_words(const ResolvedRule& rule) {
  constexpr std::array<const char*, 6> names{"second", "minute", "hour", "day", "month", "weekday"};
  if (!rule.has_picks()) return {};
  Phrases fields;
  for (const ast::CronPick& pick : rule.foreign->picks) add_once(fields, names.at(pick.field));
  return fmt::format("The job's name picks the {}; under another name it may run at other times.", listed(fields));
}

void add_set_notes(const Block& block, Phrases& notes) {
  constexpr std::size_t most_dates = 16;
  for (const auto& [name, named] : block.date_sets) {
    Phrases dates = date_list(gather(named->set));
    if (dates.size() > most_dates) {
      const std::size_t more = dates.size() - most_dates;
      dates.resize(most_dates);
      dates.push_back(fmt::format("{} more", more));
    }
    add_once(notes, fmt::format("'{}' stands for {}.", name, dates.empty() ? "no day" : listed(dates)));
  }
  for (const Block& group : block.groups) add_set_notes(group, notes);
  for (const ShiftedSet& shifted : block.shifted) add_set_notes(gather(*shifted.base), notes);
  if (!block.difference) return;
  add_set_notes(gather(*block.difference->kept), notes);
  add_set_notes(gather(*block.difference->removed), notes);
}

std::vector<Note> notes_on(const Timeline& timeline, Instant now, const Usage& used) {
  const Schedule& schedule = *timeline.schedule();
  std::vector<Note> notes;
  if (auto words = preview_assumption(schedule)) {
    notes.push_back({Note::Kind::assumption, "These times " + *words + "."});
  } else if (auto busy = busy_day_words(timeline, now, used)) {
    notes.push_back({Note::Kind::day, *std::move(busy)});
  }
  // Every rule asks about the same few clock changes, and each answer takes a look at all the rules.
  std::map<Instant, bool> answers;
  const auto goes_on = [&](Instant at) {
    const auto [answer, fresh] = answers.try_emplace(at);
    if (fresh) answer->second = timeline.next_after(at, usage_at(timeline, now, at, used)).has_value();
    return answer->second;
  };
  Phrases sets;
  for (std::size_t i = 0; i < schedule.size(); ++i) {
    const auto add = [&](Note::Kind kind, const std::optional<std::string>& words) {
      if (words) notes.push_back({kind, schedule.size() == 1 ? *words : fmt::format("Rule {}: {}", i + 1, *words)});
    };
    const ResolvedRule& rule = timeline.rule(i);
    add(Note::Kind::day, unmatched_start_words(rule, now));
    add(Note::Kind::skipped_months, skipped_months_words(timeline, i, now));
    add(Note::Kind::picked, pick_words(rule));
    add(Note::Kind::uneven_step, drift_words(rule));
    add(Note::Kind::daylight_saving, daylight_saving_words(timeline, i, now, goes_on));
    for (const Block& block : allowed_blocks(rule.allowed)) add_set_notes(block, sets);
    add_set_notes(gather(rule.forbidden), sets);
    if (rule.workdays)
      add_once(sets, fmt::format("Business days are those of 'workdays': {}.",
                                 allowed_words(gather(rule.workdays->set), {})));
  }
  for (std::string& words : sets) notes.push_back({Note::Kind::named_set, std::move(words)});
  return notes;
}

}  // namespace
}  // namespace explaining

std::string_view to_string(Note::Kind kind) {
  constexpr std::array<std::string_view, 7> names{"day",       "daylight-saving", "skipped-months", "uneven-step",
                                                  "named-set", "picked",          "assumption"};
  return names.at(static_cast<std::size_t>(kind));
}

std::optional<std::string> preview_assumption(const Schedule& schedule) {
  if (schedule.has_fixed_due_times()) return std::nullopt;
  const bool starts = std::ranges::any_of(schedule.rules(), [](const ResolvedRule& rule) {
    return rule.cadence() == Cadence::startup && rule.delay() != Duration{};
  });
  if (!starts && !schedule.has_cadence(Cadence::after_run)) return std::nullopt;
  return fmt::format("assume runs of no length{}", starts ? ", and a scheduler that starts now" : "");
}

Explanation explain(const Timeline& timeline, Instant now, std::size_t count, const Usage& used, Exports exports) {
  const Schedule& schedule = *timeline.schedule();
  Explanation result{.meaning = describe(timeline), .canonical = schedule.canonical(), .zone = schedule.zone().name()};
  for (const Occurrence& run : timeline.after(now, used)) {
    if (result.next.size() == count) break;
    result.next.push_back(run);
  }
  result.never = !timeline.next_after(now, used);
  result.never &= !schedule.has_cadence(Cadence::startup) && !schedule.has_cadence(Cadence::manual);
  lint(timeline, result.warnings);
  if (result.never) return result;
  result.cron = cron_equivalent(timeline);
  if (exports == Exports::included) {
    result.rrule = rrule_equivalent(timeline);
    result.oncalendar = oncalendar_equivalent(timeline);
  }
  result.notes = explaining::notes_on(timeline, now, used);
  return result;
}

}  // namespace sched
