// The English sentence for a schedule.
#include <fmt/format.h>

#include <algorithm>

#include "probe.hpp"
#include "rule_words.hpp"
#include "sched/explain/explain.hpp"
#include "set_words.hpp"
#include "tick_words.hpp"

namespace sched {
namespace explaining {
namespace {

using ast::CalendarUnit;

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

/// The values may be secret.
std::string preset_words(const ast::Params& preset) {
  Phrases params;
  for (const ast::Param& param : preset) params.push_back(param.name);
  return listed(params) + " set";
}

/// Times and then days, with no `on the hour on`.
std::string followed(const std::string& times, const std::string& days) {
  return spaced(times == "every hour on the hour" && !days.empty() ? "every hour, on the hour," : times, days);
}

/// `set`, with each date that counts from the job's start as the day that it is.
ResolvedSet with_real_dates(ResolvedSet set, const Timeline& own) {
  const auto pin = [&own](ast::Date& date) {
    const Zone& zone = own.rule(0).zone;
    const auto at = is_relative(date) ? resolve({.date = date}, zone, own.start()) : std::nullopt;
    if (at) date = *moment_on(day_of(zone.wall_time(*at))).date;
  };
  for (Term& term : set.terms) {
    if (auto* single = std::get_if<ast::SingleDate>(&term.value)) pin(single->date);
    if (auto* group = std::get_if<ResolvedSet>(&term.value)) *group = with_real_dates(*group, own);
    if (auto* shifted = std::get_if<ShiftedSet>(&term.value))
      shifted->base = std::make_shared<const ResolvedSet>(with_real_dates(*shifted->base, own));
    if (auto* range = std::get_if<ast::DateRange>(&term.value)) {
      pin(range->first);
      pin(range->last);
    }
  }
  return set;
}

std::string cron_head(const ResolvedRule& rule) {
  const ast::Cron& cron = *rule.cron();
  const Block block = gather(cron_days(cron));
  const std::string times =
      rule.milliseconds() != nullptr ? fraction_words(cron, *rule.milliseconds()) : cron_time_words(cron);
  const bool fixed = times.starts_with("at ") && times.find("every") == std::string::npos;
  std::string days;
  if (cron.either_day() && block.has_month_days() && block.has_weekdays()) {
    const Block weekdays{.weekdays = block.weekdays, .ranked = block.ranked};
    const Block month_days{.days = block.days, .nearest = block.nearest};
    days = fmt::format("{} and also {}", days_words(month_days, {}), days_words(weekdays, {}));
    if (block.months != 0) days += ", " + days_words({.months = block.months}, {});
  } else {
    days = fixed ? fixed_days(block) : days_words(block, {});
    if (fixed && cron.years.empty() && falls_yearly(block)) days += " every year";
  }
  const std::string years = years_words(cron.years);
  return followed(times, days) + (years.empty() ? "" : ", " + years);
}

/// The words of one rule: its times, its days, and then its exceptions and limits.
class Sentence {
 public:
  /// With `own`, the timeline of this rule alone, it names real dates.
  explicit Sentence(const ResolvedRule& rule, const Timeline* own = nullptr) : rule_{rule}, own_{own} {
    if (!allowed_.empty()) main_ = allowed_.front();
  }

  std::string words() {
    std::string text = coming_day_words(rule_, own_);
    if (text.empty()) {
      text = head();
      text += conditions();
      text += exceptions() + beginning() + end_words(rule_, own_);
    }
    if (rule_.own_zone) text += rule_.zone.name() == "UTC" ? " (UTC)" : fmt::format(" ({} time)", rule_.zone.name());
    if (!rule_.preset.empty()) text += ", with " + preset_words(rule_.preset);
    return text;
  }

  std::string named_days() {
    const std::string days = own_or_implied_days();
    return days + conditions();
  }

 private:
  std::string conditions() {
    std::string text;
    for (std::size_t i = 1; i < allowed_.size(); ++i) only_.push_back(allowed_words(allowed_[i], {}));
    std::erase(only_, "");
    for (std::size_t i = 0; i < only_.size(); ++i) text += (i == 0 ? ", but only " : ", and then only ") + only_[i];
    return text;
  }

  std::string head() {
    switch (rule_.cadence()) {
      case Cadence::manual:
        return "only when it is triggered";
      case Cadence::startup:
        if (rule_.delay() != Duration{}) return duration_words(rule_.delay()) + " after the scheduler starts";
        return "each time the scheduler starts";
      case Cadence::after_run:
        only_.push_back(allowed_words(main_, {.times = Voice::Times::filter}));
        return fmt::format("{} after the {} of each run", duration_words(rule_.delay()),
                           std::get<ast::AfterEachRun>(rule_.head).from_start ? "start" : "end");
      case Cadence::once:
        return one_off_words(rule_, own_);
      case Cadence::cron:
        return cron_head(rule_);
      case Cadence::series:
        return series_words(rule_);
      case Cadence::calendar:
        return calendar_head();
      default:
        return ticking_head();
    }
  }

  /// Moves each window's opening to the rule's one offset, after which the windows say it all.
  bool open_at_offset() {
    const std::vector<Duration> offsets = offset_times();
    if (offsets.size() != 1 || !main_.times.empty() || !main_.groups.empty() || layers_times(allowed_)) return false;
    std::vector<ast::Window> windows = main_.windows;
    for (ast::Window& window : windows) {
      Duration first = window.opens - window.opens % offsets_->cycle() + offsets.front();
      while (first < window.opens) first += rule_.period();
      if (first >= one_day || (window.opens <= window.closes && first > window.closes)) return false;
      window.opens = first;
    }
    main_.windows = std::move(windows);
    return !main_.windows.empty();
  }

  std::string ticking_head() {
    if (rule_.cadence() == Cadence::windows && open_at_offset()) offsets_.reset();
    const Voice voice{
        .times = rule_.cadence() == Cadence::windows && !counts_unsaid() ? Voice::Times::counted : Voice::Times::filter,
        .period = rule_.period()};
    std::string text = every_words(rule_.period());
    const std::vector<Duration> offsets = offset_times();
    if (rule_.cadence() == Cadence::wall_clock && offsets.size() <= 1) {
      Duration phase = rule_.anchor_time().value_or(Duration{});
      if (!offsets.empty()) phase = phase - phase % offsets_->cycle() + offsets.front();
      text = tick_words(rule_.period(), phase);
    } else if (!offsets.empty()) {
      text += " " + offset_words();
    }
    const bool filtered = voice.times == Voice::Times::filter && any_block({&main_, 1}, &Block::has_times);
    const bool ranged = text.find(" from ") != std::string::npos || text.ends_with(')');
    if (filtered && rule_.cadence() != Cadence::windows && (ranged || !main_.times.empty())) {
      only_.push_back(allowed_words(main_, voice));
      return text;
    }
    return followed(text, allowed_words(main_, voice));
  }

  /// Whether the windows' own words cannot give their first and last runs.
  [[nodiscard]] bool counts_unsaid() const { return offsets_ || layers_times(allowed_); }

  [[nodiscard]] std::vector<Duration> offset_times() const {
    std::vector<Duration> times;
    if (!offsets_) return times;
    for (const int value : offsets_->values) times.push_back(value * offsets_->cycle() / 60);
    std::ranges::sort(times);
    return times;
  }

  [[nodiscard]] std::string offset_words() const {
    Phrases numbers;
    for (const Duration time : offset_times()) add_once(numbers, std::to_string(time * 60 / offsets_->cycle()));
    return fmt::format("at {} {} {}", listed(numbers),
                       plural(numbers == Phrases{"1"} ? 1 : 2, offsets_->cycle() == one_hour ? "minute" : "second"),
                       rule_.period() < offsets_->cycle() ? "into each period" : "past");
  }

  std::string calendar_head() {
    const int count = rule_.step().count;
    const bool timed_groups = any_block(main_.groups, &Block::has_times);
    if (rule_.at.empty() && timed_groups && rule_.allows().has(trait::days) && !layers_times(allowed_)) {
      const std::string groups =
          days_words(main_, {.times = Voice::Times::openings, .each_month = "every month", .untimed = usual_time()});
      return count == 1 && !rule_.counts_business_days() ? groups : step_words(rule_) + " " + groups;
    }
    const std::string times = calendar_times();
    main_.times.clear();
    main_.windows.clear();
    // Beside groups, the implied day would read as one more alternative.
    if (!main_.groups.empty() && !rule_.allows().has(trait::days))
      only_.push_back(days_words(std::exchange(main_, {}), {}));
    const std::string days = own_or_implied_days();
    return times.ends_with("starts") && !days.starts_with(',') ? days + ", " + times : spaced(times, days);
  }

  std::string own_or_implied_days() {
    const std::string implied = imply_days();
    return implied.empty() ? calendar_days() : implied;
  }

  std::string calendar_times() {
    if (!rule_.at.empty()) {
      std::vector<Duration> times;
      times.reserve(rule_.at.size());
      for (const auto& at : rule_.at) times.push_back(at.value);
      only_.push_back(time_words(main_, {}));
      return at_words(std::move(times));
    }
    if (main_.has_times() && !layers_times(allowed_)) return time_words(main_, {.times = Voice::Times::openings});
    only_.push_back(time_words(main_, {}));
    return any_block(allowed_, &Block::has_times) ? "as the allowed times begin" : usual_time();
  }

  [[nodiscard]] std::string usual_time() const {
    return rule_.starts_now() ? "at the time of day the job starts"
                              : at_words({rule_.anchor_time().value_or(Duration{})});
  }

  /// The date of `from`, where the words alone fix it.
  [[nodiscard]] const ast::CalendarDate* from_date() const {
    return rule_.from && rule_.from->date ? std::get_if<ast::CalendarDate>(&*rule_.from->date) : nullptr;
  }

  /// Adds to the main block the days that a rule with none takes. Returns their words if no block can hold them.
  std::string imply_days() {
    const auto [count, unit] = rule_.step();
    if (rule_.implied_day() == ImpliedDay::none) return {};
    const ast::CalendarDate* date = from_date();
    const std::string every = every_words(count, name_of(unit));
    if (unit == CalendarUnit::week) {
      if (rule_.has_dated_from() && (date == nullptr || !date->year)) {
        only_.insert(only_.begin(), days_words(main_, {}));
        return every + " on the weekday it starts";
      }
      const std::chrono::weekday day =
          rule_.has_dated_from() ? std::chrono::sys_days{*date->year / date->month / date->day} : std::chrono::Sunday;
      main_.weekdays = 1U << day.c_encoding();
      return {};
    }
    const bool takes_month = rule_.implies_month();
    if (rule_.has_dated_from() && date == nullptr) {
      only_.insert(only_.begin(), days_words(main_, {}));
      return every + (takes_month ? " on the date it starts" : " on the day of the month it starts");
    }
    if (takes_month) main_.months = 1U << unsigned{rule_.has_dated_from() ? date->month : std::chrono::January};
    if (rule_.implied_day() == ImpliedDay::first_free) {
      if (unit == CalendarUnit::year && main_.months != 0) {
        return fmt::format("on the first possible day of {} {}", month_list(main_.months), every);
      }
      if (unit == CalendarUnit::year) return "on the first possible day of the month, " + every;
      only_.insert(only_.begin(), days_words(main_, {}));
      return "on the first possible day of " + (count == 1 ? every : nth_unit());
    }
    const int day = rule_.has_dated_from() ? static_cast<int>(unsigned{date->day}) : 1;
    main_.days.push_back({day, day});
    return {};
  }

  std::string calendar_days() {
    const auto [count, unit] = rule_.step();
    std::string every = step_words(rule_);
    if (count == 1 && !rule_.counts_business_days())
      return fixed_days(main_) + (falls_yearly(main_) ? " every year" : "");
    if (unit == CalendarUnit::year) return fixed_days(main_) + (falls_yearly(main_) ? " " : ", ") + every;
    if (unit == CalendarUnit::day) {
      only_.insert(only_.begin(), days_words(main_, {}));
      return every;
    }
    if (unit == CalendarUnit::week) {
      if (main_.has_month_days() || main_.has_dates()) return days_words(main_, {}) + ", in " + nth_unit();
      return spaced(every, days_words(main_, {.singular = true}));
    }
    if (main_.has_dates() || !main_.groups.empty()) {
      std::string days = days_words(main_, {.each_month = main_.shifted.empty() ? "the month" : nth_unit()});
      return days.ends_with(nth_unit()) ? days : days + ", in " + nth_unit();
    }
    only_.insert(only_.begin(), days_words({.months = std::exchange(main_.months, 0)}, {}));
    if (main_.weekdays != 0 && !main_.has_month_days()) return days_words(main_, {}) + " in " + nth_unit();
    return days_words(main_, {.each_month = nth_unit()});
  }

  /// `every third month`
  [[nodiscard]] std::string nth_unit() const {
    const auto [count, unit] = rule_.step();
    return fmt::format("every {} {}", count == 2 ? "other" : rank_words(count), name_of(unit));
  }

  [[nodiscard]] std::string exceptions() const {
    Block forbidden = gather(rule_.forbidden);
    std::string text;
    // Forbidden dates change which day is a business day, and so drop no run of a rule that has no other days.
    const bool business =
        !main_.business.empty() && std::ranges::all_of(main_.business, &ast::BusinessDay::skips_holidays);
    const auto in_business_days = [](const ShiftedSet& one) {
      return one.offset.unit == ast::DayOffset::Unit::business_day;
    };
    const bool counts =
        rule_.counts_business_days() ||
        (business && main_.days.empty() && main_.nearest.empty() && !main_.has_dates() && main_.groups.empty()) ||
        (!main_.shifted.empty() && std::ranges::all_of(main_.shifted, in_business_days) &&
         date_list(main_).size() == main_.shifted.size() && !main_.has_month_days() && !main_.has_weekdays() &&
         main_.groups.empty());
    const auto lists_dates = [](const Block& group) {
      return group.difference && !group.difference->kept->all.has(trait::month_days | trait::weekdays | trait::months |
                                                                  trait::iso_weeks | trait::times | trait::groups);
    };
    if (counts && (forbidden.has_dates() || std::ranges::any_of(forbidden.groups, lists_dates))) {
      text = ", not counting " + listed(date_list(forbidden), "or");
      std::erase_if(forbidden.groups, lists_dates);
      forbidden.shifted.clear();
      forbidden.dates.clear();
      forbidden.date_ranges.clear();
      forbidden.date_sets.clear();
    }
    const std::string words = forbidden_words(forbidden);
    if (rule_.moves_to_business_day()) {
      return text + fmt::format("; if that is no business day{}, it moves to the {}",
                                words.empty() ? "" : " or falls " + words, move_words(*rule_.otherwise));
    }
    if (words.empty()) return text;
    if (rule_.implied_day() == ImpliedDay::first_free) return ", never " + words;
    text += ", except " + words;
    if (!rule_.otherwise) return text;
    return text + ", when it moves to the " + move_words(*rule_.otherwise, "excluded");
  }

  [[nodiscard]] std::string beginning() const {
    const bool says_openings = rule_.cadence() == Cadence::windows && counts_unsaid() &&
                               rule_.period() != (offsets_ ? offsets_->cycle() : Duration{});
    return (says_openings ? ", counting from each window's opening" : "") + beginning_words(rule_, own_);
  }

  const ResolvedRule& rule_;
  const Timeline* own_;
  std::vector<Block> allowed_ = allowed_blocks(rule_.allowed);
  ast::Box<ast::Offsets> offsets_ = rule_.offsets;  ///< Until they are said some other way.
  Block main_;                                      ///< The first allowed block, said with the head.
  Phrases only_;                                    ///< Conditions that are said after it.
};

/// With a `start`, it names real dates.
std::string sentence_of(const Schedule& schedule, std::optional<Instant> start) {
  std::string text;
  for (ResolvedRule& rule : schedule.rules()) {
    const auto own = start ? std::optional{timeline_of({rule}, *start)} : std::nullopt;
    for (auto* sets : {&rule.allowed, &rule.forbidden}) {
      for (ResolvedSet& set : *sets) {
        if (own) set = with_real_dates(std::move(set), *own);
      }
    }
    text += (text.empty() ? "" : "; also ") + Sentence{rule, own ? &*own : nullptr}.words();
  }
  return capitalised(std::move(text));
}

}  // namespace

std::string named_days(const ResolvedRule& rule) { return Sentence{rule}.named_days(); }

}  // namespace explaining

std::string describe(const Timeline& timeline) {
  return explaining::sentence_of(*timeline.schedule(), timeline.start());
}
std::string describe(const Schedule& schedule) { return explaining::sentence_of(schedule, std::nullopt); }

}  // namespace sched
