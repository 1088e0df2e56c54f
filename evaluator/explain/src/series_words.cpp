// An iCalendar series in English.
#include <fmt/format.h>

#include <algorithm>

#include "probe.hpp"
#include "rule_words.hpp"
#include "sched/ast/print.hpp"
#include "set_words.hpp"
#include "tick_words.hpp"

namespace sched::explaining {
namespace {

using ast::bits_of;
using ast::Frequency;

std::string time_list(const std::vector<ast::SeriesTime>& times) {
  constexpr std::size_t most = 4;
  Phrases words;
  for (std::size_t i = 0; i < std::min(times.size(), most); ++i) words.push_back(series_time_words(times[i]));
  if (times.size() > most) words.push_back(counted(times.size() - most, "more date"));
  return listed(words);
}

class SeriesSayer {
 public:
  explicit SeriesSayer(const ResolvedRule& rule)
      : rule_{rule}, series_{*rule.series()}, written_{series_.rules.front()} {
    const WallTime anchor{rule.anchor_time().value_or(Duration{})};
    full_ = with_defaults(written_, series_.start.value_or({std::chrono::floor<std::chrono::seconds>(anchor)}));
  }

  [[nodiscard]] std::string words() const {
    std::string text = is_ticking() ? spaced(ticks(), days()) : timed_days();
    if (!written_.positions.empty()) {
      constexpr std::array<std::string_view, 7> periods{"second", "minute", "hour", "day", "week", "month", "year"};
      text += fmt::format(", but only the {} of those in each {}", ranks_words(written_.positions),
                          periods.at(static_cast<std::size_t>(written_.frequency)));
    }
    const bool by_weeks = !written_.weeks.empty() || (written_.frequency == Frequency::weekly &&
                                                      (written_.interval > 1 || !written_.positions.empty()));
    if (by_weeks && written_.week_start != std::chrono::Monday)
      text += ", with weeks that begin on " + name_of(written_.week_start);
    return text + bounds();
  }

 private:
  [[nodiscard]] bool is_ticking() const { return written_.frequency < Frequency::daily; }
  [[nodiscard]] bool has_unknown_time() const { return !series_.start && rule_.starts_now(); }

  [[nodiscard]] std::string timed_days() const {
    if (has_unknown_time() && written_.hours.empty() && written_.minutes.empty())
      return spaced("at the time of day the job starts", days());
    const std::string times = cron_time_words(
        {.second = {bits_of(full_.seconds)}, .minute = {bits_of(full_.minutes)}, .hour = {bits_of(full_.hours)}});
    return spaced(times, days());
  }

  [[nodiscard]] std::string ticks() const {
    std::string text = every_words(written_.interval * written_.unit());
    const auto add = [&](std::string_view lead, std::string_view unit, const std::vector<int>& values) {
      if (values.empty()) return;
      text += fmt::format(" {} {} {}", lead, plural(values.size(), unit),
                          listed(number_phrases(bits_of(values), plain_number)));
    };
    const bool hourly = written_.frequency == Frequency::hourly;
    const auto unless_implied = [&](const std::vector<int>& given, const std::vector<int>& full) {
      return given.empty() && (has_unknown_time() || full == std::vector{0}) ? given : full;
    };
    add("at", "second", unless_implied(written_.seconds, full_.seconds));
    add(hourly ? "at" : "during", "minute", unless_implied(written_.minutes, full_.minutes));
    Phrases hours;
    each_range(bits_of(written_.hours),
               [&](int first, int last) { hours.push_back(fmt::format("from {:02}:00 to {:02}:59", first, last)); });
    return spaced(text, listed(hours));
  }

  /// Those of the parts that count within the year.
  [[nodiscard]] Phrases yearly_days() const {
    Phrases conditions;
    if (written_.ranks_in_year()) {
      Phrases days;
      for (const auto [rank, number] : written_.days)
        days.push_back((rank == 0 ? "every " : "the " + rank_words(rank) + " ") +
                       name_of(std::chrono::weekday{number}));
      conditions.push_back(fmt::format("on {} of the year", listed(days)));
    }
    if (!written_.year_days.empty())
      conditions.push_back(fmt::format("on the {} day of the year", ranks_words(written_.year_days)));
    if (!written_.weeks.empty())
      conditions.push_back(fmt::format("in the {} week of the year", ranks_words(written_.weeks)));
    return conditions;
  }

  [[nodiscard]] std::string days() const {
    const ResolvedSet plain = plain_days(written_);
    Phrases conditions = yearly_days();
    if (conditions.empty() && !is_ticking()) {
      // With a dated `from`, the dialect implies the same days as DTSTART does.
      ResolvedRule same{.head = ast::Every{step_of(written_)}, .from = ast::Moment{ast::RelativeDate{}}};
      if (!plain.terms.empty()) same.allowed.push_back(plain);
      if (rule_.has_dated_from()) same.from = rule_.from;
      if (series_.start) same.from = moment_on(series_.start->day());
      return named_days(same);
    }
    if (!plain.terms.empty()) conditions.insert(conditions.begin(), days_words(gather(plain), {}));
    std::string text;
    for (const std::string& one : conditions) text += (text.empty() ? "" : ", if that is ") + one;
    if (!is_ticking() && text.starts_with("in ")) text.insert(0, "every day ");
    return is_ticking() || written_.interval == 1 ? text : text + ", " + every_words(written_.interval, "year");
  }

  [[nodiscard]] std::string bounds() const {
    std::string text;
    if (const auto& start = series_.start) {
      ast::SeriesTime shown{start->wall, start->is_date};
      const bool names_times = !written_.hours.empty() || !written_.minutes.empty() || !written_.seconds.empty();
      shown.is_date = shown.is_date || !(is_ticking() || names_times);
      text = (written_.interval > 1 ? ", counting from " : ", starting on ") + series_time_words(shown);
    } else if (written_.interval > 1 && follows_job_start(rule_) && !rule_.from) {
      text = ", counting from the day the job starts";
    }
    if (const auto& until = written_.until)
      text += (until->is_date ? ", until the end of " : ", until ") + series_time_words(*until);
    if (const auto& count = written_.count)
      text += count->value == 1 ? ", once only" : fmt::format(", {} in all", counted(count->value, "time"));
    return text;
  }

  const ResolvedRule& rule_;
  const ast::Series& series_;
  const ast::RRule& written_;
  ast::RRule full_;  ///< Its times are right, but its days only with a DTSTART.
};

}  // namespace

std::string series_time_words(const ast::SeriesTime& time) {
  if (time.is_date) return day_words(time.day());
  return fmt::format("{} at {}{}", day_words(time.day()), ast::print_clock(time_of(time.wall)),
                     time.zone == "UTC" ? " UTC" : "");
}

std::string series_words(const ResolvedRule& rule) {
  const ast::Series& series = *rule.series();
  std::string text;
  if (series.rules.empty()) {
    std::vector<ast::SeriesTime> times = series.added;
    if (series.start) times.insert(times.begin(), {series.start->wall, series.start->is_date});
    text = "on " + time_list(times);
  } else {
    text = SeriesSayer{rule}.words();
    if (!series.added.empty()) text += ", and also on " + time_list(series.added);
  }
  return series.excluded.empty() ? text : text + ", but not on " + time_list(series.excluded);
}

bool follows_job_start(const ResolvedRule& rule) {
  const ast::Series& series = *rule.series();
  if (series.start || rule.has_dated_from() || series.rules.empty()) return false;
  const ast::RRule& written = series.rules.front();
  if (written.frequency < Frequency::daily) return one_day % (written.interval * written.unit()) != Duration{};
  return written.interval > 1 || (written.frequency > Frequency::daily && !written.names_days());
}

}  // namespace sched::explaining
