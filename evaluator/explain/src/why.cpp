// The evaluator's verdicts, in words.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "probe.hpp"
#include "rule_words.hpp"
#include "sched/ast/print.hpp"
#include "sched/explain/explain.hpp"
#include "sched/text/plural.hpp"
#include "set_words.hpp"

namespace sched {
namespace explaining {
namespace {

bool within(Span inner, Span outer) { return outer.begin <= inner.begin && inner.end <= outer.end; }
bool coincide(Span a, Span b) { return within(a, b) && within(b, a); }

/// The item at `span`, or else the set around it.
std::optional<ResolvedSet> written_at(Span span, const std::vector<ResolvedSet>& sets, bool whole) {
  for (const ResolvedSet& set : sets) {
    const auto here = [&](const Term& term) { return coincide(span, term.span); };
    const auto count = std::ranges::count_if(set.terms, here);
    if (count == 1 && !whole) return ResolvedSet{{*std::ranges::find_if(set.terms, here)}, span};
    if (count != 0 || within(span, set.span)) return set;
  }
  return sets.size() == 1 ? std::optional{sets.front()} : std::nullopt;
}

class VerdictSayer {
 public:
  VerdictSayer(const Timeline& timeline, std::size_t index, Instant at, Span clause)
      : timeline_{timeline}, rule_{timeline.rule(index)}, wall_{rule_.zone.wall_time(at)}, clause_{clause} {}

  [[nodiscard]] std::string say(Verdict::Kind kind) const {
    using enum Verdict::Kind;
    if (std::string words = rule_.series() != nullptr ? in_series(kind) : ""; !words.empty()) return words;
    switch (kind) {
      case fires:
        return "it meets every clause of the rule";
      case fires_moved:
        return fmt::format(fmt::runtime(rule_.moves_to_business_day()
                                            ? "'else {} business day' moves a run here from a day that is none"
                                            : "'else {}' moves a run here from a forbidden day"),
                           name_of(rule_.otherwise->value));
      case fires_after_gap:
        return "the clocks skip the rule's time that day, so it runs at the first instant after the gap";
      case not_after_start:
        return "runs come after the job's start, which is " + instant_words(timeline_.start(), rule_.zone);
      case before_from:
        return rule_.from ? fmt::format("it is before 'from {}'", ast::print(*rule_.from)) : "the rule has not begun";
      case after_until:
        return rule_.until && !(rule_.lasting && within(clause_, rule_.lasting->span))
                   ? fmt::format("it is after 'until {}'", ast::print(*rule_.until))
                   : "the rule has ended by then";
      case used_up:
        return rule_.times && rule_.times->value > 1
                   ? fmt::format("its {} are used up by then", counted(rule_.times->value, "run"))
                   : "its one run is used up by then";
      case off_period:
        return uncounted();
      case wrong_day:
        return unchosen_day();
      case wrong_time:
        return ast::print_clock(time_of(wall_)) + " is not one of its times";
      case not_allowed:
        return outside_allowed();
      case forbidden:
        return inside_forbidden();
      case moved_away:
        return fmt::format("{}, so that run moves to the {}", inside_forbidden(), move_words(*rule_.otherwise));
      case second_pass:
      case first_pass:
        return fmt::format("the clocks show {} twice that day, and it runs on the {} pass alone",
                           ast::print_clock(time_of(wall_)), kind == first_pass ? "second" : "first");
    }
    return {};
  }

 private:
  /// Empty where the series has no words of its own.
  [[nodiscard]] std::string in_series(Verdict::Kind kind) const {
    using enum Verdict::Kind;
    const ast::Series& series = *rule_.series();
    if (!within(clause_, series.span)) return {};
    if (kind == fires_after_gap)
      return "the clocks skip the rule's time that day, so it runs as much later as they jump";
    if (kind == forbidden) return "an EXDATE takes it out";
    if (kind == before_from && series.start)
      return "it is before DTSTART, " + series_time_words({series.start->wall, series.start->is_date});
    if (series.rules.empty()) return kind == off_period ? "it is not one of the dates of the series" : "";
    const ast::RRule& rule = series.rules.front();
    if (kind == after_until && rule.until) return "it is after UNTIL, " + series_time_words(*rule.until);
    if (kind == used_up && rule.count) return fmt::format("COUNT={} is used up by then", rule.count->value);
    if (kind == wrong_day) return "the RRULE does not select " + day_words(day_of(wall_));
    if (kind != off_period) return {};
    const std::string_view unit = name_of(step_of(rule).unit);
    return fmt::format("it runs {}, and that {} is not one of them", every_words(rule.interval, unit), unit);
  }

  [[nodiscard]] std::string uncounted() const {
    if (rule_.cadence() == Cadence::manual) return "it runs only when it is triggered";
    if (rule_.delay() != Duration{}) {
      return fmt::format("it runs {} after {}, at no set time", duration_words(rule_.delay()),
                         rule_.cadence() == Cadence::startup ? "the scheduler starts" : "each run");
    }
    if (rule_.cadence() == Cadence::startup) return "it runs when the scheduler starts, at no set time";
    if (rule_.cadence() == Cadence::once) return "it runs once, at another moment";
    if (rule_.cadence() == Cadence::cron) return "the expression does not select it";
    if (rule_.cadence() != Cadence::calendar) {
      return fmt::format("it runs {}, and {} falls between two steps", every_words(rule_.period()),
                         ast::print_clock(time_of(wall_)));
    }
    return fmt::format("it runs {}, and that {} is not one of them", step_words(rule_), name_of(rule_.step().unit));
  }

  [[nodiscard]] std::string implied_day() const {
    if (rule_.has_dated_from()) return "the rule names no day, so it keeps to that of 'from'";
    if (rule_.implied_day() == ImpliedDay::sunday) return "the rule names no day, so it runs on Sundays";
    return fmt::format("the rule names no day, so it runs on the first{} day of {}",
                       rule_.implied_day() == ImpliedDay::first_free ? " possible" : "",
                       rule_.implies_month() ? "January" : "the month");
  }

  [[nodiscard]] std::string unchosen_day() const {
    const std::chrono::year_month_day date{day_of(wall_)};
    const auto* cron = rule_.cron();
    if (cron == nullptr) return implied_day();
    if (!cron->selects_year(int{date.year()})) return fmt::format("the year field leaves out {}", int{date.year()});
    if (!has_bit(cron->month.values, unsigned{date.month()}))
      return "the month field leaves out " + name_of(date.month());
    // The fields of a shorthand all have one place.
    if (coincide(clause_, cron->day.span()) && cron->day.values != all_month_days)
      return "the day field leaves out the " + ordinal(static_cast<int>(unsigned{date.day()}));
    if (!coincide(clause_, cron->weekday.span())) return "neither the day field nor the weekday field selects that day";
    return "the weekday field leaves out that " + name_of(std::chrono::weekday{day_of(wall_)});
  }

  [[nodiscard]] std::string outside_allowed() const {
    const auto set = written_at(clause_, rule_.allowed, true);
    if (!set) return "the rule does not allow it";
    return "it runs only " + allowed_words(allowed_blocks({&*set, 1}).front(), {});
  }

  [[nodiscard]] std::string inside_forbidden() const {
    if (rule_.moves_to_business_day() && coincide(clause_, rule_.otherwise->span)) return "that is no business day";
    const auto set = written_at(clause_, rule_.forbidden, false);
    return set ? "it does not run " + forbidden_words(gather(*set)) : "the rule forbids it";
  }

  const Timeline& timeline_;
  const ResolvedRule& rule_;
  WallTime wall_;
  Span clause_;
};

bool is_firing(const Verdict& verdict) {
  using enum Verdict::Kind;
  return verdict.kind == fires || verdict.kind == fires_moved || verdict.kind == fires_after_gap;
}

}  // namespace
}  // namespace explaining

std::string_view to_string(Verdict::Kind kind) {
  constexpr std::array<std::string_view, 15> names{"fires",       "fires-moved", "fires-after-gap", "not-after-start",
                                                   "before-from", "after-until", "used-up",         "off-period",
                                                   "wrong-day",   "wrong-time",  "not-allowed",     "forbidden",
                                                   "moved-away",  "second-pass", "first-pass"};
  return names.at(static_cast<std::size_t>(kind));
}

Answer why(const Timeline& timeline, Instant at, const std::optional<Usage>& used) {
  const std::vector<Verdict> verdicts = timeline.judge(at, used);
  Answer answer{.fires = std::ranges::any_of(verdicts, explaining::is_firing)};
  for (std::uint32_t rule = 0; rule < verdicts.size(); ++rule) {
    const Verdict& verdict = verdicts[rule];
    if (explaining::is_firing(verdict) != answer.fires) continue;
    answer.reasons.push_back(
        {rule, verdict, explaining::VerdictSayer{timeline, rule, at, verdict.clause}.say(verdict.kind)});
    explaining::abridge(answer.reasons.back().text);
  }
  const auto run = answer.fires ? timeline.next_after(explaining::just_before(at)) : std::nullopt;
  if (run && run->at != at) {
    for (Reason& reason : answer.reasons) {
      reason.text +=
          "; jitter delays the start to " + explaining::instant_words(run->at, timeline.schedule()->zone(reason.rule));
    }
  }
  return answer;
}

Instant instant_for_day(const Timeline& timeline, Instant midnight, const Zone& zone) {
  using namespace explaining;
  const auto day = day_of(zone.wall_time(midnight));
  const auto first = timeline.next_after(just_before(midnight));
  if (first && day_of(zone.wall_time(first->at)) == day) return first->at;
  const Timeline unjittered = timeline.without_jitter();
  auto run = unjittered.next_after(midnight);
  if (!run) run = unjittered.next_after(timeline.start());
  return run ? zone.resolve(day + time_of(zone.wall_time(run->at))).first : midnight;
}

}  // namespace sched
