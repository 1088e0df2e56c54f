#include "relative_words.hpp"

#include <algorithm>
#include <map>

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

/// Each with whether it is surely meant from `at`: a date with no year may as well be the one just past. A `for` is
/// given without its length, since a change of that moves only its end.
std::map<std::string, bool> relative_words(const Schedule& schedule, Instant start, Instant at) {
  std::map<std::string, bool> words;
  for (std::size_t index = 0; index < schedule.size(); ++index) {
    const ResolvedRule rule = schedule.rule(index);
    const auto add = [&](std::string spelling, const ast::Moment& moment) {
      const Instant then = resolve(moment, rule.zone, start).value_or(at);
      const Instant now = resolve(moment, rule.zone, at).value_or(at);
      if (moment.date && then == now) return;
      words.emplace(std::move(spelling), !moment.date || !ast::recurs(*moment.date) || now - at < at - then);
    };
    if (schedule.is_single_day(index)) {
      ast::Rule day = rule.spelled();
      day.preset.clear();
      day.zone.reset();
      const auto* once = std::get_if<ast::At>(&rule.head);
      add(ast::print(day), once != nullptr ? once->moment : ast::Moment{});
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

/// Whether another start would shift its phase, change its count, or hide a run that is moved into the past.
bool needs_its_start(const Schedule& schedule) {
  return schedule.moves_runs() || std::ranges::any_of(schedule.rules(), [](const ResolvedRule& rule) {
           if (rule.has_dated_from()) return static_cast<bool>(rule.times);
           if (const ast::Series* series = rule.series()) return !series->start;
           return rule.step().count > 1 || (rule.is_phased() && rule.period() > std::chrono::hours{1});
         });
}

}  // namespace

std::optional<NewWords> new_relative_words(const Schedule& before, const Schedule& after, Instant start, Instant at) {
  auto words = relative_words(after, start, at);
  if (words.empty()) return std::nullopt;
  std::size_t kept = 0;
  for (const auto& [old, sure] : relative_words(before, start, at)) kept += words.erase(old);
  if (words.empty()) return std::nullopt;
  const bool sure = std::ranges::all_of(words, [](const auto& word) { return word.second; });
  return NewWords{words.begin()->first, sure && kept == 0 && !(needs_its_start(before) && needs_its_start(after))};
}

}  // namespace sched
