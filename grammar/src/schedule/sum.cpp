// Factors to the blocks and groups that mean the same.
#include <functional>

#include "sched/ast/limits.hpp"
#include "schedule/draft.hpp"
#include "schedule/ranked_days.hpp"

namespace sched::grammar {
namespace {

using Kind = Factor::Kind;
using Factors = std::span<Factor>;

Span span_over(Factors some) { return joined(some.front().span, some.back().span); }
unsigned bit_of(Kind kind) { return 1U << static_cast<unsigned>(kind); }

/// Takes the first term off `factors`.
Factors take_term(Factors& factors) {
  const Factors term{factors.begin(),
                     std::find_if(factors.begin() + 1, factors.end(), std::mem_fn(&Factor::begins_term))};
  factors = factors.subspan(term.size());
  return term;
}

void add_times(const Factor& times, ast::Rule& rule) {
  if (!rule.at.empty())
    refuse(times.span, "this rule already has its times of day", "join times with 'and', and rules with 'also'");
  rule.at.reserve(times.clocks.size());
  for (const ClockTime& clock : times.clocks) rule.at.push_back({clock.time(), clock.span});
}

/// Adds factors that narrow each other. Those of different simple kinds share a block, and a window shares the block
/// of its days, since a window that runs past midnight belongs to the day on which it opens.
void add_narrowing(std::initializer_list<Factors> runs, ast::Rule& rule) {
  std::optional<std::size_t> shared;
  unsigned kinds_shared = 0;
  const auto add = [&](Factor& factor) {
    if (factor.kind == Kind::clock) return add_times(factor, rule);
    if (factor.is_time() && !shared && !rule.allowed.empty() &&
        !holds<ast::Time, ast::Window, ast::WeeklyWindow, ast::Set, ast::SetName, ast::SetFile, ast::Difference>(
            rule.allowed[0].items))
      shared = 0;
    if (!factor.is_simple() || !shared || (kinds_shared & bit_of(factor.kind)) != 0) {
      if (factor.is_simple() && !shared) shared = rule.allowed.size();
      rule.allowed.push_back({take_items(factor), factor.span});
    } else {
      ast::Set& set = rule.allowed[*shared];
      append(set.items, take_items(factor));
      set.span = {std::min(set.span.begin, factor.span.begin), std::max(set.span.end, factor.span.end)};
    }
    kinds_shared |= bit_of(factor.kind);
  };
  for (const bool times : {false, true}) {
    for (const Factors run : runs) {
      for (Factor& factor : run) {
        if (factor.is_time() == times) add(factor);
      }
    }
  }
}

/// Adds the groups that match what all factors of `term` do.
void add_product(const Match& match, Factors term, std::vector<ast::Item>& items) {
  const Span span = span_over(term);
  ast::Set own{{}, span};
  std::vector<ast::Item> times;
  std::vector<ast::Item> groups;
  unsigned kinds = 0;
  const auto days = std::ssize(term) - std::ranges::count_if(term, &Factor::is_time);
  for (Factor& factor : term) {
    const unsigned bit = bit_of(factor.is_time() ? Kind::clock : factor.kind);
    const bool has_times = factor.kind == Kind::block && holds<ast::Time, ast::Window, ast::Difference>(factor.items);
    if ((kinds & bit) != 0 || (!factor.is_simple() && days > 1) || (has_times && term.size() > 1)) {
      match.complain(span, "cannot be one member of a list",
                     "write the set in brackets, or give it a rule of its own with 'also'");
    }
    kinds |= bit;
    for (ast::Item& item : take_items(factor)) {
      const bool is_time = is_one_of<ast::Time, ast::Window>(item);
      (is_time ? times : std::holds_alternative<ast::Set>(item.value) ? groups : own.items).push_back(std::move(item));
    }
  }
  if (!own.items.empty() || groups.empty()) groups.push_back({std::move(own), span});
  if (groups.size() * times.size() > limits::rule_bytes)
    refuse(span, fmt::format("this pairs more days and times than the limit of {}", limits::rule_bytes));
  for (ast::Item& group : groups) {
    std::vector<ast::Item>& members = std::get<ast::Set>(group.value).items;
    if (!times.empty() && holds<ast::Time, ast::Window>(members))
      match.complain(span, "has times both inside and outside a group", "give it a rule of its own with 'also'");
    append(members, std::vector{times});
  }
  append(items, std::move(groups));
}

ast::Set allowed_sum(const Match& match, Factors factors) {
  ast::Set sum{{}, span_over(factors)};
  const auto is_timed = [](Factors some) { return std::ranges::count(some, Kind::clock, &Factor::kind) > 0; };
  for (const bool timed = is_timed(factors); !factors.empty();) {
    const Factors term = take_term(factors);
    if (timed && !is_timed(term)) {
      match.complain(span_over(term), "has no time of day, but another part of the list has",
                     "give each part its 'at', or write one 'at' after them all");
    }
    const bool lists_dates = term.size() == 1 && term[0].kind == Kind::date;
    lists_dates ? append(sum.items, std::move(term[0].items)) : add_product(match, term, sum.items);
  }
  return sum;
}

/// Whether no other factor says anything of the same sort, so that it can hold for them all.
bool stands_alone(const Factor& factor, Factors others) {
  return std::ranges::none_of(others, [&](const Factor& other) {
    return factor.is_simple() ? same_class(factor, other) : other.kind == factor.kind;
  });
}

constexpr unsigned whole_week = 0x7f;

/// A bit for each weekday on which the item may fall.
unsigned weekdays_of(const ast::Item& item) {
  if (const auto* ranked = std::get_if<ast::RankedWeekday>(&item.value)) return 1U << ranked->weekday.c_encoding();
  const auto* range = std::get_if<ast::Weekdays>(&item.value);
  if (!range || range->business) return whole_week;
  unsigned days = 1U << range->last.c_encoding();
  for (auto day = range->first; day != range->last; ++day) days |= 1U << day.c_encoding();
  return days;
}

/// A `not` holds for a whole sum. Refuses one that seems meant for one term: it leaves nothing of another, or it stands
/// within its own, as in `weekdays except holidays at 9am and saturday at 10am`, and may touch a later one.
void check_reach(const Match& match, Factors factors, const ast::Set& forbidden, bool moves_runs) {
  unsigned touched = 0;
  unsigned covered = 0;
  for (const ast::Item& item : forbidden.items) {
    touched |= weekdays_of(item);
    if (const auto* range = std::get_if<ast::Weekdays>(&item.value); range && !range->business)
      covered |= weekdays_of(item);
  }
  const auto is_touched = [&](const ast::Item& item) { return (weekdays_of(item) & touched) != 0; };
  const auto is_covered = [&](const ast::Item& item) {
    return (weekdays_of(item) & ~covered) == 0 || std::ranges::count(forbidden.items, item) > 0;
  };
  const auto next =
      std::ranges::find_if(factors, [&](const Factor& one) { return one.span.begin >= forbidden.span.end; });
  const bool within = factors.end() - next > 2 && next->is_time() && next[1].begins_term();
  for (const Factor& factor : factors) {
    if (factor.is_time()) continue;
    if ((!moves_runs && std::ranges::all_of(factor.items, is_covered)) ||
        (within && &factor > &*next && factor.begins_term() && std::ranges::any_of(factor.items, is_touched))) {
      match.complain(factor.span,
                     fmt::format("is ambiguous: the exception for {} may hold here too, or only in another part",
                                 match.quoted(forbidden.span)),
                     "give each part a rule of its own, with its own exceptions, and join them with 'also'");
    }
  }
}

}  // namespace

Factor::Kind kind_of(const ast::Item& item) {
  if (is_one_of<ast::Window>(item)) return Kind::window;
  if (is_one_of<ast::Weekdays, ast::RankedWeekday>(item)) return Kind::weekday;
  if (is_one_of<ast::MonthDays, ast::NearestWeekday, ast::BusinessDay>(item)) return Kind::month_day;
  if (is_one_of<ast::Months>(item)) return Kind::month;
  if (is_one_of<ast::IsoWeeks>(item)) return Kind::week;
  return is_one_of<ast::SetName, ast::SetFile>(item) ? Kind::name : Kind::date;
}

Factor factor_of(ast::Item&& item, Repetition recurrence, Wording wording) {
  Factor factor{.kind = kind_of(item), .recurrence = recurrence, .wording = wording, .span = item.span};
  factor.items.push_back(std::move(item));
  return factor;
}

void append(std::vector<ast::Item>& to, std::vector<ast::Item>&& from) {
  if (to.empty()) return to.swap(from);
  std::ranges::move(from, std::back_inserter(to));
}

std::vector<ast::Item> take_items(Factor& factor) {
  for (const ClockTime& clock : factor.clocks) factor.items.push_back({ast::Time{clock.time()}, clock.span});
  return std::move(factor.items);
}

bool is_pause(const Sum& sum, const Factor& next) {
  bool only_times = true;
  for (auto factor = sum.factors.rbegin(); factor != sum.factors.rend(); ++factor) {
    if (same_class(*factor, next)) return false;
    only_times = only_times && factor->is_time();
    if (factor->begins_term()) break;
  }
  return next.is_time() || next.has_lead() || only_times;
}

bool Sum::names_recurring_days() const {
  return std::ranges::any_of(factors, [](const Factor& factor) {
    return factor.kind == Kind::date ? holds<ast::DateRange, ast::WeeklyWindow>(factor.items)
                                     : factor.is_simple() && !factor.is_time();
  });
}

void Sum::allow(const Match& match, ast::Rule& rule) {
  for (const Factor& factor : factors) check_month_days(match, factor.items);
  const Factors all{factors.data(), factors.size()};
  if (!adds_up()) return add_narrowing({all}, rule);
  for (const ast::Set& forbidden : rule.forbidden) check_reach(match, all, forbidden, rule.otherwise.has_value());
  // What comes before or after the whole sum holds for all of it: `monday and the 1st at 9am`.
  const auto second_term = std::ranges::find_if(all, &Factor::begins_term);
  const auto last_term = std::find_if(all.rbegin(), all.rend(), std::mem_fn(&Factor::begins_term)).base() - 1;
  auto begin = all.begin();
  auto end = all.end();
  while (end - 1 != last_term && (end[-1].is_time() || end[-1].has_lead()) && stands_alone(end[-1], {begin, last_term}))
    --end;
  while (begin + 1 != second_term && !begin->is_day() && stands_alone(*begin, {second_term, end})) ++begin;
  rule.allowed.push_back(allowed_sum(match, {begin, end}));
  add_narrowing({{end, all.end()}, {all.begin(), begin}}, rule);
}

void Sum::forbid(const Match& match, ast::Rule& rule) {
  Factors rest{factors.data(), factors.size()};
  ast::Set set{{}, span_over(rest)};
  for (const Factor& factor : factors) check_month_days(match, factor.items);
  while (!rest.empty()) {
    const Factors term = take_term(rest);
    if (term.size() > 1) {
      add_product(match, term, set.items);
    } else if (holds<ast::Difference>(term[0].items)) {
      rule.forbidden.push_back({take_items(term[0]), term[0].span});
    } else {
      append(set.items, take_items(term[0]));
    }
  }
  if (!set.items.empty()) rule.forbidden.push_back(std::move(set));
}

}  // namespace sched::grammar
