// The English sentence for a schedule.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "explain/set_words.hpp"
#include "explain/shape.hpp"
#include "explain/tick_words.hpp"
#include "sched/ast/print.hpp"
#include "sched/evaluator/explain.hpp"

namespace sched {
namespace explaining {
namespace {

using ast::CalendarUnit;

std::string time_with_offset(const ast::Moment& moment) {
  std::string words = at_words({*moment.time});
  if (!moment.offset) return words;
  words += " UTC";
  if (moment.offset->count() == 0) return words;
  return words + (moment.offset->count() < 0 ? "-" : "+") + clock_words(std::chrono::abs(*moment.offset));
}

/// For a moment with a date. One with no year is the next that there is.
std::string dated_words(const ast::Moment& moment) {
  std::string words = date_words(*moment.date);
  if (!is_one_time(*moment.date))
    words = words.starts_with("the ") ? "the coming " + words.substr(4) : "the coming " + words;
  return moment.time ? words + " " + time_with_offset(moment) : words;
}

std::string one_off_words(const ast::Rule& rule) {
  if (const auto* in = std::get_if<ast::In>(&rule.head)) {
    const bool calendar = in->length.months.count() != 0 || in->length.days.count() != 0;
    return fmt::format("once, {} after the job starts{}", length_words(in->length),
                       calendar && in->length.elapsed == Duration{} ? ", at the same time of day" : "");
  }
  ast::Moment moment = std::get<ast::At>(rule.head).moment;
  if (!moment.date && !moment.time) return "once, as the job starts";
  if (!moment.date) return "once, the next time the clock shows " + time_with_offset(moment).substr(3);
  moment.time = moment.time.value_or(Duration{});
  return "once, on " + dated_words(moment);
}

std::string years_words(const std::vector<ast::CronYears>& all) {
  Phrases phrases;
  for (const auto [first, last, step] : all) {
    if (first == last) {
      phrases.push_back(fmt::format("in {}", first));
    } else if (step != 1) {
      phrases.push_back(fmt::format("{} from {} to {}", every_words(step, "year"), first, last));
    } else {
      phrases.push_back(fmt::format("from {} to {}", first, last));
    }
  }
  return listed(phrases);
}

std::string preset_words(const ast::Params& preset) {
  Phrases params;
  for (const ast::Param& param : preset) {
    // Said as the argument of a call is, so that a URL is cut short as everywhere else.
    params.push_back(param.name + " set to" + ast::print_redacted({ast::Call{"", {param.value}}}));
  }
  return listed(params);
}

/// The words of one rule: its times, its days, and then its exceptions and limits.
class Sentence {
 public:
  Sentence(const Schedule& schedule, std::size_t index)
      : rule_{schedule.syntax().rules[index]}, shape_{rule_, schedule.sets()}, zone_{schedule.zone(index)} {
    if (!shape_.allowed.empty()) main_ = shape_.allowed.front();
  }

  std::string words() {
    std::string text = head();
    for (std::size_t i = 1; i < shape_.allowed.size(); ++i) only_.push_back(allowed_words(shape_.allowed[i], {}));
    std::erase(only_, "");
    for (std::size_t i = 0; i < only_.size(); ++i) text += (i == 0 ? ", but only " : ", and then only ") + only_[i];
    text += exceptions() + bounds();
    if (rule_.zone) text += zone_.name() == "UTC" ? " (UTC)" : fmt::format(" ({} time)", zone_.name());
    if (!rule_.preset.empty()) text += ", with " + preset_words(rule_.preset);
    return text;
  }

 private:
  std::string head() {
    switch (shape_.cadence) {
      case Cadence::startup:
        return "each time the scheduler starts";
      case Cadence::once:
        only_.push_back(allowed_words(main_, {}));
        return one_off_words(rule_);
      case Cadence::cron:
        only_.push_back(allowed_words(main_, {}));
        return cron_head(std::get<ast::Cron>(rule_.head));
      case Cadence::calendar:
        return calendar_head();
      default:
        return ticking_head();
    }
  }

  /// The days of a rule with fixed times.
  static std::string fixed_days(const Block& block) {
    if (block.weekdays == all_weekdays && !block.has_month_days()) {
      Block any_weekday = block;
      any_weekday.weekdays = 0;
      any_weekday.ranked.clear();
      if (!block.has_dates() && block.groups.empty()) return fixed_days(any_weekday);
    }
    if (const std::string range = weekday_range_words(block); !range.empty()) return ", " + range;
    const bool whole_months = block.months != 0 && !block.has_month_days() && !block.has_weekdays();
    const std::string days = days_words(block, {.each_month = "every month"});
    const bool daily = days.empty() || whole_months || (days.starts_with("from ") && !block.date_ranges.empty());
    return daily ? spaced("every day", days) : days;
  }

  static std::string cron_head(const ast::Cron& cron) {
    const ast::Set set = cron_days(cron);
    Block block = gather({&set, 1}, nullptr);
    const std::string times = cron_time_words(cron);
    const bool fixed = times.starts_with("at ") && times.find("every") == std::string::npos;
    std::string days;
    if (either_day(cron) && block.has_month_days() && block.has_weekdays()) {
      const Block weekdays{.weekdays = block.weekdays, .ranked = block.ranked};
      const Block month_days{.days = block.days, .nearest = block.nearest};
      days = fmt::format("{} and also {}", days_words(month_days, {}), days_words(weekdays, {}));
      if (block.months != 0) days += ", " + days_words({.months = block.months}, {});
    } else {
      days = fixed ? fixed_days(block) : days_words(block, {});
    }
    const std::string years = years_words(cron.years);
    return spaced(times, days) + (years.empty() ? "" : ", " + years);
  }

  std::string ticking_head() {
    const Voice voice{.times = shape_.cadence == Cadence::windows ? Voice::Times::counted : Voice::Times::filter,
                      .period = shape_.period};
    std::string text = every_words(shape_.period);
    const std::vector<Duration> offsets = offset_times();
    if (shape_.cadence == Cadence::wall_clock && offsets.size() <= 1) {
      Duration phase = shape_.anchor_time.value_or(Duration{});
      if (!offsets.empty()) phase = phase - phase % offset_unit() + offsets.front();
      text = tick_words(shape_.period, phase);
    } else if (!offsets.empty()) {
      text += " " + offset_words();
    }
    const bool filtered = voice.times == Voice::Times::filter && any_block({&main_, 1}, &Block::has_times);
    const bool ranged = text.find(" from ") != std::string::npos || text.ends_with(')');
    if (filtered && (ranged || !main_.times.empty())) {
      only_.push_back(allowed_words(main_, voice));
      return text;
    }
    return spaced(text, allowed_words(main_, offsets.empty() ? voice : Voice{}));
  }

  [[nodiscard]] Duration offset_unit() const {
    return rule_.offsets->unit == ast::Offsets::Unit::minute ? one_hour : one_minute;
  }

  [[nodiscard]] std::vector<Duration> offset_times() const {
    std::vector<Duration> times;
    if (!rule_.offsets) return times;
    for (const int value : rule_.offsets->values) times.push_back(value * offset_unit() / 60);
    std::ranges::sort(times);
    return times;
  }

  [[nodiscard]] std::string offset_words() const {
    Phrases numbers;
    for (const Duration time : offset_times()) add_once(numbers, std::to_string(time * 60 / offset_unit()));
    return fmt::format("at {} {}{} past", listed(numbers), offset_unit() == one_hour ? "minute" : "second",
                       numbers == Phrases{"1"} ? "" : "s");
  }

  std::string calendar_head() {
    const auto [count, unit] = shape_.step;
    const bool own_times = any_block({&main_, 1}, &Block::has_times);
    if (rule_.at.empty() && own_times && !main_.has_times()) {
      const std::string groups = days_words(main_, {.times = Voice::Times::openings, .each_month = "every month"});
      return count == 1 ? groups : every_words(count, name_of(unit)) + " " + groups;
    }
    const std::string times = calendar_times();
    main_.times.clear();
    main_.windows.clear();
    const std::string implied = imply_days();
    return spaced(times, implied.empty() ? calendar_days() : implied);
  }

  std::string calendar_times() {
    if (!rule_.at.empty()) {
      std::vector<Duration> times;
      times.reserve(rule_.at.size());
      for (const auto& at : rule_.at) times.push_back(at.value);
      only_.push_back(time_words(main_, {}));
      return at_words(std::move(times));
    }
    if (main_.has_times()) return time_words(main_, {.times = Voice::Times::openings});
    if (any_block(shape_.allowed, &Block::has_times)) return "at the opening of each window";
    if (shape_.from_now) return "at the job's start time";
    return at_words({shape_.anchor_time.value_or(Duration{})});
  }

  /// The date of `from`, where the words alone fix it.
  [[nodiscard]] const ast::CalendarDate* from_date() const {
    return rule_.from && rule_.from->date ? std::get_if<ast::CalendarDate>(&*rule_.from->date) : nullptr;
  }

  /// Adds to the main block the days that a rule with none takes. Returns their words if no block can hold them.
  std::string imply_days() {
    const auto [count, unit] = shape_.step;
    if (unit == CalendarUnit::day || shape_.names_days()) return {};
    const ast::CalendarDate* date = from_date();
    const std::string every = every_words(count, name_of(unit));
    if (unit == CalendarUnit::week) {
      if (shape_.dated && (date == nullptr || !date->year)) {
        return spaced(every + " on the weekday it starts", days_words(main_, {}));
      }
      const std::chrono::weekday day =
          shape_.dated ? std::chrono::sys_days{*date->year / date->month / date->day} : std::chrono::Sunday;
      main_.weekdays = 1U << day.c_encoding();
      return {};
    }
    const bool takes_month = unit == CalendarUnit::year && !shape_.names_months();
    if (shape_.dated && date == nullptr) {
      return spaced(every + (takes_month ? " on the date it starts" : " on the day of the month it starts"),
                    days_words(main_, {}));
    }
    if (takes_month) main_.months = 1U << unsigned{shape_.dated ? date->month : std::chrono::January};
    if (shape_.takes_first_free_day()) {
      return spaced(every + " on the month's first day that is not excluded", days_words(main_, {}));
    }
    const int day = shape_.dated ? static_cast<int>(unsigned{date->day}) : 1;
    main_.days.push_back({day, day});
    return {};
  }

  std::string calendar_days() {
    const auto [count, unit] = shape_.step;
    const std::string every = every_words(count, name_of(unit));
    if (unit == CalendarUnit::year) return spaced(fixed_days(main_), has_fixed_year() && count == 1 ? "" : every);
    if (count == 1) return fixed_days(main_);
    if (unit == CalendarUnit::day) {
      only_.insert(only_.begin(), days_words(main_, {}));
      return every;
    }
    if (unit == CalendarUnit::week) {
      if (main_.has_month_days() || main_.has_dates()) return days_words(main_, {}) + ", in " + nth_unit();
      return spaced(every, days_words(main_, {.singular = true}));
    }
    if (main_.has_dates() || !main_.groups.empty()) return days_words(main_, {}) + ", in " + nth_unit();
    only_.insert(only_.begin(), days_words({.months = std::exchange(main_.months, 0)}, {}));
    if (main_.weekdays != 0 && !main_.has_month_days()) return days_words(main_, {}) + " in " + nth_unit();
    return days_words(main_, {.each_month = nth_unit()});
  }

  /// `every third month`
  [[nodiscard]] std::string nth_unit() const {
    const auto [count, unit] = shape_.step;
    return fmt::format("every {} {}", count == 2 ? "other" : rank_words(count), name_of(unit));
  }

  [[nodiscard]] bool has_fixed_year() const {
    return std::ranges::any_of(main_.dates, [](const ast::SingleDate& single) { return is_one_time(single.date); });
  }

  [[nodiscard]] std::string exceptions() const {
    const std::string forbidden = forbidden_words(shape_.forbidden);
    if (forbidden.empty()) return {};
    if (shape_.takes_first_free_day() && !rule_.otherwise) return fmt::format(" (it never runs {})", forbidden);
    std::string text = ", except " + forbidden;
    if (!rule_.otherwise) return text;
    return text + fmt::format(", when it moves to the {} day that is not excluded",
                              rule_.otherwise->value == ast::Else::next ? "next" : "previous");
  }

  [[nodiscard]] std::string beginning() const {
    const bool phased =
        shape_.cadence == Cadence::elapsed || (shape_.cadence == Cadence::calendar && shape_.step.count > 1);
    const std::string_view verb = phased ? "counting from" : "starting";
    if (shape_.from_now) return shape_.cadence == Cadence::cron ? "" : ", counting from the job's start";
    ast::Moment from = rule_.from.value_or(ast::Moment{});
    from.time = shape_.anchor_time;
    if (!from.time && shape_.cadence == Cadence::elapsed) from.time = Duration{};
    if (from.date) return fmt::format(", {} {}", phased ? verb : "starting on", dated_words(from));
    if (!from.time) return phased ? ", counting from the day the job starts" : "";
    return fmt::format(", {} {} on the day the job starts", verb, time_with_offset(from).substr(phased ? 3 : 0));
  }

  [[nodiscard]] std::string bounds() const {
    std::string text = beginning();
    if (rule_.until && rule_.until->date) {
      text += (rule_.until->time ? ", until " : ", until the end of ") + dated_words(*rule_.until);
    } else if (rule_.until) {
      text += rule_.until->time ? ", until the clock next shows " + time_with_offset(*rule_.until).substr(3)
                                : ", until the job starts";
    }
    if (rule_.lasting) {
      text += ", for " + length_words(*rule_.lasting);
      if (!rule_.from && !shape_.anchor_time) text += " from the midnight before the job starts";
    }
    if (rule_.times)
      text += rule_.times->value == 1 ? ", once only" : ", " + counted(rule_.times->value, "time") + " in all";
    return text;
  }

  const ast::Rule& rule_;
  Shape shape_;
  const Zone& zone_;
  Block main_;    ///< The first allowed block, said with the head.
  Phrases only_;  ///< Conditions that are said after it.
};

}  // namespace
}  // namespace explaining

std::string describe(const Schedule& schedule) {
  std::string text;
  for (std::size_t i = 0; i < schedule.syntax().rules.size(); ++i) {
    text += (i == 0 ? "" : "; also ") + explaining::Sentence{schedule, i}.words();
  }
  return explaining::capitalised(std::move(text));
}

}  // namespace sched
