// A rule while its clauses are being read. Plain clauses go straight into the ast::Rule; what only the whole rule can
// settle waits here.
#pragma once

#include <optional>

#include "sched/ast/limits.hpp"
#include "schedule/factor.hpp"

namespace sched::grammar {

/// A set written without brackets: terms that add up, each of factors that narrow each other.
struct Sum {
  List<Factor> factors;

  [[nodiscard]] bool adds_up() const { return std::ranges::any_of(factors, &Factor::begins_term); }
  /// Whether it has days that come back, outside brackets and names.
  [[nodiscard]] bool names_recurring_days() const;
  /// Moves the factors into the rule's allowed sets and `at` times.
  void allow(const Match& match, ast::Rule& rule);
  /// Moves them into one forbidden set.
  void forbid(const Match& match, ast::Rule& rule);
};

/// Whether a comma before `next` lists nothing: `weekdays, 9am to 5pm`, `every january, on the 1st`.
[[nodiscard]] bool is_pause(const Sum& sum, const Factor& next);

/// Whether both are times, both months or both days.
inline bool same_class(const Factor& a, const Factor& b) {
  return a.is_time() == b.is_time() && a.is_day() == b.is_day();
}

struct Period {
  enum class Wording : std::uint8_t {
    plain,
    scoping,       ///< `of every month`
    quarterly,     ///< A monthly period that keeps to four months.
    each_quarter,  ///< The same, and its days may count from the quarter's end.
  };
  ast::Every every;
  Wording wording = Wording::plain;

  [[nodiscard]] bool is_quarterly() const { return wording == Wording::quarterly || wording == Wording::each_quarter; }
};

using Count = ast::Clause<std::uint32_t>;

struct RuleDraft {
  explicit RuleDraft(ast::Rule& target) : rule(target) {}

  ast::Rule& rule;
  Sum allowed;
  std::optional<Span> head;          ///< Of a cron expression, a delay or `startup`.
  std::optional<Period> period;      ///< The shortest.
  std::optional<Period> longer;      ///< A second period: `every hour every day`.
  std::optional<Count> frequency;    ///< `twice a day`
  std::optional<Count> loose_count;  ///< `once`, `twice`, with no word to say of what.
  std::optional<ast::Clause<Daypart>> daypart;
  std::optional<ast::Clause<std::chrono::minutes>> utc_offset;
  std::optional<Span> every;         ///< `every SET`
  std::optional<Span> joined_every;  ///< `and every SET`
  std::optional<Span> at_after_not;  ///< `not sunday at 13:00`
  std::optional<Span> until_at;      ///< `until 28 feb at 9am`
  std::optional<Span> forever;
  std::optional<Span> for_the_next;                  ///< `for the next 2 hours`, which counts from the start.
  std::optional<ast::Clause<int>> rank_after_every;  ///< `every 2nd tuesday`
  std::optional<ast::Clause<int>> rank_after_not;    ///< `except the first`
  std::optional<ClockTime> loose_after_not;          ///< `except at 8`
  bool recurs = false;                               ///< `of the month`, `mornings`
  bool forbids_days = false;                         ///< `except weekends`

  /// The first allowed factor of that kind, recurrence or wording, or null.
  [[nodiscard]] const Factor* find(Factor::Kind kind) const { return find(kind, &Factor::kind); }
  [[nodiscard]] const Factor* find(Repetition recurrence) const { return find(recurrence, &Factor::recurrence); }
  [[nodiscard]] const Factor* find(Wording wording) const { return find(wording, &Factor::wording); }
  [[nodiscard]] const Factor* find_day() const { return find(true, &Factor::is_day); }
  [[nodiscard]] std::ptrdiff_t count_days() const { return std::ranges::count_if(allowed.factors, &Factor::is_day); }

 private:
  [[nodiscard]] const Factor* find(auto value, auto member) const {
    const auto found = std::ranges::find(allowed.factors, value, member);
    return found == allowed.factors.end() ? nullptr : &*found;
  }
};

/// Decides the rule's head, and refuses clauses that do not fit it, or fit in two ways.
void finish_rule(const Match& match, RuleDraft& draft);
/// Gives the rule its span, which is limited.
inline void place_rule(const Match& match, ast::Rule& rule) {
  rule.span = match.span();
  if (rule.span.end - rule.span.begin > limits::rule_bytes) refuse_long_rule(rule.span.begin);
}

[[noreturn]] inline void refuse_second(Span span, std::string_view what) {
  refuse(span, fmt::format("this rule already has {}", what), "join two rules with 'also'");
}

/// A clause may be given twice, but not with two values.
template <class Slot>
void store(Slot& slot, typename Slot::value_type value, Span span, std::string_view what) {
  if (slot && *slot != value) refuse_second(span, what);
  slot = std::move(value);
}

/// Refuses words after an unbracketed `not` that may belong to it or to the rule.
[[noreturn]] inline void refuse_reach_of_not(const Match& match, Span span) {
  match.complain(span, "is ambiguous: its last words may belong to the exception or to the rule",
                 "bracket what is forbidden, as in 'not [sunday] at 08:00' or 'not [[sunday 08:00]]'");
}

}  // namespace sched::grammar
