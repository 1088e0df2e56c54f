#include "rule_builder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "phrase_actions.hpp"
#include "rule_draft.hpp"
#include "sched/ast/limits.hpp"

namespace sched::grammar {
namespace {

class RuleBuilder : RuleDraft {
 public:
  using RuleDraft::RuleDraft;

  void build() {
    const Role head = parts_.head ? parts_.head->role : Role::every;
    if (head == Role::cron) {
      build_cron();
    } else if (head == Role::startup) {
      rule_.head = ast::AtStartup{};
      refuse_clauses("'at startup'", 0);
    } else if (head == Role::delay) {
      build_delay();
    } else if (limit_to_one_day() || head == Role::period || recurs()) {
      build_every(*this);
    } else {
      build_moment();
    }
  }

 private:
  /// `this friday` is the Friday of the coming week, and `friday, 18 june` that date of the coming year if it is one.
  bool limit_to_one_day() {
    const Factor* coming = find_trait(Piece::coming);
    const Factor* weekday = find_kind(Factor::Kind::weekday);
    const Factor* date = find_kind(Factor::Kind::date);
    const auto* single = date ? std::get_if<ast::SingleDate>(&date->items[0].value) : nullptr;
    const auto* fixed = single ? std::get_if<ast::CalendarDate>(&single->date) : nullptr;
    const bool dated = fixed && !fixed->year && !date->link.has_word() && weekday && date == weekday + 1 &&
                       weekday->has(Piece::singular) && !parts_.head;
    if (!coming && !dated) return false;
    std::size_t days = 0;
    for (const Factor& factor : factors_) days += factor.is_time() ? 0 : factor.items.size();
    const bool ticks = parts_.head && std::holds_alternative<Duration>(std::get<ast::Every>(parts_.head->value).period);
    const bool alone = days == (coming ? 1U : 2U) && (ticks || !parts_.head) && !parts_.longer && !parts_.every &&
                       !parts_.recurs && !rule_.from && !rule_.until && !rule_.lasting && !rule_.otherwise &&
                       (coming || date->link.joint != Link::Joint::and_);
    if (!alone && coming) refuse_coming_day(reader_, coming->span);
    if (!alone) return false;
    if (!coming) parts_.allowed.narrow();
    if (!ticks) check_small_hours();
    rule_.from = ast::Moment{.date = ast::RelativeDate{0}, .span = rule_.span};
    rule_.lasting = coming ? ast::Length{.days = std::chrono::weeks{1}, .span = rule_.span, .implied = true}
                           : ast::Length{.months = std::chrono::years{1}, .span = rule_.span, .implied = true};
    return true;
  }

  /// Refuses all that only `every` takes, but for the first `kept` factors.
  void refuse_every_clauses(std::string_view head, std::size_t kept, std::string_view hint) const {
    if (factors_.size() > kept) {
      const Factor& extra = factors_[kept];
      const bool command = extra.kind == Factor::Kind::name && !extra.link.has_word();
      refuse_clause(extra.span, head, command ? command_hint : hint);
    }
    if (rule_.offsets) refuse_clause(rule_.offsets->span, head, hint);
    if (rule_.otherwise) refuse_clause(rule_.otherwise->span, head, hint);
    if (parts_.every) refuse_clause(*parts_.every, head, hint);
    if (parts_.frequency) refuse_clause(parts_.frequency->span, head, hint);
    if (parts_.utc_offset) refuse_clause(parts_.utc_offset->span, head, hint);
  }

  void refuse_clauses(std::string_view head, std::size_t kept) const {
    constexpr std::string_view hint = "it runs once; a rule that repeats begins with 'every'";
    refuse_every_clauses(head, kept, hint);
    if (!rule_.forbidden.empty()) refuse_clause(rule_.forbidden[0].span, head, hint);
    if (rule_.from) refuse_clause(rule_.from->span, head, hint);
    if (rule_.until) refuse_clause(rule_.until->span, head, hint);
    if (rule_.lasting) refuse_clause(rule_.lasting->span, head, hint);
    if (rule_.times && rule_.times->value != 1) refuse_clause(rule_.times->span, head, hint);
    rule_.times.reset();
  }

  /// `tomorrow at 3`. Beside a date in figures, `3:30` is on the 24-hour clock.
  void check_small_hours() const {
    if (parts_.daypart) return;
    for (const Piece& piece : match_.pieces()) {
      const auto* clock = std::get_if<Clock>(&piece.value);
      if (clock && (!match_.find(Tok::date) || piece.has(Piece::bare_hours)))
        check_small_hour(reader_, piece.span, *clock);
    }
  }

  [[nodiscard]] std::optional<Duration> lone_time() const {
    if (factors_.size() != 1 || factors_[0].kind != Factor::Kind::clock || factors_[0].items.size() != 1) return {};
    return std::get<ast::Time>(factors_[0].items[0].value).of_day;
  }

  void build_cron() {
    rule_.head.emplace<ast::Cron>(reader_.lexer.crons[static_cast<std::size_t>(parts_.head->number())]);
    if (rule_.from && rule_.from->date && !rule_.from->time && !parts_.at_after_not && lone_time()) {
      rule_.from->time = lone_time();
      factors_.clear();
    }
    if (parts_.once) rule_.times = ast::Clause<std::uint32_t>{1, parts_.once->span};
    check_until();
    if (factors_.empty() && !rule_.offsets && !rule_.otherwise && !parts_.frequency && !parts_.utc_offset) return;
    refuse_every_clauses("a cron expression", 0,
                         "cron has five, six or seven fields, and takes not, from, until, times, zone and with");
  }

  void build_delay() {
    const auto& length = std::get<ast::Length>(parts_.head->value);
    rule_.head = ast::In{length};
    const auto time = lone_time();
    const bool on_a_day =
        time && length.months.count() == 0 && length.elapsed == Duration{} && length.days.count() <= limits::days_ahead;
    if (on_a_day) check_small_hours();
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
    const Factor* once = weekdays && weekdays->has(Piece::singular) && weekdays->items.size() < 3 ? weekdays
                         : days && days->has(Piece::singular) && days->items.size() == 1          ? days
                                                                                                  : nullptr;
    const bool bounded =
        rule_.from || rule_.until || rule_.lasting || rule_.times || parts_.once || !rule_.forbidden.empty();
    if (once && !bounded && !(once == weekdays && find_kind(Factor::Kind::month))) {
      reader_.complain(once->span, "is ambiguous: it may be meant once, or each time",
                       once == weekdays
                           ? fmt::format("write 'every {0}' or 'next {0}'", text(once->span))
                           : fmt::format("write 'every month on {}', or give the whole date", text(once->span)));
    }
    return true;
  }

  [[nodiscard]] bool dates_recur(const Factor& dates) const {
    const Factor* weekday = find_kind(Factor::Kind::weekday);
    if (weekday && weekday->has(Piece::singular) && holds<ast::SingleDate>(dates.items)) {
      reader_.complain(weekday->span, "may not be the weekday of that date", "leave it out, or add the year");
    }
    // `1st friday in 2028` may be one day or twelve.
    if (dates.has(Piece::whole_months) &&
        (factors_.size() == 1 || std::ranges::count_if(factors_, &Factor::is_day) > 1)) {
      refuse_no_period("every month");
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
      reader_.complain(dates.span, "is ambiguous: it may be meant once, or every year",
                       moment ? fmt::format("write 'every year on {0}', or for once 'at {0}'", text(dates.span))
                              : fmt::format("write 'every year on {}', or add the year", text(dates.span)));
    }
    if (!moment && !find_trait(Piece::whole_months) && holds<ast::SingleDate>(dates.items)) check_small_hours();
    return !moment;
  }

  void build_moment() {
    const Factor* date = find_kind(Factor::Kind::date);
    const Factor* clock = find_kind(Factor::Kind::clock);
    if (!date && (!clock || factors_.size() > 1)) refuse_no_period("every hour");
    ast::Moment moment{.span = {factors_[0].span.begin, factors_.back().span.end}};
    if (date) moment.date = std::get<ast::SingleDate>(date->items[0].value).date;
    if (clock && clock->items.size() > 1) {
      reader_.complain(clock->span, "is ambiguous: it may be meant once, or every day",
                       fmt::format("write 'every day at {0}' or 'tomorrow at {0}'", text(clock->span)));
    }
    if (clock) moment.time = std::get<ast::Time>(clock->items[0].value).of_day;
    if (parts_.utc_offset) moment.offset = std::chrono::minutes{std::exchange(parts_.utc_offset, nullptr)->number()};
    check_night();
    if (date) check_small_hours();
    rule_.head = ast::At{moment};
    refuse_clauses("a single moment", factors_.size());
  }
};

}  // namespace

bool is_for_one_day(const ast::Rule& rule) {
  const auto* every = std::get_if<ast::Every>(&rule.head);
  return every && std::holds_alternative<ast::CalendarStep>(every->period) && rule.lasting && rule.lasting->implied;
}

void build_rule(const Match& match, ast::Rule& rule) {
  rule.span = match.span();
  if (rule.span.end - rule.span.begin > limits::rule_bytes) refuse_long_rule(rule.span.begin);
  RuleParts parts{match.reader};
  sort_pieces(match, rule, parts);
  RuleBuilder{match, parts, rule}.build();
  // A schedule keeps its syntax for as long as it lives.
  for (std::vector<ast::Set>* sets : {&rule.allowed, &rule.forbidden}) {
    for (ast::Set& set : *sets) set.items.shrink_to_fit();
    sets->shrink_to_fit();
  }
}

}  // namespace sched::grammar
