#include "rules/compile_rule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "sets/compile_set.hpp"
#include "sets/unknown_set.hpp"

namespace sched::evaluation {
namespace {

/// What else an unknown name may have been meant as. These only feed a hint, so they need not follow the grammar.
constexpr std::array<std::string_view, 44> words_after_every{
    "second",   "minute",  "hour",      "day",      "week",     "month",    "year",      "weekday", "weekend",
    "quarter",  "seconds", "minutes",   "hours",    "days",     "weeks",    "months",    "years",   "other",
    "monday",   "tuesday", "wednesday", "thursday", "friday",   "saturday", "sunday",    "january", "february",
    "march",    "april",   "may",       "june",     "july",     "august",   "september", "october", "november",
    "december", "until",   "except",    "between",  "starting", "weekdays", "weekends",  "midnight"};

/// Whether every day that `set` allows is tied to a month or a date.
bool places_in_year(const CompiledSet& set) {
  if (!set.has_own_days() && set.groups.empty()) return false;
  return (set.kinds.empty() || set.kinds.names_months()) &&
         std::ranges::all_of(set.groups, [](const SharedSet& group) { return places_in_year(*group); });
}

class RuleCompiler {
 public:
  RuleCompiler(CompiledRule& rule, const Vocabulary& vocabulary, Diagnostics& diagnostics)
      : rule_(rule), syntax_(*rule.syntax), vocabulary_(vocabulary), diagnostics_(diagnostics) {}

  bool run() {
    find_zone();
    rule_.conditions = syntax_.allowed.empty() && syntax_.forbidden.empty() ? no_conditions() : compile_conditions();
    if (!clauses_fit()) refuse(syntax_.span, "the clauses of this rule do not fit together");
    return sound_;
  }

 private:
  void refuse(Span span, std::string message, std::string hint = {}) {
    diagnostics_.push_back({span, std::move(message), std::move(hint)});
    sound_ = false;
  }

  void find_zone() {
    if (!syntax_.zone) {
      rule_.zone = vocabulary_.zone;
      return;
    }
    const auto& [name, span] = *syntax_.zone;
    const ZoneDatabase* zones = vocabulary_.zones.get();
    if (std::optional<Zone> zone = zones != nullptr ? zones->find(name) : std::nullopt) {
      rule_.zone = std::move(*zone);
    } else {
      refuse(span, fmt::format("unknown time zone '{}'", name), zones != nullptr ? zones->suggest(name) : "");
    }
  }

  std::shared_ptr<const Conditions> compile_conditions() {
    Conditions conditions;
    const std::size_t errors = diagnostics_.size();
    for (const ast::Set& set : syntax_.allowed) add_set(set, conditions.allowed, conditions.allows);
    for (const ast::Set& set : syntax_.forbidden) add_set(set, conditions.forbidden, conditions.forbids);
    if (diagnostics_.size() == errors) check_allowed(conditions);
    return share(std::move(conditions), vocabulary_.pool);
  }

  void check_name(const std::string& name, Span span, bool follows_every) {
    const SetLibrary* library = vocabulary_.sets.get();
    if (library != nullptr && library->compiled(name)) return;
    if (library != nullptr && library->find(name) != nullptr) {
      refuse(span, fmt::format("the set '{}' cannot be used: its definition has an error", name));
      return;
    }
    Diagnostic unknown = unknown_set(name, span, library, words_after_every);
    if (follows_every) unknown.message = fmt::format("expected a unit, a weekday or a month, found '{}'", name);
    refuse(span, std::move(unknown.message), std::move(unknown.hint));
  }

  void add_set(const ast::Set& set, Few<SharedSet>& sets, SetTraits& traits) {
    const auto* every = std::get_if<ast::Every>(&syntax_.head);
    ast::each_name(set.items, [&](const std::string& name, Span span, int /*depth*/) {
      // Only a space stands between the two.
      check_name(name, span, every != nullptr && every->implied && span.begin == every->span.end + 1);
    });
    sets.push_back(compile_set(set.items, vocabulary_.sets.get()));
    traits |= sets.back()->traits;
    if (sets.back()->has_nested_group) {
      refuse(set.span, "a group cannot hold both a group and other items",
             "groups are one level deep: write each as a clause of its own");
    }
  }

  void refuse_ambiguous(Span span) {
    refuse(span, "a range of dates beside weekdays in one block is ambiguous",
           "for the weekdays within the range, write '[WEEKDAYS] during [RANGE]'; for the weekdays as well as the "
           "range, '[[WEEKDAYS] RANGE]'");
  }

  void check_allowed(Conditions& conditions) {
    std::optional<Span> names_day;
    bool names_month = false;
    for (std::size_t index = 0; index < conditions.allowed.size(); ++index) {
      SharedSet& set = conditions.allowed[index];
      const Span span = syntax_.allowed[index].span;
      if (set->is_ambiguous() || set->has_ambiguous_group) refuse_ambiguous(span);
      if (set->has_weekly_window && set->kinds.names_months()) {
        refuse(span, "a weekly window beside months in one block is ambiguous",
               "for the window within the months, write '[WINDOW] in [MONTHS]'; for the months as well as the window, "
               "'[WINDOW [MONTHS]]'");
      }
      // A group alone, such as `business-hours`, has the same times on every day that it allows.
      if (set->groups.size() == 1 && !set->has_own_days() && set->times.empty()) {
        set = SharedSet{*set->groups.begin()};
      }
      if (set->traits.times) ++conditions.timed_clauses;
      if (set->traits.days && !names_day) names_day = span;
      names_month |= places_in_year(*set);
    }
    conditions.allows.timed_groups =
        std::ranges::any_of(conditions.allowed, [](const SharedSet& set) { return set->traits.timed_groups; });

    const auto* step = period_of<ast::CalendarStep>(syntax_);
    if (step != nullptr && step->unit == ast::CalendarUnit::year && names_day && !names_month) {
      refuse(*names_day, "a yearly rule names a day but no month",
             "name the month, as in 'in december', or write 'every month'");
    }
  }

  /// The grammar refuses these in its own words. A tree that was made by hand must not be misread either.
  [[nodiscard]] bool clauses_fit() const {
    const bool repeats = std::holds_alternative<ast::Every>(syntax_.head);
    if (period_of<ast::CalendarStep>(syntax_) == nullptr && (syntax_.otherwise || !syntax_.at.empty())) return false;
    if (const auto* period = period_of<Duration>(syntax_)) {
      if (*period < limits::shortest_period) return false;
      return !syntax_.offsets || (period->count() % unit_around(*syntax_.offsets) == 0 &&
                                  std::ranges::all_of(syntax_.offsets->values, [](int n) { return n >= 0 && n < 60; }));
    }
    if (syntax_.offsets || (!repeats && !syntax_.allowed.empty())) return false;
    return repeats || std::holds_alternative<ast::Cron>(syntax_.head) ||
           !(syntax_.from || syntax_.until || syntax_.lasting || syntax_.times || !syntax_.forbidden.empty());
  }

  CompiledRule& rule_;
  const ast::Rule& syntax_;
  const Vocabulary& vocabulary_;
  Diagnostics& diagnostics_;
  bool sound_ = true;
};

}  // namespace

bool compile_rule(CompiledRule& rule, const Vocabulary& vocabulary, Diagnostics& diagnostics) {
  return RuleCompiler{rule, vocabulary, diagnostics}.run();
}

}  // namespace sched::evaluation
