// Finds what a rule that never runs conflicts on, by leaving out one clause at a time.
#include <fmt/format.h>

#include <algorithm>

#include "findings.hpp"
#include "probe.hpp"
#include "sched/ast/print.hpp"
#include "set_words.hpp"

namespace sched::explaining {
namespace {

/// Each try may search centuries, so a rule of very many clauses is not tried to the end.
constexpr std::size_t most_clauses_tried = 8;

class Inquest {
 public:
  Inquest(const Timeline& timeline, std::size_t index) : timeline_{timeline}, rule_{timeline.rule(index)} {}

  [[nodiscard]] Diagnostic cause() const {
    for (const auto find : {&Inquest::past_moment, &Inquest::early_end, &Inquest::no_workday, &Inquest::forbidding_set,
                            &Inquest::cron_field, &Inquest::series_part, &Inquest::allowed_set}) {
      if (auto found = (this->*find)()) return *std::move(found);
    }
    return {rule_.span, "no moment meets all of its clauses", "leave clauses out until 'sched explain' shows a run"};
  }

 private:
  /// The first run of the rule once `change` is made to it, in words.
  template <class Change>
  [[nodiscard]] std::optional<std::string> first_run_if(Change change) const {
    ResolvedRule rule = rule_;
    change(rule);
    const auto run = timeline_of({std::move(rule)}, timeline_.start()).next_after(timeline_.start());
    if (!run) return {};
    return instant_words(run->at, rule_.zone);
  }

  [[nodiscard]] std::optional<Diagnostic> past_moment() const {
    const auto* at = std::get_if<ast::At>(&rule_.head);
    const Zone& zone = rule_.zone;
    const auto instant = at != nullptr && at->moment.date ? resolve(at->moment, zone, timeline_.start()) : std::nullopt;
    if (!instant || *instant > timeline_.start()) return {};
    return Diagnostic{at->moment.span, instant_words(*instant, zone) + " has passed",
                      "name a later moment, or remove the job"};
  }

  [[nodiscard]] std::optional<Diagnostic> early_end() const {
    const auto uncounted = [](ResolvedRule& rule) { rule.times.reset(); };
    if (rule_.times && first_run_if(uncounted)) {
      return Diagnostic{rule_.times->span, "its runs count from the date of 'from', and all have passed",
                        "give 'from' a later date, or leave it out to count from the job's start"};
    }
    if (!rule_.until && !rule_.lasting) return {};
    if (const auto day = rule_.coming_day()) {
      if (!rule_.forbidden.empty()) return {};
      if (!day->date) return Diagnostic{rule_.span, "its time has passed today", "write 'next' in place of 'this'"};
      return Diagnostic{rule_.span, "the coming such date is on another weekday, or its time has passed today",
                        "correct the weekday, or add the year"};
    }
    const auto run = first_run_if([](ResolvedRule& rule) {
      rule.times.reset();
      rule.until.reset();
      rule.lasting.reset();
    });
    if (!run) return {};
    return Diagnostic{rule_.until ? rule_.until->span : rule_.lasting->span,
                      "it ends before its next run, which would be on " + *run, "end it later, or remove the job"};
  }

  [[nodiscard]] std::optional<Diagnostic> no_workday() const {
    if (!rule_.workdays || !first_run_if([](ResolvedRule& rule) { rule.workdays.reset(); })) return {};
    return Diagnostic{rule_.span, "the days of 'workdays' leave it no business day to run on",
                      fmt::format("change the rule, or 'workdays: {}'", ast::print(rule_.workdays->set.spelled()))};
  }

  /// The first of `sets` without which the rule would run.
  [[nodiscard]] const ResolvedSet* culprit(std::vector<ResolvedSet> ResolvedRule::* sets) const {
    const std::size_t size = (rule_.*sets).size();
    for (std::size_t i = size; i-- > size - std::min(size, most_clauses_tried);) {
      const auto drop = [&](ResolvedRule& rule) {
        (rule.*sets).erase((rule.*sets).begin() + static_cast<std::ptrdiff_t>(i));
        if (rule.forbidden.empty() && !rule.moves_to_business_day()) rule.otherwise.reset();
      };
      if (first_run_if(drop)) return &(rule_.*sets)[i];
    }
    return nullptr;
  }

  [[nodiscard]] std::optional<Diagnostic> forbidding_set() const {
    const ResolvedSet* set = culprit(&ResolvedRule::forbidden);
    if (set == nullptr) return {};
    const std::string words = forbidden_words(gather(*set));
    return Diagnostic{set->span, fmt::format("it is forbidden {}, and all its runs fall then", words),
                      fmt::format("narrow or remove 'not {}'", ast::print(set->spelled()))};
  }

  [[nodiscard]] std::optional<Diagnostic> cron_field() const {
    const auto* cron = rule_.cron();
    if (cron == nullptr) return {};
    const auto head = [](ResolvedRule& rule) -> ast::Cron& { return std::get<ast::Cron>(rule.head); };
    if (!cron->years.empty() && first_run_if([&](ResolvedRule& rule) { head(rule).years.clear(); })) {
      return Diagnostic{rule_.span, "it has no run left in its years",
                        rule_.foreign ? "change the year" : "change the last field, or leave it out"};
    }
    if (!first_run_if([&](ResolvedRule& rule) { head(rule).month.values = all_months; })) return {};
    return Diagnostic{
        ast::span_over(cron->day, cron->month),
        fmt::format("there is no such day in {}", month_list(cron->month.values, "or")),
        rule_.foreign ? "change the day or the month" : "change the day or the month; 'L' is a month's last day"};
  }

  [[nodiscard]] std::optional<Diagnostic> series_part() const {
    const ast::Series* series = rule_.series();
    if (series == nullptr) return {};
    const auto head = [](ResolvedRule& rule) -> ast::Series& { return std::get<ast::Series>(rule.head); };
    if (!series->excluded.empty() && first_run_if([&](ResolvedRule& rule) { head(rule).excluded.clear(); }))
      return Diagnostic{series->excluded.back().span, "EXDATE takes out every run to come", "remove an EXDATE"};
    if (series->rules.empty()) return Diagnostic{series->span, "all its dates have passed", "add a later RDATE"};
    const ast::RRule& written = series->rules.front();
    const auto endless = [&](ResolvedRule& rule) {
      head(rule).rules.front().count.reset();
      head(rule).rules.front().until.reset();
    };
    if (const auto run = written.count || written.until ? first_run_if(endless) : std::nullopt) {
      return Diagnostic{written.count ? written.count->span : written.until->span,
                        "it ends before its next run, which would be on " + *run, "end it later, or remove the job"};
    }
    return Diagnostic{series->span, "no moment meets all the parts of its RRULE",
                      "leave parts out until 'sched explain' shows a run"};
  }

  [[nodiscard]] std::optional<Diagnostic> allowed_set() const {
    const ResolvedSet* set = culprit(&ResolvedRule::allowed);
    if (set == nullptr) return {};
    const std::string words = allowed_words(gather(*set), {});
    const bool possible = first_run_if([&](ResolvedRule& rule) {
                            rule = {.head = ast::Every{ast::CalendarStep{}},
                                    .allowed = {*set},
                                    .zone = rule_.zone,
                                    .workdays = rule_.workdays};
                          }).has_value();
    return Diagnostic{set->span,
                      fmt::format("{} falls {}", possible ? "no run of the rest of the rule" : "no day to come", words),
                      fmt::format("change or remove '{}'", ast::print(set->spelled()))};
  }

  const Timeline& timeline_;
  const ResolvedRule& rule_;
};

}  // namespace

Diagnostic never_runs(const Timeline& timeline, std::size_t index) {
  Diagnostic cause = Inquest{timeline, index}.cause();
  cause.message.insert(0, "this rule never runs: ");
  return cause;
}

}  // namespace sched::explaining
