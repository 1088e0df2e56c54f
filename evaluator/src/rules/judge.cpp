// The search says whether an instant is an occurrence. This only finds the clause to blame, from the same masks.
#include "rules/judge.hpp"

#include <algorithm>
#include <array>

#include "rules/cursor.hpp"
#include "rules/days.hpp"
#include "rules/moments.hpp"
#include "sets/compile_set.hpp"

namespace sched::evaluation {
namespace {

class Judge {
 public:
  using Kind = Verdict::Kind;

  Judge(const Course& course, const SetLibrary* library, Instant start, Instant at)
      : course_(course),
        syntax_(*course.rule->syntax),
        conditions_(course.conditions()),
        cron_(std::get_if<ast::Cron>(&syntax_.head)),
        library_(library),
        start_(start),
        at_(at),
        day_(day_of(course.rule->zone.wall_time(at))),
        time_(time_of(course.rule->zone.wall_time(at))),
        month_(Month::of(day_)) {}

  [[nodiscard]] Verdict run() const {
    if (at_ <= start_) return {Kind::not_after_start, syntax_.span};
    if (course_.timing == Timing::once) return judge_once();
    if (at_ < course_.first) return {Kind::before_from, syntax_.from ? syntax_.from->span : head_span()};
    if (at_ > course_.last || day_ > final_day) return {Kind::after_until, until_span()};

    Cursor cursor{course_, at_};
    const bool fires = cursor.next_after(at_ - Duration{1}) == at_;
    const bool nominal = cursor.is_nominal(at_);
    if (!fires) return nominal ? Verdict{Kind::second_pass, time_span()} : find_obstacle();
    if (syntax_.times && cursor.count(start_, std::uint64_t{course_.runs} + 1) > course_.runs) {
      return {Kind::used_up, syntax_.times->span};
    }
    if (!nominal) return {Kind::fires_after_gap, time_span()};
    if (course_.move != 0 && !is_chosen(owner_day())) return {Kind::fires_moved, syntax_.otherwise->span};
    return {Kind::fires, syntax_.span};
  }

 private:
  [[nodiscard]] Span head_span() const {
    if (const auto* every = std::get_if<ast::Every>(&syntax_.head)) return every->span;
    if (const auto* at = std::get_if<ast::At>(&syntax_.head)) return at->moment.span;
    if (const auto* in = std::get_if<ast::In>(&syntax_.head)) return in->length.span;
    return syntax_.span;
  }

  [[nodiscard]] Span at_span() const { return {syntax_.at.front().span.begin, syntax_.at.back().span.end}; }

  [[nodiscard]] Span until_span() const {
    return syntax_.until ? syntax_.until->span : syntax_.lasting ? syntax_.lasting->span : syntax_.span;
  }

  /// The clause that gives the time of day.
  [[nodiscard]] Span time_span() const {
    if (cron_ != nullptr) return cron_->hour.span();
    if (!syntax_.at.empty()) return at_span();
    for (std::size_t index = 0; index < conditions_.allowed.size(); ++index) {
      if (conditions_.allowed[index]->traits.times) return syntax_.allowed[index].span;
    }
    return syntax_.from && (syntax_.from->time || syntax_.from->is_now()) ? syntax_.from->span : head_span();
  }

  [[nodiscard]] Verdict judge_once() const {
    if (!syntax_.is_one_off()) return failing_clause(day_).value_or(Verdict{Kind::off_period, head_span()});
    if (at_ != course_.first || at_ != course_.last) return {Kind::off_period, head_span()};
    const auto* at = std::get_if<ast::At>(&syntax_.head);
    const bool skipped = at != nullptr && at->moment.time && !at->moment.offset && *at->moment.time != Duration{time_};
    return {skipped ? Kind::fires_after_gap : Kind::fires, head_span()};
  }

  [[nodiscard]] bool is_chosen(Day day) const {
    const Month month = Month::of(day);
    return has_bit(chosen_days(course_, month), day - month.first);
  }

  [[nodiscard]] bool is_set(DayMask days) const { return has_bit(days, day_ - month_.first); }

  /// The day before, if the instant is in a window that opened then.
  [[nodiscard]] Day owner_day() const {
    const bool spilled = course_.spills && is_chosen(day_ - 1) &&
                         covers(DayPlanner{course_}.allowed_windows(day_ - 1), time_ + day_length);
    return spilled ? day_ - 1 : day_;
  }

  [[nodiscard]] Verdict find_obstacle() const {
    const Day owner = owner_day();
    // A day that `else` moved here answers only for its time.
    const bool moved_here = course_.move != 0 && !is_chosen(owner) && is_set(active_days(course_, month_));
    if (!moved_here) {
      if (auto verdict = cron_ != nullptr ? failing_day_field() : failing_clause(owner)) return *verdict;
      const Month month = Month::of(owner);
      if (!has_bit(course_.own_days.all_hold(month, 0), owner - month.first)) return {Kind::wrong_day, day_span()};
      if (!has_bit(course_.cadence.days(month), owner - month.first)) return {Kind::off_period, head_span()};
    }
    if (is_set(forbidden_days(course_, month_))) {
      const bool moves = is_chosen(day_) && landing_day(course_, day_).has_value();
      return {moves ? Kind::moved_away : Kind::forbidden, forbidding_item()};
    }
    if (!moved_here && !is_chosen(owner)) return {Kind::wrong_day, day_span()};
    return is_offered() ? Verdict{Kind::forbidden, forbidding_item()} : wrong_time();
  }

  [[nodiscard]] Span day_span() const {
    return syntax_.from && (syntax_.from->date || syntax_.from->is_now()) ? syntax_.from->span : head_span();
  }

  [[nodiscard]] std::optional<Verdict> failing_day_field() const {
    const DayKinds& fields = course_.own_days;
    if (next_selected_year(course_, month_.year) != month_.year) {
      return Verdict{Kind::wrong_day,
                     {cron_->second.span().begin, std::max(cron_->weekday.span().end, syntax_.span.end)}};
    }
    if (!month_.is_in(fields.months())) return Verdict{Kind::wrong_day, cron_->month.span()};
    if (is_set(fields.all_hold(month_, 0))) return std::nullopt;
    const bool by_day = fields.names_month_days() && !is_set(fields.month_days(month_, 0));
    const bool by_weekday = fields.names_weekdays() && !is_set(fields.weekdays(month_));
    const Span day = cron_->day.span();
    const Span weekday = cron_->weekday.span();
    return Verdict{Kind::wrong_day, by_day && by_weekday ? Span{day.begin, weekday.end} : by_day ? day : weekday};
  }

  [[nodiscard]] bool allows(const CompiledSet& set, Day day, TimeOfDay time) const {
    std::vector<Window> windows;
    set.add_allowed_windows(Month::of(day), day, context_of(course_), {0, day_length - 1}, windows);
    return covers(windows, time);
  }

  [[nodiscard]] std::optional<Verdict> failing_clause(Day owner) const {
    for (std::size_t index = 0; index < conditions_.allowed.size(); ++index) {
      const CompiledSet& set = *conditions_.allowed[index];
      const bool holds = !set.traits.times ? allows(set, owner, 0)
                                           : allows(set, day_, time_) ||
                                                 allows(set, course_.spills ? day_ - 1 : day_, time_ + day_length);
      if (!holds) return Verdict{Kind::not_allowed, syntax_.allowed[index].span};
    }
    // The instant is in a window that opened yesterday, and a clause of days rules out yesterday.
    if (course_.spills && owner == day_ && !covers(DayPlanner{course_}.allowed_windows(day_), time_)) {
      for (std::size_t index = 0; index < conditions_.allowed.size(); ++index) {
        const CompiledSet& set = *conditions_.allowed[index];
        if (!set.traits.times && !allows(set, day_ - 1, 0))
          return Verdict{Kind::not_allowed, syntax_.allowed[index].span};
      }
    }
    return std::nullopt;
  }

  /// Whether it would fire if no time were forbidden.
  [[nodiscard]] bool is_offered() const {
    DayPlanner planner{course_};
    return std::ranges::any_of(planner.offered(day_), [this](const Stretch& stretch) {
      const std::int64_t since_origin =
          course_.timing == Timing::elapsed ? (at_ - course_.elapsed_origin()).count() : time_ - stretch.origin;
      return time_ >= stretch.first && time_ <= stretch.last && course_.ticks.next(since_origin) == since_origin;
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
    if (syntax_.offsets) return {Kind::wrong_time, syntax_.offsets->span};
    if (period_of<Duration>(syntax_) != nullptr) return {Kind::off_period, head_span()};
    return {Kind::wrong_time, time_span()};
  }

  [[nodiscard]] bool forbids(const CompiledSet& set, bool whole_day) const {
    if (whole_day) return is_set(set.forbidden_days(month_, context_of(course_)));
    return std::ranges::any_of(std::array{0, 1}, [&](int earlier) {
      std::vector<Window> windows = set.times;
      set.add_forbidden_windows(Month::of(day_ - earlier), day_ - earlier, context_of(course_), windows);
      return covers(windows, time_ + earlier * day_length);
    });
  }

  [[nodiscard]] Span forbidding_item() const {
    const bool whole_day = is_set(forbidden_days(course_, month_));
    for (std::size_t index = 0; index < conditions_.forbidden.size(); ++index) {
      if (!forbids(*conditions_.forbidden[index], whole_day)) continue;
      const ast::Set& set = syntax_.forbidden[index];
      const auto item = std::ranges::find_if(
          set.items, [&](const ast::Item& one) { return forbids(*compile_set({&one, 1}, library_), whole_day); });
      // A substitute day can be the work of several items.
      return item != set.items.end() ? item->span : set.span;
    }
    return syntax_.span;
  }

  const Course& course_;
  const ast::Rule& syntax_;
  const Conditions& conditions_;
  const ast::Cron* cron_;
  const SetLibrary* library_;
  Instant start_;
  Instant at_;
  Day day_;
  TimeOfDay time_;
  Month month_;
};

}  // namespace

Verdict judge(const Course& course, const SetLibrary* library, Instant start, Instant at) {
  return Judge{course, library, in_range(start), in_range(at)}.run();
}

}  // namespace sched::evaluation
