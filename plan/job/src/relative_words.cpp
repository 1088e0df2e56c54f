#include "relative_words.hpp"

#include <algorithm>

#include "sched/ast/print.hpp"

namespace sched {
namespace {

void each_relative_date(const ResolvedSet& set, const auto& visit) {
  if (!set.all.has(trait::relative)) return;
  for (const Term& term : set.terms) {
    each_subset(term, [&](const ResolvedSet& inner) { each_relative_date(inner, visit); });
    if (const auto* name = std::get_if<SetReference>(&term.value)) each_relative_date(name->target->set, visit);
    if (const auto* single = std::get_if<ast::SingleDate>(&term.value)) visit(single->date);
    if (const auto* range = std::get_if<ast::DateRange>(&term.value)) {
      visit(range->first);
      visit(range->last);
    }
  }
}

}  // namespace

std::set<std::string> relative_words(const Schedule& schedule, Instant start, Instant later) {
  std::set<std::string> words;
  for (std::size_t index = 0; index < schedule.size(); ++index) {
    const ResolvedRule rule = schedule.rule(index);
    const auto add = [&](std::string spelling, const ast::Moment& moment) {
      if (!moment.date || resolve(moment, rule.zone, start) != resolve(moment, rule.zone, later))
        words.insert(std::move(spelling));
    };
    if (schedule.is_single_day(index)) {
      const auto* once = std::get_if<ast::At>(&rule.head);
      add(schedule.canonical(index), once != nullptr ? once->moment : ast::Moment{});
      continue;
    }
    if (rule.has_dated_from()) add("from " + ast::print(*rule.from), *rule.from);
    if (rule.until) add("until " + ast::print(*rule.until), *rule.until);
    if (rule.lasting) add("for", rule.anchor());
    const auto add_date = [&](const ast::Date& date) {
      if (ast::is_relative(date)) add(ast::print(ast::Moment{date}), {date});
    };
    for (const ResolvedSet& set : rule.allowed) each_relative_date(set, add_date);
    for (const ResolvedSet& set : rule.forbidden) each_relative_date(set, add_date);
  }
  return words;
}

bool takes_phase_from_start(const Schedule& schedule) {
  return std::ranges::any_of(schedule.rules(), [](const ResolvedRule& rule) {
    if (rule.has_dated_from()) return false;
    if (const ast::Series* series = rule.series()) return !series->start;
    return rule.step().count > 1 || (rule.is_phased() && rule.period() > std::chrono::days{1});
  });
}

}  // namespace sched
