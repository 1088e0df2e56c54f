// A rule's pieces, sorted by what they do in it.
#pragma once

#include "set_phrase.hpp"

namespace sched::grammar {

/// What is left once the plain clauses and the forbidden sets have gone into the rule.
struct RuleParts {
  explicit RuleParts(const Reader& reader) : allowed(reader) {}

  SetPhrase allowed;
  const Piece* head = nullptr;    ///< A cron expression, a delay, `startup`, or the shortest period.
  const Piece* longer = nullptr;  ///< A second period: `every hour every day`.
  const Piece* frequency = nullptr;
  const Piece* once = nullptr;
  const Piece* daypart = nullptr;
  const Piece* utc_offset = nullptr;
  std::optional<Span> every;                         ///< `every SET`
  std::optional<Span> joined_every;                  ///< `and every SET`
  std::optional<Span> at_after_not;                  ///< `not sunday at 13:00`
  std::optional<ast::Clause<int>> rank_after_every;  ///< `every 2nd tuesday`
  std::optional<ast::Clause<int>> rank_after_not;    ///< `except the first`
  bool recurs = false;
};

void sort_pieces(const Match& match, ast::Rule& rule, RuleParts& parts);

/// Refuses words after an unbracketed `not` that may belong to it or to the rule.
[[noreturn]] void refuse_reach_of_not(const Reader& reader, Span span);

}  // namespace sched::grammar
