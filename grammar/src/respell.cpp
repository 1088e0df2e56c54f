#include "sched/grammar/respell.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sched/ast/limits.hpp"
#include "sched/ast/print.hpp"
#include "sched/grammar/parse.hpp"
#include "sched/text/names.hpp"
#include "schedule/factor.hpp"

namespace sched::grammar {
namespace {

using Items = std::vector<ast::Item>;
using NamedSets = NameMap<Items>;

NamedSets read_sets(std::string_view text) {
  NamedSets sets;
  Diagnostics ignored;
  const auto take = [&](ast::Statement&& statement) {
    if (auto* set = std::get_if<ast::SetDefinition>(&statement)) sets[set->name.value] = std::move(set->set.items);
  };
  parse_plan(text, take, ignored);
  return sets;
}

/// Appends `items` with each name replaced by its items. `used` holds the names that this block has already taken in.
void write_out(const Items& items, const NamedSets& sets, NameMap<bool>& used, Items& out) {
  for (const ast::Item& item : items) {
    const auto* name = std::get_if<ast::SetName>(&item.value);
    const auto named = name ? sets.find(name->name) : sets.end();
    if (named != sets.end()) {
      if (!std::exchange(used[name->name], true)) write_out(named->second, sets, used, out);
    } else if (const auto* group = std::get_if<ast::Set>(&item.value)) {
      ast::Set own;
      NameMap<bool> used_within;
      write_out(group->items, sets, used_within, own.items);
      out.push_back({std::move(own)});
    } else {
      out.push_back(item);
    }
  }
}

/// Appends the groups that forbid what `group` did, when its dates were an alternative to its other days.
/// Returns whether it had both.
bool split_group(const Items& group, Items& out) {
  ast::Set dates;
  ast::Set days;
  Items times;
  bool mixed = false;
  for (const ast::Item& item : group) {
    if (const auto* inner = std::get_if<ast::Set>(&item.value)) {
      mixed |= split_group(inner->items, out);
    } else if (is_one_of<ast::Time, ast::Window>(item)) {
      times.push_back(item);
    } else {
      (is_one_of<ast::SingleDate, ast::DateRange>(item) ? dates : days).items.push_back(item);
    }
  }
  mixed |= !dates.items.empty() && !days.items.empty();
  const bool times_alone = dates.items.empty() && days.items.empty() && !times.empty();
  if (times_alone) out.push_back({ast::Set{times}});
  for (ast::Set* part : {&dates, &days}) {
    if (part->items.empty()) continue;
    part->items.insert(part->items.end(), times.begin(), times.end());
    out.push_back({std::move(*part)});
  }
  return mixed;
}

void split_forbidden_groups(ast::Set& forbidden, const NamedSets& sets) {
  Items respelled;
  for (const ast::Item& item : forbidden.items) {
    Items whole;
    NameMap<bool> used;
    write_out({item}, sets, used, whole);
    Items split;
    bool mixed = false;
    for (const ast::Item& part : whole) {
      const auto* group = std::get_if<ast::Set>(&part.value);
      if (group) mixed |= split_group(group->items, split);
      if (!group) split.push_back(part);
    }
    if (!mixed) split = {item};
    respelled.insert(respelled.end(), split.begin(), split.end());
  }
  forbidden.items = std::move(respelled);
}

/// Makes a `for` with no `from` count from midnight, without any other effect of `from`: a date there gives a week,
/// month or year its day and spends `N times`, and a time there stops a short period from restarting in each window.
void count_from_midnight(ast::Rule& rule) {
  const auto* every = std::get_if<ast::Every>(&rule.head);
  const auto* step = every ? std::get_if<ast::CalendarStep>(&every->period) : nullptr;
  const auto may_hold_windows = [](const ast::Set& set) {
    return holds<ast::Window, ast::Set, ast::SetName>(set.items);
  };
  if (!rule.times && (!step || step->unit == ast::CalendarUnit::day)) {
    rule.from = ast::Moment{.date = ast::RelativeDate{0}};
  } else if (!every || step || std::ranges::none_of(rule.allowed, may_hold_windows)) {
    rule.from = ast::Moment{.time = Duration{}};
  } else {
    // No date can be written as months from today, so these count by their mean length.
    const ast::Length length = *std::exchange(rule.lasting, {});
    const Duration last =
        std::chrono::round<std::chrono::days>(length.months) + length.days + length.elapsed - Duration{1};
    const auto days = std::chrono::floor<std::chrono::days>(last);
    const auto ahead = static_cast<int>(std::min<std::int64_t>(days.count(), limits::days_ahead));
    rule.until = ast::Moment{.date = ast::RelativeDate{ahead}, .time = last - days};
  }
}

/// The job's name and action as typed, around `rules`.
std::string with_rules(std::string_view job_text, std::string_view rules) {
  Lexer lexer{job_text};
  lexer.read_all(0);
  const auto label = lexer.tokens.begin();
  const auto action = std::ranges::find(lexer.tokens, Tok::do_, &Token::kind);
  const bool named = label != lexer.tokens.end() && label->kind == Tok::label;
  return fmt::format("{}{}{}{}{}", job_text.substr(0, named ? label->span.end : 0), named ? " " : "", rules,
                     action == lexer.tokens.end() ? "" : " ",
                     action == lexer.tokens.end() ? "" : job_text.substr(action->span.begin));
}

/// Whether a job that does not parse seems to have an `after JOBS`, which its canonical rules leave out.
bool waits_for_jobs(std::string_view job_text) {
  Lexer lexer{job_text};
  lexer.read_all(0);
  const auto action = std::ranges::find(lexer.tokens, Tok::do_, &Token::kind);
  return action != std::adjacent_find(lexer.tokens.begin(), action, [](const Token& word, const Token& next) {
           return word.kind == Tok::after && next.kind != Tok::number && next.kind != Tok::clock &&
                  next.kind != Tok::every;
         });
}

}  // namespace

std::string respell_rules(std::string_view canonical_v1, std::string_view sets_v1) {
  Diagnostics ignored;
  std::optional<ast::Job> job = parse_phrase(canonical_v1, ignored);
  if (!job) return std::string{canonical_v1};
  const NamedSets sets = read_sets(sets_v1);
  const std::string before = ast::print(job->schedule);
  for (ast::Rule& rule : job->schedule.rules) {
    if (rule.lasting && !rule.from) count_from_midnight(rule);
    for (ast::Set& forbidden : rule.forbidden) split_forbidden_groups(forbidden, sets);
  }
  const std::string after = ast::print(job->schedule);
  return after == before ? std::string{canonical_v1} : after;
}

std::string respell_job(std::string_view job_text_v1, std::string_view canonical_v1, std::string_view sets_v1) {
  const std::string rules = respell_rules(canonical_v1, sets_v1);
  Diagnostics ignored;
  const std::optional<ast::Job> job = parse_phrase(job_text_v1, ignored);
  if (job && ast::print(job->schedule) == rules) return std::string{job_text_v1};
  return with_rules(job_text_v1, rules);
}

std::string keep_times(std::string_view job_text, std::string_view canonical) {
  const auto says = [&](std::string_view word) { return canonical.find(word) != std::string_view::npos; };
  if (!says(" until ") && !says(" for ") && !says(" not ")) return std::string{job_text};
  Diagnostics ignored;
  std::optional<ast::Job> job = parse_phrase(job_text, ignored);
  if (!job) return waits_for_jobs(job_text) ? std::string{job_text} : with_rules(job_text, canonical);
  const auto ends = [](const ast::Job& one) {
    return std::ranges::count_if(one.schedule.rules,
                                 [](const ast::Rule& rule) { return static_cast<bool>(rule.until); });
  };
  const auto stored = says(" until ") && !job->schedule.rules.empty() ? parse_phrase(canonical, ignored) : std::nullopt;
  if (!stored || ends(*stored) == ends(*job)) return std::string{job_text};
  job->schedule = stored->schedule;
  return ast::print(ast::Statement{*std::move(job)});
}

}  // namespace sched::grammar
