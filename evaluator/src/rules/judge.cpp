// The search says whether an instant is an occurrence. This only finds the clause to blame, from the same masks.
#include <algorithm>
#include <array>

#include "rules/days.hpp"
#include "timeline_rules.hpp"

namespace sched {
namespace evaluation {
namespace {

class Judge {
 public:
  using Kind = Verdict::Kind;

  Judge(const BoundRule& bound, Instant start, Instant at)
      : bound_(bound), start_(in_range(start)), at_(in_range(at)) {}

  [[nodiscard]] Verdict run(const std::optional<Usage>& used) const {
    if (at_ <= start_) return {Kind::not_after_start, rule_.span};
    if (bound_.mode == ClockMode::once) return judge_once();
    if (at_ < bound_.first && rule_.cadence() == Cadence::after_run) return {Kind::off_period, head_span()};
    if (at_ < bound_.first) return {Kind::before_from, rule_.from ? rule_.from->span : head_span()};
    if (at_ > bound_.last) return {Kind::after_until, until_span()};

    Cursor cursor{bound_, at_};
    const bool fires = cursor.next_after(at_ - Duration{1}) == at_;
    // A clock change can move a run of the last day beyond it.
    if (day_ > final_day)
      return fires ? Verdict{Kind::fires_after_gap, time_span()} : Verdict{Kind::after_until, until_span()};
    const bool nominal = cursor.is_nominal(at_);
    if (const auto verdict = fires || !bound_.series ? std::nullopt : outside_series()) return *verdict;
    const Kind other_pass = bound_.passes == ast::Passes::second ? Kind::first_pass : Kind::second_pass;
    if (!fires) return nominal ? Verdict{other_pass, time_span()} : find_obstacle();
    if (rule_.times && (used ? Timeline::Rules::runs_left(bound_, *used) == 0
                             : cursor.count(start_, std::uint64_t{bound_.runs} + 1) > bound_.runs)) {
      return {Kind::used_up, rule_.times->span};
    }
    if (bound_.series && bound_.series->next_added(at_) == at_) return {Kind::fires, head_span()};
    if (!nominal) return {Kind::fires_after_gap, time_span()};
    if (bound_.move != 0 && !is_chosen(owner_day())) return {Kind::fires_moved, rule_.otherwise->span};
    return {Kind::fires, rule_.span};
  }

 private:
  [[nodiscard]] Span head_span() const {
    if (const auto* every = std::get_if<ast::Every>(&rule_.head)) return every->span;
    if (const auto* at = std::get_if<ast::At>(&rule_.head)) return at->moment.span;
    if (const auto* in = std::get_if<ast::In>(&rule_.head)) return in->length.span;
    return rule_.series() != nullptr ? rule_.series()->span : rule_.span;
  }

  /// For an instant that does not fire: the EXDATE, DTSTART, UNTIL or COUNT that keeps it out, if one does.
  [[nodiscard]] std::optional<Verdict> outside_series() const {
    const BoundSeries& series = *bound_.series;
    const ast::Series& written = *rule_.series();
    if (const Exclusion* excluded = series.exclusion_of(at_)) return Verdict{Kind::forbidden, excluded->span};
    if (written.rules.empty()) {
      return DayPlanner{bound_}.forbids(wall_) ? Verdict{Kind::forbidden, forbidding_item()}
                                               : Verdict{Kind::off_period, written.span};
    }
    const ast::RRule& rule = written.rules.front();
    if (at_ < series.first) return Verdict{Kind::before_from, written.start ? written.start->span : written.span};
    if (rule.count && (at_ > series.last || wall_ > series.last_wall)) return Verdict{Kind::used_up, rule.count->span};
    if (rule.until && at_ > series.last) return Verdict{Kind::after_until, rule.until->span};
    return std::nullopt;
  }

  [[nodiscard]] Span at_span() const { return {rule_.at.front().span.begin, rule_.at.back().span.end}; }

  [[nodiscard]] Span until_span() const {
    return rule_.until ? rule_.until->span : rule_.lasting ? rule_.lasting->span : rule_.span;
  }

  /// The clause that gives the time of day.
  [[nodiscard]] Span time_span() const {
    if (cron_ != nullptr) return cron_->hour.span();
    if (bound_.series) return head_span();
    if (!rule_.at.empty()) return at_span();
    for (std::size_t index = 0; index < conditions_.allowed.size(); ++index) {
      if (conditions_.allowed[index]->traits.has(trait::times)) return rule_.allowed[index].span;
    }
    return rule_.anchor_time() || rule_.starts_now() ? rule_.from->span : head_span();
  }

  [[nodiscard]] Verdict judge_once() const {
    if (!rule_.has_fixed_due_times()) return {at_ == bound_.first ? Kind::fires : Kind::off_period, head_span()};
    if (rule_.cadence() != Cadence::once) return failing_clause(day_).value_or(Verdict{Kind::off_period, head_span()});
    if (at_ != bound_.first || at_ != bound_.last) return {Kind::off_period, head_span()};
    const auto* at = std::get_if<ast::At>(&rule_.head);
    const bool skipped = at != nullptr && at->moment.time && !at->moment.offset && *at->moment.time != Duration{time_};
    return {skipped ? Kind::fires_after_gap : Kind::fires, head_span()};
  }

  [[nodiscard]] bool is_chosen(Day day) const { return is_among(chosen_days, bound_, day); }
  [[nodiscard]] bool is_set(DayMask days) const { return has_bit(days, day_ - month_.first); }

  /// The day before, if the instant is in a window that opened then.
  [[nodiscard]] Day owner_day() const {
    const bool spilled = bound_.spills && is_chosen(day_ - 1) &&
                         covers(DayPlanner{bound_}.allowed_windows(day_ - 1), time_ + day_length);
    return spilled ? day_ - 1 : day_;
  }

  [[nodiscard]] Verdict find_obstacle() const {
    const Day owner = owner_day();
    // A day that `else` moved here answers only for its time.
    const bool moved_here = bound_.move != 0 && !is_chosen(owner) && is_set(active_days(bound_, month_));
    if (!moved_here) {
      if (auto verdict = cron_ != nullptr ? failing_day_field() : failing_clause(owner)) return *verdict;
      const Month month = Month::of(owner);
      if (!has_bit(bound_.own_days.all_hold(month), owner - month.first)) return {Kind::wrong_day, day_span()};
      if (!is_among(counted_days, bound_, owner) && !is_holiday(owner)) return {Kind::off_period, head_span()};
    }
    if (is_set(forbidden_days(bound_, month_))) {
      const bool moves = is_chosen(day_) && landing_day(bound_, day_).has_value();
      return {moves ? Kind::moved_away : Kind::forbidden, forbidding_item()};
    }
    if (bound_.move != 0 && is_chosen(day_) && is_among(closed_days, bound_, day_))
      return {landing_day(bound_, day_) ? Kind::moved_away : Kind::forbidden, rule_.otherwise->span};
    if (!moved_here && !is_chosen(owner)) return {Kind::wrong_day, day_span()};
    return is_offered() ? Verdict{Kind::forbidden, forbidding_item()} : wrong_time();
  }

  /// A day that a count of business days passes over is better blamed on what forbids it.
  [[nodiscard]] bool is_holiday(Day day) const {
    return bound_.business_count && day == day_ && is_among(forbidden_days, bound_, day);
  }

  [[nodiscard]] Span day_span() const {
    return rule_.has_dated_from() && !bound_.series ? rule_.from->span : head_span();
  }

  [[nodiscard]] std::optional<Verdict> failing_day_field() const {
    const DayKinds& fields = bound_.own_days;
    if (!cron_->selects_year(month_.year)) return Verdict{Kind::wrong_day, rule_.span};
    if (!month_.is_in(fields.months())) return Verdict{Kind::wrong_day, cron_->month.span()};
    if (is_set(fields.all_hold(month_))) return std::nullopt;
    const bool by_day = fields.names_month_days() && !is_set(fields.month_days(month_));
    const bool by_weekday = fields.names_weekdays() && !is_set(fields.weekdays(month_));
    const Span day = cron_->day.span();
    const Span weekday = cron_->weekday.span();
    return Verdict{Kind::wrong_day, by_day && by_weekday ? ast::span_over(cron_->day, cron_->weekday)
                                    : by_day             ? day
                                                         : weekday};
  }

  [[nodiscard]] bool allows(const CompiledSet& set, Day day, TimeOfDay time) const {
    std::vector<TimeRange> windows;
    set.add_allowed_windows(Month::of(day), day, context_of(bound_, set), all_day, windows);
    return covers(windows, time);
  }

  [[nodiscard]] std::optional<Verdict> failing_clause(Day owner) const {
    for (std::size_t index = 0; index < conditions_.allowed.size(); ++index) {
      const CompiledSet& set = *conditions_.allowed[index];
      const bool holds =
          !set.traits.has(trait::times)
              ? allows(set, owner, 0)
              : allows(set, day_, time_) || allows(set, bound_.spills ? day_ - 1 : day_, time_ + day_length);
      if (!holds) return Verdict{Kind::not_allowed, rule_.allowed[index].span};
    }
    // The instant is in a window that opened yesterday, and a clause of days rules out yesterday.
    if (bound_.spills && owner == day_ && !covers(DayPlanner{bound_}.allowed_windows(day_), time_)) {
      for (std::size_t index = 0; index < conditions_.allowed.size(); ++index) {
        const CompiledSet& set = *conditions_.allowed[index];
        if (!set.traits.has(trait::times) && !allows(set, day_ - 1, 0))
          return Verdict{Kind::not_allowed, rule_.allowed[index].span};
      }
    }
    return std::nullopt;
  }

  /// Whether it would fire if no time were forbidden.
  [[nodiscard]] bool is_offered() const {
    DayPlanner planner{bound_};
    return std::ranges::any_of(planner.offered(day_), [this](const TickSpan& span) {
      const std::int64_t since_origin =
          bound_.mode == ClockMode::elapsed ? (at_ - bound_.elapsed_origin()).count() : time_ - span.origin;
      return time_ >= span.first && time_ <= span.last && bound_.ticks.next(since_origin) == since_origin;
    });
  }

  [[nodiscard]] Verdict wrong_time() const {
    if (cron_ != nullptr) {
      const ast::CronField& field = !has_bit(cron_->hour.values, time_ / hour_length)            ? cron_->hour
                                    : !has_bit(cron_->minute.values, time_ / minute_length % 60) ? cron_->minute
                                                                                                 : cron_->second;
      // Five fields have none for the seconds.
      return {Kind::wrong_time, field.span().end > field.span().begin ? field.span() : cron_->minute.span()};
    }
    if (rule_.offsets) return {Kind::wrong_time, rule_.offsets->span};
    if (rule_.period() != Duration{}) return {Kind::off_period, head_span()};
    return {Kind::wrong_time, time_span()};
  }

  [[nodiscard]] bool forbids(const CompiledSet& set, bool whole_day) const {
    if (whole_day) return is_set(set.forbidden_days(month_, context_of(bound_)));
    return std::ranges::any_of(std::array{0, 1}, [&](int earlier) {
      std::vector<TimeRange> windows = set.times;
      set.add_forbidden_windows(Month::of(day_ - earlier), day_ - earlier, context_of(bound_), windows);
      return covers(windows, time_ + earlier * day_length);
    });
  }

  [[nodiscard]] Span forbidding_item() const {
    const bool whole_day = is_set(forbidden_days(bound_, month_));
    for (std::size_t index = 0; index < conditions_.forbidden.size(); ++index) {
      if (!forbids(*conditions_.forbidden[index], whole_day)) continue;
      const ResolvedSet& set = rule_.forbidden[index];
      const auto item = std::ranges::find_if(
          set.terms, [&](const Term& one) { return forbids(*compile_set({{one}, one.span}), whole_day); });
      // A substitute day can be the work of several items.
      return item != set.terms.end() ? item->span : set.span;
    }
    return rule_.span;
  }

  const BoundRule& bound_;
  Instant start_;
  Instant at_;
  const ResolvedRule& rule_ = bound_.resolved;
  const Conditions& conditions_ = bound_.conditions;
  const ast::Cron* cron_ = rule_.cron();
  WallTime wall_ = rule_.zone.wall_time(at_);
  Day day_ = day_of(wall_);
  TimeOfDay time_ = time_of(wall_);
  Month month_ = Month::of(day_);
};

}  // namespace
}  // namespace evaluation

std::vector<Verdict> Timeline::judge(Instant at, const std::optional<Usage>& used) const {
  const Rules rules{*this};
  const Instant nominal = rules.undelayed(at);
  std::vector<Verdict> verdicts;
  for (const BoundRule& bound : rules)
    verdicts.push_back(evaluation::Judge{bound, start_, nominal == never ? at : nominal}.run(used));
  return verdicts;
}

}  // namespace sched
