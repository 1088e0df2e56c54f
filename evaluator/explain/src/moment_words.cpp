// One-offs, and a rule's beginning and end, in English.
#include <fmt/format.h>

#include <algorithm>

#include "probe.hpp"
#include "rule_words.hpp"
#include "sched/ast/print.hpp"
#include "words.hpp"

namespace sched::explaining {
namespace {

std::string time_with_offset(const ast::Moment& moment) {
  std::string words = at_words({*moment.time});
  if (!moment.offset) return words;
  words += " UTC";
  if (moment.offset->count() == 0) return words;
  return words + (moment.offset->count() < 0 ? "-" : "+") + ast::print_clock(std::chrono::abs(*moment.offset));
}

/// For a moment with a date. One with no year is the next that there is. Starts with `on` or `at`.
std::string undated_words(const ast::Moment& moment) {
  std::string words = date_words(*moment.date);
  if (recurs(*moment.date)) words = words.starts_with("the ") ? "the coming " + words.substr(4) : "the coming " + words;
  if (!moment.time) return "on " + words;
  const std::string time = time_with_offset(moment);
  return words.starts_with("the ") ? fmt::format("{} on {}", time, words) : fmt::format("on {} {}", words, time);
}

/// Drops the leading `on` or `at`, after a word such as `until`.
std::string bare(const std::string& words) { return words.substr(3); }

/// The same, with the real date as it is seen from `now`, if that is known.
std::string dated_words(const ast::Moment& moment, const Zone& zone, std::optional<Instant> now) {
  const auto at = now && is_relative(*moment.date) ? resolve({.date = moment.date}, zone, *now) : std::nullopt;
  if (!at) return undated_words(moment);
  return spaced("on " + day_words(day_of(zone.wall_time(*at))), moment.time ? time_with_offset(moment) : "");
}

std::optional<Instant> start_of(const Timeline* own) {
  return own != nullptr ? std::optional{own->start()} : std::nullopt;
}

/// `at 09:00 on Thursday 7 January 2027`. Empty if there is no run, or no start to count from.
std::string first_run_words(const Timeline* own) {
  const auto run = own != nullptr ? own->next_after(own->start()) : std::nullopt;
  if (!run) return {};
  WallTime wall = own->rule(0).zone.wall_time(run->at);
  if (std::holds_alternative<ast::In>(own->rule(0).head)) wall = std::chrono::floor<std::chrono::seconds>(wall);
  return fmt::format("{} on {}", at_words({time_of(wall)}), day_words(day_of(wall)));
}

std::string delay_words(const ResolvedRule& rule, const ast::In& in, const Timeline* own) {
  const std::string delay = (in.business ? counted(in.length.days.count(), "business day") : length_words(in.length)) +
                            " after the job starts";
  if (const std::string run = first_run_words(own); !run.empty()) return run + ", " + delay;
  if (!rule.at.empty()) return delay + ", " + at_words({rule.at[0].value});
  const bool calendar = in.business || in.length.months.count() != 0 || in.length.days.count() != 0;
  return delay + (calendar && in.length.elapsed == Duration{} ? ", at the same time of day" : "");
}

std::string moment_words(ast::Moment moment, const Timeline* own) {
  const bool as_written = moment.offset || (moment.date && !is_relative(*moment.date) && !recurs(*moment.date));
  if (std::string run = as_written ? "" : first_run_words(own); !run.empty()) return run;
  if (moment.is_now()) return "as the job starts";
  if (!moment.date) return "the next time the clock shows " + bare(time_with_offset(moment));
  moment.time = moment.time.value_or(Duration{});
  return undated_words(moment);
}

}  // namespace

std::string one_off_words(const ResolvedRule& rule, const Timeline* own) {
  if (const auto* in = std::get_if<ast::In>(&rule.head)) return "once, " + delay_words(rule, *in, own);
  return "once, " + moment_words(std::get<ast::At>(rule.head).moment, own);
}

std::string coming_day_words(const ResolvedRule& rule, const Timeline* own) {
  const std::optional<ComingDay> day = rule.coming_day();
  if (!day || rule.cadence() != Cadence::calendar || rule.times || !rule.forbidden.empty() || rule.at.size() > 1 ||
      rule.allows().has(trait::times))
    return {};
  if (const std::string run = first_run_words(own); !run.empty()) return "once, " + run;
  const Duration time = rule.at.empty() ? Duration{} : rule.at[0].value;
  const std::string weekday = name_of(day->weekday);
  if (!day->date) return fmt::format("once, {} on the first {} from the day the job starts", at_words({time}), weekday);
  return fmt::format("once, {}, if that is a {}", undated_words({.date = day->date, .time = time}), weekday);
}

std::string beginning_words(const ResolvedRule& rule, const Timeline* own) {
  const bool phased = rule.is_phased();
  if (rule.starts_now()) return phased ? ", counting from the job's start" : "";
  const std::string first_day = own != nullptr ? day_words(start_day(*own, 0)) : "the day the job starts";
  ast::Moment from = rule.from.value_or(ast::Moment{});
  if (!from.time && rule.cadence() == Cadence::elapsed) from.time = Duration{};
  if (from.is_now()) {
    if (!phased) return {};
    const bool every_day_counts =
        rule.step().unit == ast::CalendarUnit::day && !rule.allows().has(trait::days | trait::months);
    if (every_day_counts && !rule.counts_business_days()) return ", counting from " + first_day;
    return ", counting from the first such day " +
           (own != nullptr ? "on or after " + first_day : "once the job starts");
  }
  const std::string words =
      from.date ? dated_words(from, rule.zone, start_of(own)) : time_with_offset(from) + " on " + first_day;
  if (phased && rule.counts_business_days()) return ", counting from the first on or after " + bare(words);
  return phased ? ", counting from " + bare(words) : ", starting " + words;
}

std::string end_words(const ResolvedRule& rule, const Timeline* own) {
  std::string text;
  if (const auto& until = rule.until; until && until->date) {
    std::optional<Instant> now = start_of(own);
    // The end of the month is that of `from`, if that is later.
    if (const auto* edge = std::get_if<ast::PeriodEdge>(&*until->date);
        now && edge != nullptr && !edge->next && rule.from)
      now = std::max(now, resolve(*rule.from, rule.zone, *now));
    text = (until->time ? ", until " : ", until the end of ") + bare(dated_words(*until, rule.zone, now));
  } else if (until) {
    text = until->time ? ", until the clock next shows " + bare(time_with_offset(*until)) : ", until the job starts";
  }
  if (rule.lasting) text += ", for " + length_words(*rule.lasting) + (rule.from ? "" : " from the job's start");
  if (!rule.times) return text;
  const std::uint32_t times = rule.times->value;
  return text + (times == 1   ? ", once only"
                 : times == 2 ? ", twice in all"
                              : ", " + counted(times, "time") + " in all");
}

}  // namespace sched::explaining
