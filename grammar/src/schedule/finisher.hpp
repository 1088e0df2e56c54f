// What the parts that settle a whole rule share.
#pragma once

#include "schedule/draft.hpp"

namespace sched::grammar {

class Finisher {
 public:
  Finisher(const Match& match, RuleDraft& draft) : match_(match), draft_(draft) {}

 protected:
  using Kind = Factor::Kind;

  [[nodiscard]] std::string text(Span span) const { return match_.excerpt(span); }
  /// Null unless the rule has a period of days or more.
  [[nodiscard]] const ast::CalendarStep* step() const {
    return std::get_if<ast::CalendarStep>(&std::get<ast::Every>(rule_.head).period);
  }
  [[nodiscard]] bool has_unit(ast::CalendarUnit unit) const { return step() && step()->unit == unit; }

  [[noreturn]] void refuse_clause(Span span, std::string_view head, std::string_view hint) const {
    match_.complain(span, fmt::format("does not go with {}", head), hint);
  }
  [[noreturn]] void refuse_no_period(std::string_view example) const {
    match_.complain("does not say how often to run", fmt::format("begin with a period, as in '{}'", example));
  }

  const Match& match_;
  RuleDraft& draft_;
  ast::Rule& rule_ = draft_.rule;
  List<Factor>& factors_ = draft_.allowed.factors;
};

/// For a rule that repeats with a period, written or implied.
void finish_every(const Match& match, RuleDraft& draft);
/// For one whose period is of days or more.
void finish_calendar(const Match& match, RuleDraft& draft);
/// Moves the allowed sets into such a rule, with the months of a quarterly period.
void add_allowed_sets(const Match& match, RuleDraft& draft);

}  // namespace sched::grammar
