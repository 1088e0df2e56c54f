#include "tick_words.hpp"

#include <fmt/format.h>

#include <bit>

#include "sched/ast/print.hpp"
#include "words.hpp"

namespace sched::explaining {
namespace {

constexpr int few_times = 4;

std::string past_the_hour(int minute) { return fmt::format(":{:02}", minute); }

/// `from 09:00 to 17:55` for each stretch of hours, given the first and last run within an hour.
std::string hours_words(std::uint64_t hours, Duration first, Duration last) {
  const auto from_to = [&](int from, int to) {
    const Duration begin = from * one_hour + first;
    const Duration end = to * one_hour + last;
    return begin == end ? "at " + ast::print_clock(begin)
                        : fmt::format("from {} to {}", ast::print_clock(begin), ast::print_clock(end));
  };
  if (const int stride = stride_of(hours); stride > 1 && count_ranges(hours) > 3) {
    return fmt::format("during every {} hour {}", stride == 2 ? "other" : rank_words(stride),
                       from_to(lowest(hours), highest(hours)));
  }
  Phrases phrases;
  each_range(hours, [&](int from, int to) { phrases.push_back(from_to(from, to)); });
  return listed(phrases);
}

/// Times within a minute or an hour that keep no even step.
std::string uneven_words(std::uint64_t bits, Duration unit) {
  const bool seconds = unit == one_second;
  const auto say = seconds ? plain_number : past_the_hour;
  if (const int stride = stride_of(bits); stride != 0 && std::popcount(bits) > few_times) {
    return fmt::format("{} from {}{} to {}", every_words(stride * unit), seconds ? "second " : "", say(lowest(bits)),
                       say(highest(bits)));
  }
  if (!seconds) return "at " + listed(number_phrases(bits, say));
  return fmt::format("at {} {}", plural(std::popcount(bits), "second"), listed(number_phrases(bits, say)));
}

}  // namespace

std::string tick_words(Duration period, Duration phase) {
  phase %= period;
  std::string every = every_words(period);
  if (period == one_hour && phase == Duration{}) return every + " on the hour";
  if (period == one_hour) return fmt::format("{} at {} past the hour", every, duration_words(phase));
  if (period == one_minute && phase != Duration{}) return fmt::format("{} at {} past", every, duration_words(phase));
  if (one_hour % period == Duration{}) {
    if (phase == Duration{}) return every;
    if (period % one_minute == Duration{} && phase % one_minute == Duration{} && one_hour / period <= few_times) {
      Phrases minutes;
      for (Duration at = phase; at < one_hour; at += period) minutes.push_back(past_the_hour(int(at / one_minute)));
      return fmt::format("{} (at {})", every, listed(minutes));
    }
  }
  if (one_day / period <= few_times) {
    std::vector<Duration> times;
    for (Duration at = phase; at < one_day; at += period) times.push_back(at);
    return fmt::format("{} ({})", every, at_words(std::move(times)));
  }
  return fmt::format("{} from {} to {}", every, ast::print_clock(phase), ast::print_clock(one_day - period + phase));
}

std::size_t cron_time_count(const ast::Cron& cron) {
  std::size_t count = 1;
  for (const ast::CronField* field : {&cron.second, &cron.minute, &cron.hour}) count *= std::popcount(field->values);
  return count;
}

std::vector<Duration> cron_times(const ast::Cron& cron) {
  std::vector<Duration> times;
  for (const int hour : values_of(cron.hour.values)) {
    for (const int minute : values_of(cron.minute.values)) {
      for (const int second : values_of(cron.second.values)) {
        times.push_back(hour * one_hour + minute * one_minute + second * one_second);
      }
    }
  }
  return times;
}

std::string cron_time_words(const ast::Cron& cron) {
  const std::uint64_t seconds = cron.second.values;
  const std::uint64_t minutes = cron.minute.values;
  const std::uint64_t hours = cron.hour.values;
  const bool all_hours = std::popcount(hours) == 24;
  const bool all_minutes = std::popcount(minutes) == 60;
  const bool one_second_each = std::has_single_bit(seconds);
  const Duration first = lowest(minutes) * one_minute + lowest(seconds) * one_second;
  const Duration last = highest(minutes) * one_minute + highest(seconds) * one_second;
  if (cron_time_count(cron) <= few_times) return at_words(cron_times(cron));

  if (first == last && !all_hours) {
    const int stride = stride_of(hours);
    if (stride == 0 && count_ranges(hours) > 2) return at_words(cron_times(cron));
    if (stride > 1) {
      return fmt::format("{} from {} to {}", every_words(stride * one_hour),
                         ast::print_clock(lowest(hours) * one_hour + first),
                         ast::print_clock(highest(hours) * one_hour + first));
    }
  }
  Duration period{};
  if (one_second_each) {
    period = even_step(minutes, 60) * one_minute;
  } else if (all_minutes) {
    period = even_step(seconds, 60) * one_second;
  }
  if (period != Duration{}) {
    return all_hours ? tick_words(period, first) : every_words(period) + " " + hours_words(hours, first, last);
  }

  // One stretch within one hour needs no word about the hour's pattern.
  const int second_step = even_step(seconds, 60);
  const Duration stride = one_second_each              ? stride_of(minutes) * one_minute
                          : count_ranges(minutes) == 1 ? second_step * one_second
                                                       : Duration{};
  if (stride != Duration{} && std::has_single_bit(hours))
    return every_words(stride) + " " + hours_words(hours, first, last);

  std::string words;
  if (seconds == 1) {
    words = uneven_words(minutes, one_minute);
  } else {
    words = second_step != 0 && lowest(seconds) == 0 ? every_words(second_step * one_second) + " during"
                                                     : uneven_words(seconds, one_second) + " of";
    words += all_minutes ? " every minute"
                         : fmt::format(" {} {}", plural(std::popcount(minutes), "minute"),
                                       listed(number_phrases(minutes, plain_number)));
  }
  if (std::has_single_bit(hours))
    return fmt::format("{} of the {} hour", words, ast::print_clock(lowest(hours) * one_hour));
  if (!all_minutes) words += " of every hour";
  return all_hours ? words : words + ", " + hours_words(hours, first, last);
}

std::string fraction_words(ast::Cron cron, const ast::Progressions& milliseconds) {
  cron.second = ast::Cron{}.second;
  const ast::Progressions::Run only = milliseconds.runs.front();
  if (milliseconds.runs.size() == 1 && only.first == only.last && cron_time_count(cron) <= few_times) {
    std::vector<Duration> times = cron_times(cron);
    for (Duration& time : times) time += Duration{only.first};
    return at_words(std::move(times));
  }
  Phrases runs;
  for (const auto [first, last] : milliseconds.runs) {
    runs.push_back(first == last ? "at second " + ast::print_seconds(first)
                                 : fmt::format("{} from second {} to {}", every_words(Duration{milliseconds.step}),
                                               ast::print_seconds(first), ast::print_seconds(last)));
  }
  const std::string minutes = cron_time_words(cron);
  return listed(runs) + (minutes.starts_with("every minute") ? " of " : " of the minute that begins ") + minutes;
}

}  // namespace sched::explaining
