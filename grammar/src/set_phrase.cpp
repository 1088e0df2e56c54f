#include "set_phrase.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "phrase_actions.hpp"
#include "sched/ast/limits.hpp"

namespace sched::grammar {
namespace {

using FactorKind = Factor::Kind;

bool same_class(const Factor& a, const Factor& b) { return a.is_time() == b.is_time() && a.is_day() == b.is_day(); }
bool is_simple(const Factor& factor) { return factor.kind <= FactorKind::weekday; }
Span span_over(std::span<const Factor> some) { return {some.front().span.begin, some.back().span.end}; }

void append_items(std::vector<ast::Item>& to, std::vector<ast::Item> from) {
  if (to.empty()) {
    to = std::move(from);
  } else {
    std::ranges::move(from, std::back_inserter(to));
  }
}

void each_term(std::span<Factor> factors, auto take) {
  for (auto begin = factors.begin(); begin != factors.end();) {
    const auto end = std::find_if(begin + 1, factors.end(), [](const Factor& factor) { return factor.begins_term; });
    take(std::span<Factor>{begin, end});
    begin = end;
  }
}

/// Adds factors that narrow each other. Those of different simple kinds share a block, and a window shares the block
/// of its days, since a window that runs past midnight belongs to the day on which it opens.
void add_narrowing(std::span<Factor> factors, ast::Rule& rule) {
  std::optional<std::size_t> shared;
  unsigned kinds_shared = 0;
  for (const bool times : {false, true}) {
    for (Factor& factor : factors) {
      if (factor.is_time() != times) continue;
      if (factor.kind == FactorKind::clock) {
        if (!rule.at.empty())
          refuse(factor.span, "this rule already has its times of day", "join times with 'and', and rules with 'also'");
        rule.at.reserve(factor.items.size());
        for (const ast::Item& item : factor.items)
          rule.at.push_back({std::get<ast::Time>(item.value).of_day, item.span});
        continue;
      }
      if (times && !shared && !rule.allowed.empty() &&
          !holds<ast::Time, ast::Window, ast::Set, ast::SetName>(rule.allowed[0].items))
        shared = 0;
      const unsigned bit = 1U << static_cast<unsigned>(factor.kind);
      if (!is_simple(factor) || !shared || (kinds_shared & bit) != 0) {
        if (is_simple(factor) && !shared) shared = rule.allowed.size();
        rule.allowed.push_back({std::move(factor.items), factor.span});
      } else {
        ast::Set& set = rule.allowed[*shared];
        append_items(set.items, std::move(factor.items));
        set.span = {std::min(set.span.begin, factor.span.begin), std::max(set.span.end, factor.span.end)};
      }
      kinds_shared |= bit;
    }
  }
}

}  // namespace

Factor::Kind kind_of(Piece& member) {
  if (member.role == Role::clock) return FactorKind::clock;
  if (member.role == Role::block) return FactorKind::block;
  const std::span<const ast::Item> item{&member.item(), 1};
  if (holds<ast::Window>(item)) return FactorKind::window;
  if (holds<ast::WeeklyWindow>(item)) return FactorKind::date;
  if (holds<ast::Weekdays, ast::RankedWeekday>(item)) return FactorKind::weekday;
  if (holds<ast::MonthDays, ast::NearestWeekday, ast::BusinessDay>(item)) return FactorKind::month_day;
  if (holds<ast::Months>(item)) return FactorKind::month;
  return holds<ast::SetName>(item) ? FactorKind::name : FactorKind::date;
}

void SetPhrase::add(Piece& member, Link link) {
  Factor next{kind_of(member), link, false, member.traits, member.traits, member.span};
  const bool joined = link.joint != Link::Joint::none && link.adjacent && !link.only;
  Factor* last = factors.empty() ? nullptr : &factors.back();
  const bool listed = last && link.adjacent && last->kind == next.kind && next.kind < FactorKind::name &&
                      (joined || (!link.has_word() && !member.has(Piece::whole_months)));
  Factor& target = listed ? *last : next;
  if (next.kind == FactorKind::block) {
    next.items = std::move(member.item_as<ast::Set>()->items);
    if (next.items.empty()) refuse(member.span, "this block is empty");
  } else if (next.kind == FactorKind::clock) {
    target.items.push_back({ast::Time{time_of_day(member)}, member.span});
  } else {
    target.items.push_back(std::move(member.item()));
  }
  if (listed) {
    traits_before_last_ = std::exchange(last->last_traits, member.traits);
    last->traits |= member.traits;
    last->span.end = member.span.end;
    return;
  }
  if (last && link.adjacent && !joined && !link.has_word()) bind_last_weekday(next);
  next.begins_term = last && joined && (link.joint == Link::Joint::and_ || !comma_narrows(next));
  if (next.begins_term) term_begin_ = factors.size();
  factors.add(std::move(next));
}

/// `weekdays, 9am to 5pm` and `every january, on the 1st` list nothing.
bool SetPhrase::comma_narrows(const Factor& next) const {
  const std::span<const Factor> term = std::span{factors}.subspan(term_begin_);
  if (std::ranges::any_of(term, [&](const Factor& factor) { return same_class(factor, next); })) return false;
  return next.is_time() || next.link.has_word() || std::ranges::all_of(term, &Factor::is_time);
}

/// In `sundays and friday the 13th` the 13th belongs to the friday alone.
void SetPhrase::bind_last_weekday(const Factor& next) {
  Factor& list = factors.back();
  if (list.kind != FactorKind::weekday || list.items.size() < 2 || (list.last_traits & Piece::singular) == 0) return;
  const bool one_day = next.kind == FactorKind::month_day && next.has(Piece::singular);
  const bool after_plural =
      (traits_before_last_ & Piece::plural) != 0 && reader_.lexer.text[list.items.end()[-2].span.end - 1] == 's';
  if (!one_day && (next.kind != FactorKind::window || !after_plural)) return;
  Factor last{FactorKind::weekday, {}, true, list.last_traits, list.last_traits, list.items.back().span,
              {list.items.back()}};
  list.items.pop_back();
  list.span.end = list.items.back().span.end;
  term_begin_ = factors.size();
  factors.add(std::move(last));
}

/// Takes out what comes before or after a whole sum and so holds for all of it: `monday and the 1st at 9am`.
std::vector<Factor> SetPhrase::take_shared() {
  std::vector<Factor> shared;
  const auto stands_alone = [&](const Factor& factor, std::span<const Factor> others) {
    return std::ranges::none_of(others, [&](const Factor& other) {
      return factor.kind >= FactorKind::date ? other.kind == factor.kind : same_class(factor, other);
    });
  };
  while (!factors.back().begins_term && (factors.back().is_time() || factors.back().link.has_word()) &&
         stands_alone(factors.back(), std::span{factors}.first(term_begin_))) {
    shared.push_back(factors.take_last());
  }
  std::ranges::reverse(shared);
  const Factor* second_term = std::ranges::find_if(factors, &Factor::begins_term);
  Factor* kept = factors.begin();
  for (; kept + 1 != second_term && !kept->is_day() && stands_alone(*kept, {second_term, std::as_const(factors).end()});
       ++kept) {
    shared.push_back(std::move(*kept));
  }
  factors.erase(factors.begin(), kept);
  return shared;
}

/// Adds the groups that match what all factors of `term` do.
void SetPhrase::add_product(std::span<Factor> term, std::vector<ast::Item>& items) const {
  const Span span = span_over(term);
  ast::Set own{{}, span};
  std::vector<ast::Item> times;
  std::vector<ast::Item> groups;
  unsigned kinds = 0;
  const auto days = std::ranges::count_if(term, [](const Factor& factor) { return !factor.is_time(); });
  for (Factor& factor : term) {
    const unsigned bit = factor.is_time() ? 1U : 1U << static_cast<unsigned>(factor.kind);
    const bool has_times = factor.kind == FactorKind::block && holds<ast::Time, ast::Window>(factor.items);
    if ((kinds & bit) != 0 || (!is_simple(factor) && days > 1) || (has_times && term.size() > 1)) {
      reader_.complain(span, "cannot be one member of a list",
                       "write the set in brackets, or give it a rule of its own with 'also'");
    }
    kinds |= bit;
    for (ast::Item& item : factor.items) {
      const bool is_time = holds<ast::Time, ast::Window>({&item, 1});
      (is_time ? times : std::holds_alternative<ast::Set>(item.value) ? groups : own.items).push_back(std::move(item));
    }
  }
  if (!own.items.empty() || groups.empty()) groups.push_back({std::move(own), span});
  if (groups.size() * times.size() > limits::rule_bytes) {
    refuse(span, fmt::format("this pairs more days and times than the limit of {}", limits::rule_bytes));
  }
  for (ast::Item& group : groups) {
    std::vector<ast::Item>& members = std::get<ast::Set>(group.value).items;
    if (!times.empty() && holds<ast::Time, ast::Window>(members)) {
      reader_.complain(span, "has times both inside and outside a group", "give it a rule of its own with 'also'");
    }
    append_items(members, times);
  }
  append_items(items, std::move(groups));
}

void SetPhrase::add_sum(ast::Rule& rule) {
  ast::Set sum{{}, span_over(factors)};
  const auto is_clock = [](const Factor& factor) { return factor.kind == FactorKind::clock; };
  const bool timed = std::ranges::any_of(factors, is_clock);
  each_term(factors, [&](std::span<Factor> term) {
    if (timed && std::ranges::none_of(term, is_clock)) {
      reader_.complain(span_over(term), "has no time of day, but another part of the list has",
                       "give each part its 'at', or write one 'at' after them all");
    }
    if (term.size() == 1 && term[0].kind == FactorKind::date) return append_items(sum.items, std::move(term[0].items));
    add_product(term, sum.items);
  });
  rule.allowed.push_back(std::move(sum));
}

void SetPhrase::check_days() const {
  for (const Factor& factor : factors) {
    for (const ast::Item& item : factor.items) check_month_days(reader_, item);
  }
}

/// Refuses a comma between days and something else, unless it is plain that they make a list.
void SetPhrase::check_commas() const {
  for (std::size_t at = 1; at < factors.size(); ++at) {
    const Factor& before = factors[at - 1];
    const Factor& factor = factors[at];
    const bool comma = factor.begins_term && factor.link.joint == Link::Joint::comma;
    if (!comma || before.is_time() || same_class(before, factor)) continue;
    if (factor.kind != FactorKind::month && std::ranges::any_of(factors.begin(), &before, &Factor::is_day)) continue;
    reader_.complain({before.span.begin, factor.span.end}, "is ambiguous: the two may add up or narrow each other",
                     "write 'and' for either, or 'in' or 'on' for both at once");
  }
}

void SetPhrase::allow(ast::Rule& rule) {
  check_days();
  if (!adds_up()) return add_narrowing(factors, rule);
  check_commas();
  std::vector<Factor> shared = take_shared();
  add_sum(rule);
  add_narrowing(shared, rule);
}

void SetPhrase::forbid(ast::Rule& rule) {
  check_days();
  ast::Set set{{}, span_over(factors)};
  each_term(factors, [&](std::span<Factor> term) {
    if (term.size() == 1) return append_items(set.items, std::move(term[0].items));
    add_product(term, set.items);
  });
  rule.forbidden.push_back(std::move(set));
  factors.clear();
  term_begin_ = 0;
}

}  // namespace sched::grammar
