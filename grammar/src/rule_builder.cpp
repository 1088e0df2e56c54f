#include "rule_builder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "actions.hpp"
#include "rule_parts.hpp"
#include "sched/ast/limits.hpp"
#include "sched/ast/names.hpp"

namespace sched::grammar {
namespace {

using Step = ast::CalendarStep;

class RuleBuilder {
 public:
  RuleBuilder(const Match& match, ast::Rule& rule)
      : match_(match),
        reader_(match.reader),
        rule_(rule),
        parts_(sort_pieces(match, rule)),
        factors_(parts_.allowed.factors) {}

  void build() {
    const Role head = parts_.head ? parts_.head->role : Role::every;
    if (head == Role::cron) {
      build_cron();
    } else if (head == Role::startup) {
      rule_.head = ast::AtStartup{};
      refuse_clauses("'at startup'", 0);
    } else if (head == Role::delay) {
      build_delay();
    } else if (head == Role::period || recurs()) {
      build_every();
    } else {
      build_moment();
    }
  }

 private:
  [[nodiscard]] const Factor* find(auto test) const {
    const auto found = std::ranges::find_if(factors_, test);
    return found == factors_.end() ? nullptr : &*found;
  }
  [[nodiscard]] const Factor* find_kind(Factor::Kind kind) const {
    return find([&](const Factor& factor) { return factor.kind == kind; });
  }
  [[nodiscard]] const Factor* find_trait(Piece::Trait trait) const {
    return find([&](const Factor& factor) { return factor.has(trait); });
  }
  [[nodiscard]] std::string_view text(Span span) const { return reader_.lexer.text_of(span).substr(0, 60); }

  [[noreturn]] void refuse_clause(Span span, std::string_view head, std::string hint) const {
    refuse(span, fmt::format("{} does not go with {}", reader_.quoted(span), head), std::move(hint));
  }

  /// Refuses all that only `every` takes, but for the first `kept` factors.
  void refuse_every_clauses(std::string_view head, std::size_t kept, const std::string& hint) const {
    if (factors_.size() > kept) refuse_clause(factors_[kept].span, head, hint);
    if (rule_.offsets) refuse_clause(rule_.offsets->span, head, hint);
    if (rule_.otherwise) refuse_clause(rule_.otherwise->span, head, hint);
    if (parts_.every) refuse_clause(*parts_.every, head, hint);
    if (parts_.frequency) refuse_clause(parts_.frequency->span, head, hint);
    if (parts_.utc_offset) refuse_clause(parts_.utc_offset->span, head, hint);
  }

  void refuse_clauses(std::string_view head, std::size_t kept) const {
    const std::string hint = "it runs once; a rule that repeats begins with 'every'";
    refuse_every_clauses(head, kept, hint);
    if (!rule_.forbidden.empty()) refuse_clause(rule_.forbidden[0].span, head, hint);
    if (rule_.from) refuse_clause(rule_.from->span, head, hint);
    if (rule_.until) refuse_clause(rule_.until->span, head, hint);
    if (rule_.lasting) refuse_clause(rule_.lasting->span, head, hint);
    if (rule_.times && rule_.times->value != 1) refuse_clause(rule_.times->span, head, hint);
    rule_.times.reset();
  }

  [[nodiscard]] std::optional<Duration> lone_time() const {
    if (factors_.size() != 1 || factors_[0].kind != Factor::Kind::clock || factors_[0].items.size() != 1) return {};
    return std::get<ast::Time>(factors_[0].items[0].value).of_day;
  }

  void build_cron() {
    rule_.head = reader_.lexer.crons[static_cast<std::size_t>(parts_.head->number())];
    if (const auto time = lone_time();
        time && rule_.from && rule_.from->date && !rule_.from->time && !parts_.at_after_not) {
      rule_.from->time = time;
      factors_.clear();
    }
    if (parts_.once) rule_.times = {1, parts_.once->span};
    if (rule_.until) check_until();
    if (factors_.empty() && !rule_.offsets && !rule_.otherwise && !parts_.frequency && !parts_.utc_offset) return;
    refuse_every_clauses("a cron expression", 0,
                         "cron has five, six or seven fields, and takes not, from, until, times, zone and with");
  }

  void build_delay() {
    const auto& length = std::get<ast::Length>(parts_.head->value);
    rule_.head = ast::In{length};
    const auto time = lone_time();
    const bool on_a_day =
        time && length.months.count() == 0 && length.elapsed == Duration{} && length.days.count() <= most_days_ahead;
    if (on_a_day)
      rule_.head = ast::At{{ast::RelativeDate{static_cast<int>(length.days.count())}, time, {}, match_.span()}};
    refuse_clauses(reader_.quoted(parts_.head->span), on_a_day ? 1 : 0);
  }

  /// Whether a rule with no period repeats.
  [[nodiscard]] bool recurs() const {
    if (parts_.every || parts_.recurs || rule_.offsets || find_trait(Piece::plural)) return true;
    const bool names_days = find([](const Factor& factor) { return factor.kind >= Factor::Kind::month; }) != nullptr;
    if (!names_days) return match_.tokens[0].has(Token::in_quotes) && find_kind(Factor::Kind::clock);
    if (const Factor* dates = find_kind(Factor::Kind::date)) return dates_recur(*dates);
    const Factor* weekdays = find_kind(Factor::Kind::weekday);
    const Factor* days = find_kind(Factor::Kind::month_day);
    const Factor* once = weekdays && weekdays->has(Piece::singular)                      ? weekdays
                         : days && days->has(Piece::singular) && days->items.size() == 1 ? days
                                                                                         : nullptr;
    const bool bounded =
        rule_.from || rule_.until || rule_.lasting || rule_.times || parts_.once || !rule_.forbidden.empty();
    if (once && !bounded && !(once == weekdays && find_kind(Factor::Kind::month))) {
      refuse(once->span, fmt::format("{} is ambiguous: it may be meant once, or each time", reader_.quoted(once->span)),
             once == weekdays ? fmt::format("write 'every {0}' or 'next {0}'", text(once->span))
                              : fmt::format("write 'every month on {}', or give the whole date", text(once->span)));
    }
    return true;
  }

  [[nodiscard]] bool dates_recur(const Factor& dates) const {
    const Factor* weekday = find_kind(Factor::Kind::weekday);
    if (weekday && weekday->has(Piece::singular) && holds<ast::SingleDate>(dates.items)) {
      refuse(weekday->span, fmt::format("{} may not be the weekday of that date", reader_.quoted(weekday->span)),
             "leave it out, or add the year");
    }
    const auto* single = std::get_if<ast::SingleDate>(&dates.items[0].value);
    const bool one = single && dates.items.size() == 1 && single->weekend == ast::WeekendRule::none;
    const auto comes_back = [](const ast::Item& item) {
      const auto* date = std::get_if<ast::SingleDate>(&item.value);
      const auto* fixed = date ? std::get_if<ast::CalendarDate>(&date->date) : nullptr;
      return fixed && !fixed->year;
    };
    const Factor* clocks = find_kind(Factor::Kind::clock);
    const bool moment = one && factors_.size() == (clocks ? 2U : 1U) && (!clocks || clocks->items.size() == 1);
    if ((dates.has(Piece::yearly) && !dates.link.at) ||
        (!moment && std::ranges::any_of(dates.items, comes_back) && !find_trait(Piece::whole_months))) {
      refuse(dates.span,
             fmt::format("{} is ambiguous: it may be meant once, or every year", reader_.quoted(dates.span)),
             fmt::format("write 'every year on {}', or add the year", text(dates.span)));
    }
    return !moment;
  }

  void build_moment() {
    const Factor* date = find_kind(Factor::Kind::date);
    const Factor* clock = find_kind(Factor::Kind::clock);
    if (!date && (!clock || factors_.size() > 1)) {
      refuse(match_.span(), fmt::format("{} does not say how often to run", match_.text()),
             "begin with a period, as in 'every hour'");
    }
    ast::Moment moment{.span = {factors_.front().span.begin, factors_.back().span.end}};
    if (date) moment.date = std::get<ast::SingleDate>(date->items[0].value).date;
    if (clock && clock->items.size() > 1) {
      refuse(clock->span,
             fmt::format("{} is ambiguous: it may be meant once, or every day", reader_.quoted(clock->span)),
             fmt::format("write 'every day at {0}' or 'tomorrow at {0}'", text(clock->span)));
    }
    if (clock) moment.time = std::get<ast::Time>(clock->items[0].value).of_day;
    if (parts_.utc_offset) moment.offset = std::chrono::minutes{std::exchange(parts_.utc_offset, nullptr)->number()};
    check_night();
    rule_.head = ast::At{moment};
    refuse_clauses("a single moment", factors_.size());
  }

  /// `monday night at 2` is on Tuesday to some.
  void check_night() const {
    const Factor* clocks = find_kind(Factor::Kind::clock);
    if (!parts_.daypart || static_cast<Daypart>(parts_.daypart->number()) != Daypart::night || !clocks ||
        !find(&Factor::is_day))
      return;
    for (const ast::Item& item : clocks->items) {
      if (std::get<ast::Time>(item.value).of_day >= std::chrono::hours{12}) continue;
      refuse(item.span,
             fmt::format("{} at night is ambiguous: it may be on that day or the next", reader_.quoted(item.span)),
             "name the day on which it falls, and leave out 'night'");
    }
  }

  void check_until() const {
    if (!rule_.until->date && !rule_.until->time) refuse(rule_.until->span, "a rule that ends now never runs");
  }

  [[nodiscard]] ast::Every implied_period() const {
    const Span span = parts_.every.value_or(match_.span());
    const bool timed = find_kind(Factor::Kind::clock) != nullptr;
    const bool open_hours = find([](const Factor& factor) {
                              return factor.kind == Factor::Kind::name &&
                                     same_name(std::get<ast::SetName>(factor.items[0].value).name, "business-hours");
                            }) != nullptr;
    if (rule_.offsets && rule_.offsets->unit == ast::Offsets::Unit::second) return {std::chrono::minutes{1}, span};
    if (rule_.offsets || (open_hours && !timed)) return {std::chrono::hours{1}, span};
    const auto names = [&]<class... Sorts>() {
      return find([](const Factor& factor) { return holds<Sorts...>(factor.items); }) != nullptr;
    };
    const bool only_months =
        names.operator()<ast::Months>() &&
        !names.operator()<ast::MonthDays, ast::NearestWeekday, ast::BusinessDay, ast::Weekdays, ast::RankedWeekday,
                          ast::SingleDate, ast::DateRange, ast::Set, ast::SetName>();
    if (only_months && !parts_.every) {
      refuse(match_.span(), fmt::format("{} does not say how often to run", match_.text()),
             "begin with a period, as in 'every day'");
    }
    const Step step{1, only_months ? ast::CalendarUnit::month : ast::CalendarUnit::day};
    return {.period = step, .span = span, .implied = parts_.every.has_value()};
  }

  void build_every() {
    const ast::Every every = parts_.head ? std::get<ast::Every>(parts_.head->value) : implied_period();
    const Step* step = std::get_if<Step>(&every.period);
    rule_.head = every;
    check_periods(step);
    check_wording(step);
    check_night();
    check_frequency(every);
    if (step) count_days_in(step->unit);
    take_bare_dates();
    for (const Factor& factor : factors_) {
      for (const ast::Item& item : factor.items) check_month_days(reader_, item);
    }
    const bool times_differ =
        parts_.allowed.adds_up() && std::ranges::count(factors_, Factor::Kind::clock, &Factor::kind) > 1;
    if (!step && times_differ)
      refuse_clause(find_kind(Factor::Kind::clock)->span, "a period of hours or less", "join two rules with 'also'");
    if (!step) keep_bare_times_as_a_set();
    parts_.allowed.allow(rule_);
    if (const Piece* quarterly = find_quarterly()) add_quarter_months(quarterly->span);
    if (step) finish_calendar(every, *step);
    if (!step) finish_elapsed(std::get<Duration>(every.period));
    if (rule_.until) check_until();
    for (const ast::Set& set : rule_.allowed) check_block(set);
    if (parts_.utc_offset)
      refuse_clause(parts_.utc_offset->span, "a rule that repeats", "name a zone, as in 'zone Europe/Paris'");
  }

  [[nodiscard]] const Piece* find_quarterly() const {
    for (const Piece* period : {parts_.head, parts_.longer}) {
      if (period && period->has(Piece::quarterly)) return period;
    }
    return nullptr;
  }

  void add_quarter_months(Span span) {
    ast::Set& months = rule_.allowed.emplace_back(ast::Set{{}, span});
    for (unsigned month = 1; month <= 12; month += 3)
      months.items.push_back({ast::Months{std::chrono::month{month}, std::chrono::month{month}}, span});
  }

  /// A second period may only repeat what the rule says anyway: `every hour every day`.
  void check_periods(const Step* step) const {
    if (parts_.longer) {
      const auto* longer = std::get_if<Step>(&std::get<ast::Every>(parts_.longer->value).period);
      const bool idle = longer && longer->count == 1 && (!step || step->unit == ast::CalendarUnit::day) &&
                        ((!step && longer->unit == ast::CalendarUnit::day) || parts_.longer->has(Piece::scoping) ||
                         find(&Factor::is_day));
      if (!idle)
        refuse_clause(parts_.longer->span, reader_.quoted(parts_.head->span),
                      "a rule has one period; join two rules with 'also'");
    }
    if (parts_.joined_every && parts_.head && (!step || *step != Step{}) &&
        (!step || step->count != 1 || !parts_.head->has(Piece::scoping))) {
      refuse(*parts_.joined_every, "this 'every' begins a second rule", "write 'also' in place of 'and'");
    }
  }

  void check_wording(const Step* step) const {
    const bool monthly = step && step->unit >= ast::CalendarUnit::month;
    for (const Factor& factor : factors_) {
      const auto* ranked = std::get_if<ast::RankedWeekday>(&factor.items[0].value);
      const bool may_be_period =
          factor.has(Piece::lone_rank) && factor.link.every && (!ranked || factor.items.size() == 1);
      if (may_be_period && !monthly && !parts_.recurs) {
        refuse(factor.span,
               fmt::format("'every {}' is ambiguous: it may count weeks, or weekdays of the month", text(factor.span)),
               fmt::format("write 'every {} of the month' or 'every {} weeks on …'", text(factor.span),
                           ranked ? ranked->rank : std::get<ast::MonthDays>(factor.items[0].value).first));
      }
      if (step && factor.kind == Factor::Kind::window && factor.has(Piece::bare_hours)) {
        refuse(factor.span, fmt::format("{} is ambiguous: it may be hours or days", reader_.quoted(factor.span)),
               "write hours as '09:00 - 17:00' and days as '#9 - #17'");
      }
      if (step && factor.has(Piece::open_ended) && !find_kind(Factor::Kind::clock)) {
        refuse(factor.span, fmt::format("{} names no time to run at", reader_.quoted(factor.span)),
               "write 'at', or give a period of hours or less");
      }
      const auto from_end = [](const ast::Item& item) {
        return std::visit(
            []<class Sort>(const Sort& day) {
              if constexpr (requires { day.rank; }) return day.rank < 0;
              if constexpr (std::is_same_v<Sort, ast::MonthDays>) return day.first < 0;
              return false;
            },
            item.value);
      };
      if (find_quarterly() && factor.kind != Factor::Kind::block && std::ranges::any_of(factor.items, from_end)) {
        refuse(factor.span,
               fmt::format("{} is ambiguous: it may be in the quarter's first month or in its last",
                           reader_.quoted(factor.span)),
               fmt::format("write '{0} of every quarter' or 'every month in [jan apr jul oct] on {0}'",
                           text(factor.span)));
      }
    }
    if (parts_.once && (parts_.head || !parts_.every || parts_.once->span.begin > parts_.every->begin)) {
      if (find_trait(Piece::plural) && !parts_.head && !parts_.every) return;  // `once on mondays`
      rule_.times = {1, parts_.once->span};
    }
  }

  /// `twice a day` says nothing unless both times are named.
  void check_frequency(const ast::Every& every) const {
    if (!parts_.frequency || parts_.frequency->number() == 1) return;
    const Step* step = std::get_if<Step>(&every.period);
    const Factor* named = step && step->unit == ast::CalendarUnit::day
                              ? find_kind(Factor::Kind::clock)
                              : find([](const Factor& factor) { return !factor.is_time(); });
    const std::size_t count = !step   ? (rule_.offsets ? rule_.offsets->values.size() : 0)
                              : named ? named->items.size()
                                      : 0;
    if (std::cmp_equal(count, parts_.frequency->number())) return;
    const Span span{parts_.frequency->span.begin, std::max(every.span.end, parts_.frequency->span.end)};
    refuse(span, fmt::format("{} is ambiguous: it does not say when", reader_.quoted(span)),
           "give the period, as in 'every 12 hours', or each run, as in 'every day at 9:00 and 17:00'");
  }

  /// `the 31st day` counts days of the rule's own unit, and `in 2028` names none.
  void count_days_in(ast::CalendarUnit unit) {
    const bool names_months = find([](const Factor& factor) {
                                return factor.kind == Factor::Kind::month || factor.kind >= Factor::Kind::date;
                              }) != nullptr;
    const auto day_factors = std::ranges::count_if(factors_, &Factor::is_day);
    for (Factor& factor : factors_) {
      if (unit != ast::CalendarUnit::day && factor.has(Piece::whole_months) && day_factors == 1) {
        refuse(factor.span, fmt::format("{} allows each of its days", reader_.quoted(factor.span)),
               "name the day to run on, or write 'from' and 'until'");
      }
      if (!factor.has(Piece::counted_day) || !holds<ast::MonthDays>(factor.items)) continue;
      if (unit == ast::CalendarUnit::week) {
        refuse(factor.span,
               fmt::format("{} is ambiguous: people count the days of a week differently", reader_.quoted(factor.span)),
               "name the weekday, or write a day of the month as in '#1'");
      }
      if (unit != ast::CalendarUnit::year || names_months) continue;
      factor.kind = Factor::Kind::date;
      for (ast::Item& item : factor.items) {
        const auto* days = std::get_if<ast::MonthDays>(&item.value);
        if (!days) refuse(item.span, "a yearly rule that names a day must name its month");
        const ast::YearDay first{days->first};
        const ast::YearDay last{days->last};
        item.value = ast::DateRange{first, last};
        if (first == last) item.value = ast::SingleDate{first};
      }
    }
  }

  /// `1-Mar-2027 - 31-Mar-2027` on its own is `from` and `until`.
  void take_bare_dates() {
    if (rule_.from || rule_.until || rule_.lasting || parts_.allowed.adds_up() || !parts_.head) return;
    const auto bare = std::ranges::find_if(factors_, [](const Factor& factor) {
      const auto* range = std::get_if<ast::DateRange>(&factor.items[0].value);
      const auto* first = range ? std::get_if<ast::CalendarDate>(&range->first) : nullptr;
      return factor.kind == Factor::Kind::date && factor.items.size() == 1 && !factor.link.has_word() &&
             !factor.has(Piece::whole_months) && first && first->year;
    });
    if (bare == factors_.end()) return;
    const auto& range = std::get<ast::DateRange>(bare->items[0].value);
    rule_.from = {.date = range.first, .span = bare->span};
    rule_.until = {.date = range.last, .span = bare->span};
    factors_.erase(bare);
  }

  /// Only `at TIME` moves the anchor of a short period; a time alone filters.
  void keep_bare_times_as_a_set() {
    for (Factor& factor : factors_) {
      if (factor.kind == Factor::Kind::clock && !factor.link.at) factor.kind = Factor::Kind::window;
    }
  }

  void finish_calendar(const ast::Every& every, Step step) const {
    if (rule_.offsets)
      refuse_clause(rule_.offsets->span, "a period of days or more", "give the whole time, as in 'at 09:15'");
    if (rule_.otherwise && rule_.forbidden.empty()) {
      refuse(rule_.otherwise->span, "'else' moves a forbidden day, but this rule forbids none",
             "add a 'not', as in 'not [sat sun]'; a month's last day is #-1");
    }
    if (step.unit != ast::CalendarUnit::year) return;
    const auto any_set = [&](auto test) { return std::ranges::any_of(rule_.allowed, test, &ast::Set::items); };
    if (any_set(holds<ast::MonthDays, ast::NearestWeekday, ast::BusinessDay, ast::Weekdays, ast::RankedWeekday>) &&
        !any_set(holds<ast::Months, ast::SingleDate, ast::DateRange, ast::Set, ast::SetName>)) {
      refuse(every.span, "a yearly rule that names a day must name its month",
             "add one, as in 'in december', or write 'every month'");
    }
  }

  void finish_elapsed(Duration period) {
    if (rule_.otherwise) refuse_clause(rule_.otherwise->span, "a period of hours or less", "'else' moves whole days");
    if (parts_.at_after_not) refuse_reach_of_not(reader_, *parts_.at_after_not);
    if (rule_.at.size() > 1) {
      refuse_clause(rule_.at[1].span, "a period of hours or less",
                    "there 'at' says when to begin; for fixed times write 'every day at …'");
    }
    if (!rule_.at.empty()) begin_at(rule_.at[0].value, rule_.at[0].span);
    rule_.at.clear();
    if (!rule_.offsets) return;
    const bool minutes = rule_.offsets->unit == ast::Offsets::Unit::minute;
    const Duration unit = minutes ? std::chrono::minutes{1} : std::chrono::seconds{1};
    if (period % (60 * unit) == Duration{}) return;
    if (60 * unit % period != Duration{} || rule_.offsets->values.size() > 1) {
      refuse_clause(rule_.offsets->span, "this period",
                    minutes ? "write 'every hour at minute …'" : "write 'every minute at second …'");
    }
    begin_at(rule_.offsets->values[0] * unit, rule_.offsets->span);
    rule_.offsets.reset();
  }

  void begin_at(Duration time, Span span) {
    if (rule_.from && (rule_.from->time || !rule_.from->date)) {
      refuse(span, "this rule already has the time at which it begins",
             "with a period of hours or less, 'at' means 'from'");
    }
    if (!rule_.from) rule_.from.emplace().span = span;
    rule_.from->time = time;
  }

  void check_block(const ast::Set& set) const {
    if (holds<ast::DateRange>(set.items) && holds<ast::Weekdays, ast::RankedWeekday>(set.items)) {
      refuse(set.span, "a range of dates beside weekdays is ambiguous: they may add up or narrow each other",
             "for those weekdays within the range write 'on [mon - fri] on [RANGE]'; for both, '[[mon - fri] RANGE]'");
    }
  }

  const Match& match_;
  const Reader& reader_;
  ast::Rule& rule_;
  RuleParts parts_;
  std::vector<Factor>& factors_;
};

}  // namespace

void build_rule(const Match& match, ast::Rule& rule) {
  rule.span = match.span();
  if (rule.span.end - rule.span.begin > limits::rule_bytes) throw Refusal{rule_too_long(rule.span.begin)};
  RuleBuilder{match, rule}.build();
}

}  // namespace sched::grammar
