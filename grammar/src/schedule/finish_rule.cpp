// Which head a rule has when no period is written, and which clauses each head takes.
#include <array>

#include "sched/ast/word_hints.hpp"
#include "sched/text/names.hpp"
#include "schedule/finisher.hpp"
#include "schedule/items.hpp"

namespace sched::grammar {
namespace {

/// Whether people would ever put that time in that part of the day.
bool falls_in(Daypart part, Duration time) {
  constexpr std::array<std::pair<int, int>, 4> hours{{{0, 12}, {12, 19}, {13, 0}, {17, 7}}};
  const auto [first, last] = hours.at(static_cast<std::size_t>(part));
  const auto hour = std::chrono::floor<std::chrono::hours>(time).count();
  return first <= last ? hour >= first && hour <= last : hour >= first || hour <= last;
}

const ast::CalendarDate* yearless_date(const ast::Item& item) {
  const auto* single = std::get_if<ast::SingleDate>(&item.value);
  const auto* fixed = single ? std::get_if<ast::CalendarDate>(&single->date) : nullptr;
  return fixed && !fixed->year ? fixed : nullptr;
}

class RuleFinisher : Finisher {
 public:
  using Finisher::Finisher;

  void finish() {
    if (draft_.daypart) place_in_daypart();
    if (draft_.for_the_next && !rule_.from) rule_.from = ast::Moment{.span = *draft_.for_the_next};
    if (rule_.until && rule_.until->is_now()) refuse(rule_.until->span, "a rule that ends now never runs");
    if (const auto& count = draft_.loose_count; count && count->value > 1) {
      if (rule_.times) refuse_second(count->span, "a count");
      rule_.times = *count;
    }
    if (draft_.forever) refuse_any("'forever'", "leave out one of the two", rule_.until, rule_.lasting, rule_.times);
    if (rule_.foreign && rule_.foreign->home != ast::Notation::cron) return finish_foreign();
    if (std::holds_alternative<ast::Cron>(rule_.head)) {
      return keep_bounds_alone("a cron expression",
                               "cron has five, six or seven fields, and takes not, from, until, times, zone and with");
    }
    if (const auto* series = std::get_if<ast::Series>(&rule_.head)) return finish_series(*series);
    if (const auto* startup = std::get_if<ast::AtStartup>(&rule_.head))
      return refuse_clauses(startup->delay == Duration{} ? "'at startup'" : match_.quoted(*draft_.head), 0);
    const bool recurring = names_recurring_spans();
    if (std::holds_alternative<ast::AfterEachRun>(rule_.head)) {
      finish_rest();
      return check_daily_end(recurring);
    }
    if (take_manual()) return;
    if (std::holds_alternative<ast::In>(rule_.head)) return finish_delay();
    if (!limit_to_one_day() && !draft_.period && !recurs()) return finish_moment();
    finish_every(match_, draft_);
    check_daily_end(recurring);
  }

 private:
  /// `every day`, `on weekdays`, `except sunday`, `during business-hours`, `after 9am`
  [[nodiscard]] bool names_recurring_spans() const {
    return draft_.longer || draft_.every || draft_.forbids_days || draft_.allowed.names_recurring_days() ||
           draft_.find(Kind::name) || draft_.find(Wording::open_window);
  }

  /// `until 5pm` and `for 2 hours` end a rule for good, but beside recurring days or a time to begin they read as the
  /// end of each day's runs. Stores hold canonical spellings, so those pass, and only draw a warning: days in brackets,
  /// and `until 17:00 from 09:00`.
  void check_daily_end(bool recurring) const {
    const auto& from = rule_.from;
    const auto& until = rule_.until;
    const auto& length = rule_.lasting;
    const bool at_a_time = until && !until->date;
    const bool in_hours = length && length->is_under_a_day();
    if ((!at_a_time && !in_hours) || (from ? from->is_now() : draft_.for_the_next.has_value())) return;
    const bool two_times =
        at_a_time && from && !from->date &&
        !match_.lexer.text.substr(until->span.begin).starts_with(ast::print(*until) + " from " + ast::print(*from));
    if (!recurring && !two_times) return;
    const Duration opens = from && from->time ? *from->time : std::chrono::hours{at_a_time ? 0 : 9};
    const Duration closes = at_a_time ? *until->time : (opens + length->elapsed) % whole_day;
    match_.complain(at_a_time ? until->span : length->span,
                    "is ambiguous: it may end each day's runs, or the rule for good",
                    fmt::format("write a window, as in 'from {} to {}', or an end with a date, as in 'until {} {}'",
                                ast::print_clock(opens), ast::print_clock(closes == Duration{} ? whole_day : closes),
                                closes > opens ? "today" : "tomorrow", ast::print_clock(closes)));
  }

  /// `night` says which half of the day `at 11` is in.
  void place_in_daypart() {
    const auto [part, span] = *draft_.daypart;
    if (!draft_.find(Kind::clock) && !needs_no_time())
      match_.complain(span, "names no time of day", "add one, as in 'at 9', or its hours, as in 'from 1pm to 5pm'");
    if (const auto& clock = draft_.loose_after_not; clock && during(part, *clock) != clock->of_day)
      refuse_half_of_day(match_, *clock);
    for (Factor& factor : factors_) {
      for (ClockTime& clock : factor.clocks) {
        clock = {during(part, clock), clock.span};
        if (!falls_in(part, clock.of_day))
          refuse_clause(clock.span, match_.quoted(span), "correct the time, or leave out the part of the day");
        if (clock.of_day == Duration{} && factor.clocks.size() == 1 && end_tonight()) continue;
        // `monday night at 2` is on Tuesday to some.
        if ((part == Daypart::evening || part == Daypart::night) && clock.of_day < half_day && draft_.find_day()) {
          match_.complain(clock.span, "at night is ambiguous: it may be on that day or the next",
                          fmt::format("name the day on which it falls, and leave out {}", match_.quoted(span)));
        }
      }
    }
  }

  /// The midnight of `tonight` is the one that begins tomorrow.
  bool end_tonight() {
    const auto today =
        std::ranges::find(factors_, draft_.daypart->span.begin, [](const Factor& factor) { return factor.span.begin; });
    if (today == factors_.end() || today->kind != Kind::date) return false;
    today->items[0].value = ast::SingleDate{ast::RelativeDate{1}};
    return true;
  }

  /// `nightly` as the only period is midnight, and a window that opens in the part of the day says all that it does.
  [[nodiscard]] bool needs_no_time() const {
    for (const Factor& factor : factors_) {
      for (const ast::Item& item : factor.items) {
        const auto* window = std::get_if<ast::Window>(&item.value);
        if (window && factor.kind == Kind::window && !falls_in(draft_.daypart->value, window->opens)) return false;
      }
    }
    return draft_.find(Kind::window) ||
           (draft_.period && !draft_.longer && draft_.period->every.span.begin == draft_.daypart->span.begin);
  }

  /// `this friday` is the Friday of the coming week, and `friday, 18 june` that date of the coming year if it is one.
  bool limit_to_one_day() {
    const Factor* coming = draft_.find(Repetition::once);
    const Factor* weekday = draft_.find(Kind::weekday);
    const Factor* date = draft_.find(Kind::date);
    const bool dated = date && weekday && date == weekday + 1 && yearless_date(date->items[0]) && !date->has_lead() &&
                       date->joint != Factor::Joint::and_ && weekday->recurrence == Repetition::once_or_each &&
                       !draft_.period;
    if (!coming && !dated) return false;
    std::size_t days = 0;
    for (const Factor& factor : factors_) days += factor.is_time() ? 0 : factor.size();
    const bool ticks = draft_.period && std::holds_alternative<Duration>(draft_.period->every.period);
    const bool alone = days == (coming ? 1U : 2U) && (ticks || !draft_.period) && !draft_.longer && !draft_.every &&
                       !draft_.recurs && !rule_.from && !rule_.until && !rule_.lasting && !rule_.otherwise;
    if (!alone && coming) refuse_coming_day(match_, coming->span);
    if (!alone) return false;
    for (Factor& factor : factors_) factor.joint = coming ? factor.joint : Factor::Joint::none;
    if (!ticks) check_small_hours();
    rule_.from = ast::Moment{.date = ast::RelativeDate{0}, .span = rule_.span};
    rule_.lasting = coming ? ast::Length{.days = std::chrono::weeks{1}, .span = rule_.span}
                           : ast::Length{.months = std::chrono::years{1}, .span = rule_.span};
    return true;
  }

  /// `tomorrow at 3`. Beside a date in figures, `3:30` is on the 24-hour clock.
  void check_small_hours() const {
    const bool in_figures = std::ranges::count(match_.tokens, Tok::date, &Token::kind) > 0;
    for (const Factor& factor : factors_) {
      for (const ClockTime& clock : factor.clocks) {
        if (!in_figures || clock.bare) check_small_hour(match_, clock);
      }
    }
  }

  /// Refuses all that only `every` takes, but for the first `retained` factors.
  void refuse_every_clauses(std::string_view head, std::size_t retained, std::string_view hint) const {
    if (factors_.size() > retained) {
      const Factor& extra = factors_[retained];
      refuse_clause(extra.span, head, extra.kind == Kind::name && !extra.has_lead() ? command_hint : hint);
    }
    if (draft_.every) refuse_clause(*draft_.every, head, hint);
    refuse_any(head, hint, rule_.offsets, rule_.otherwise, draft_.frequency, draft_.utc_offset);
  }

  void refuse_any(std::string_view head, std::string_view hint, const auto&... clauses) const {
    ((clauses ? refuse_clause(clauses->span, head, hint) : void()), ...);
  }

  void refuse_clauses(std::string_view head, std::size_t retained, bool takes_not = false) const {
    constexpr std::string_view hint = "it runs once; a rule that repeats begins with 'every'";
    refuse_every_clauses(head, retained, hint);
    if (draft_.forever) refuse_clause(*draft_.forever, head, hint);
    if (rule_.times && rule_.times->value == 1) rule_.times.reset();
    refuse_any(head, hint, takes_not || rule_.forbidden.empty() ? nullptr : rule_.forbidden.data(), rule_.from,
               rule_.until, rule_.lasting, rule_.times);
  }

  [[nodiscard]] std::optional<Duration> lone_time() const {
    return factors_.size() == 1 && factors_[0].clocks.size() == 1 ? std::optional{factors_[0].clocks[0].time()}
                                                                  : std::nullopt;
  }

  /// For a head that gives its own days and times.
  void keep_bounds_alone(std::string_view head, std::string_view hint) {
    if (rule_.from && rule_.from->date && !rule_.from->time && !draft_.at_after_not && lone_time()) {
      rule_.from->time = lone_time();
      factors_.clear();
    }
    if (draft_.loose_count) rule_.times = *draft_.loose_count;
    refuse_every_clauses(head, 0, hint);
  }

  void finish_foreign() {
    const Span head = *draft_.head;
    if (!rule_.zone && !rule_.foreign->zone.empty()) rule_.zone = ast::Clause<std::string>{rule_.foreign->zone, head};
    if (rule_.is_one_off()) return refuse_clauses(match_.quoted(head), 0);
    keep_bounds_alone(match_.quoted(head), "it takes not, from, until, for, times, zone and with");
    if (std::holds_alternative<ast::Every>(rule_.head) && !rule_.from) rule_.from = ast::Moment{.span = head};
  }

  void finish_series(const ast::Series& series) {
    keep_bounds_alone("an RRULE",
                      "it takes not, from, until, for, times, zone and with; its time of day is that of "
                      "DTSTART, BYHOUR or 'from'");
    if (series.rules.size() > 1) refuse_any("several RRULEs", "give each a COUNT", rule_.times);
  }

  /// Its sets only filter, and it has no anchor to move.
  void finish_rest() {
    const std::string head = match_.quoted(*draft_.head);
    constexpr std::string_view hint = "it takes sets, not, until, for, times, zone and with";
    if (const Factor* clock = draft_.find(Kind::clock)) refuse_clause(clock->span, head, hint);
    if (draft_.at_after_not) refuse_clause(*draft_.at_after_not, head, hint);
    if (draft_.for_the_next) rule_.from.reset();
    refuse_any(head, hint, rule_.from, rule_.offsets, rule_.otherwise, draft_.frequency, draft_.utc_offset);
    if (draft_.loose_count) rule_.times = *draft_.loose_count;
    draft_.allowed.allow(match_, rule_);
  }

  /// Beside any other clause, these words are names of sets.
  bool take_manual() {
    const auto* set = factors_.size() == 1 && factors_[0].size() == 1 ? factors_[0].first_as<ast::SetName>() : nullptr;
    if (set == nullptr || draft_.head || draft_.period || draft_.every || draft_.recurs || draft_.daypart ||
        draft_.loose_count || draft_.frequency || draft_.utc_offset || rule_.offsets || rule_.otherwise || rule_.from ||
        rule_.until || rule_.lasting || rule_.times || !rule_.forbidden.empty())
      return false;
    const auto is = [set](std::string_view word) { return same_name(set->name, word); };
    if (!is("manual") && !is("manually") && !(factors_[0].has_lead() && (is("demand") || is("request")))) return false;
    rule_.head = ast::Manual{{set->name, factors_[0].items[0].span}};
    return true;
  }

  /// A delay of whole days takes a time. `in 3 business days` also takes the days that are not to count.
  void finish_delay() {
    const auto [length, business] = std::get<ast::In>(rule_.head);
    const auto time = lone_time();
    const bool on_a_day =
        time && length.months.count() == 0 && length.elapsed == Duration{} && length.days.count() <= limits::days_ahead;
    if (on_a_day) check_small_hours();
    if (on_a_day && business) rule_.at.push_back({*time, factors_[0].span});
    if (on_a_day && !business)
      rule_.head = ast::At{{ast::RelativeDate{static_cast<int>(length.days.count())}, time, {}, match_.span()}};
    refuse_clauses(match_.quoted(*draft_.head), on_a_day ? 1 : 0, business);
  }

  /// Whether a rule with no period repeats.
  [[nodiscard]] bool recurs() const {
    if (draft_.every || draft_.recurs || rule_.offsets || draft_.find(Repetition::each)) return true;
    if (std::ranges::all_of(factors_, &Factor::is_time))
      return match_.first().has(Token::in_quotes) && draft_.find(Kind::clock);
    if (const Factor* dates = draft_.find(Kind::date)) return dates_recur(*dates);
    if (rule_.from || rule_.until || rule_.lasting || rule_.times || draft_.loose_count || !rule_.forbidden.empty())
      return true;
    const auto is_in_doubt = [](const Factor* days, std::size_t most) {
      return days && days->recurrence == Repetition::once_or_each && days->size() <= most;
    };
    constexpr std::string_view doubt = "is ambiguous: it may be meant once, or each time";
    if (const Factor* weekdays = draft_.find(Kind::weekday); is_in_doubt(weekdays, 2)) {
      if (draft_.find(Kind::month)) return true;
      // `lsat friday`
      const Factor* name = draft_.find(Kind::name);
      if (const std::string hint = name ? word_hint(match_.lexer.text_of(name->span)) : ""; !hint.empty())
        refuse(name->span, fmt::format("unknown word {}", match_.quoted(name->span)), hint);
      match_.complain(weekdays->span, doubt, fmt::format("write 'every {0}' or 'next {0}'", text(weekdays->span)));
    }
    if (const Factor* days = draft_.find(Kind::month_day); is_in_doubt(days, 1))
      match_.complain(days->span, doubt,
                      fmt::format("write 'every month on {}', or give the whole date", text(days->span)));
    return true;
  }

  [[nodiscard]] bool dates_recur(const Factor& dates) const {
    const Factor* weekday = draft_.find(Kind::weekday);
    if (weekday && weekday->recurrence == Repetition::once_or_each && holds<ast::SingleDate>(dates.items))
      match_.complain(weekday->span, "may not be the weekday of that date", "leave it out, or add the year");
    if (dates.first_as<ast::Shifted>() && dates.recurrence != Repetition::unsaid) {
      match_.complain(dates.span, "is ambiguous: it may be meant once, or each time",
                      fmt::format("write 'every {} on {}', or give the whole date",
                                  dates.recurrence == Repetition::once_or_yearly ? "year" : "month", text(dates.span)));
    }
    // `1st friday in 2028` may be one day or twelve.
    if (dates.wording == Wording::whole_months && (factors_.size() == 1 || draft_.count_days() > 1))
      refuse_no_period("every month");
    const auto* single = dates.first_as<ast::SingleDate>();
    const Factor* clocks = draft_.find(Kind::clock);
    const bool moment = single && dates.size() == 1 && single->weekend == ast::WeekendRule::none &&
                        factors_.size() == (clocks ? 2U : 1U) && (!clocks || clocks->size() == 1);
    const bool in_a_year = draft_.find(Wording::whole_months) != nullptr;
    if ((dates.recurrence == Repetition::once_or_yearly && dates.lead != Factor::Lead::at) ||
        (!moment && !in_a_year && std::ranges::any_of(dates.items, yearless_date))) {
      const std::string words = text(dates.span);
      match_.complain(dates.span, "is ambiguous: it may be meant once, or every year",
                      moment ? fmt::format("write 'every year on {0}', or for once 'at {0}'", words)
                             : fmt::format("write 'every year on {}', or add the year", words));
    }
    if (!in_a_year && holds<ast::SingleDate>(dates.items)) check_small_hours();
    return !moment;
  }

  void finish_moment() {
    const Factor* date = draft_.find(Kind::date);
    const Factor* clock = draft_.find(Kind::clock);
    if (!date && (!clock || factors_.size() > 1)) refuse_no_period("every hour");
    if (clock && clock->size() > 1) {
      match_.complain(clock->span, "is ambiguous: it may be meant once, or every day",
                      fmt::format("write 'every day at {0}' or 'tomorrow at {0}'", text(clock->span)));
    }
    ast::Moment moment{.span = joined(factors_[0].span, factors_.back().span)};
    if (date) moment.date = date->first_as<ast::SingleDate>()->date;
    if (clock) moment.time = clock->clocks[0].time();
    if (draft_.utc_offset) moment.offset = std::exchange(draft_.utc_offset, {})->value;
    rule_.head = ast::At{moment};
    refuse_clauses("a single moment", factors_.size());
  }
};

}  // namespace

void finish_rule(const Match& match, RuleDraft& draft) {
  ast::Rule& rule = draft.rule;
  place_rule(match, rule);
  RuleFinisher{match, draft}.finish();
  // A schedule may keep its syntax for as long as it lives.
  for (std::vector<ast::Set>* sets : {&rule.allowed, &rule.forbidden}) {
    for (ast::Set& set : *sets) set.items.shrink_to_fit();
    sets->shrink_to_fit();
  }
}

}  // namespace sched::grammar
