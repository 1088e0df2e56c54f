// Heads in the spellings of other schedulers.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "foreign/cron_dialects.hpp"
#include "parser/match.hpp"
#include "sched/ast/rule.hpp"

namespace sched::grammar {

/// A part of a statement's text. It is read where it stands, so that spans point into it.
struct Excerpt {
  std::string_view text;
  std::uint32_t begin = 0;

  [[nodiscard]] Span span() const { return span_of(text); }
  [[nodiscard]] Span span_of(std::string_view part) const {
    const Span within = span_in(text, part);
    return {begin + within.begin, begin + within.end};
  }
  [[nodiscard]] Excerpt part(std::string_view its_text) const { return {its_text, span_of(its_text).begin}; }
};

template <class Value>
void sort_distinct(std::vector<Value>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

/// The one whose spelling `word` opens: `quartz`, `oncalendar`.
[[nodiscard]] std::optional<ast::Notation> notation_named(std::string_view word);

/// Gives `rule` its head and its `foreign`, and a zone if the text names one.
void read_foreign(ast::Notation home, const Excerpt& source, ast::Rule& rule);
void read_oncalendar(const Excerpt& source, ast::Rule& rule);
/// An iCalendar series, with its `rrule` and quotes if it has any.
[[nodiscard]] ast::Series read_series(const Excerpt& source);

// Each of these gives `rule` a Cron for its head.
/// Five, six or seven fields of sched's own.
void read_fields(const Match& match, ast::Rule& rule);
/// `whole` is the place of them all. The rule must have its `foreign`.
void read_dialect_fields(const CronDialect& dialect, std::span<const Excerpt> fields, Span whole, ast::Rule& rule);
/// `@daily`
void read_shorthand(const CronDialect& dialect, const Excerpt& name, ast::Rule& rule);

/// Six or seven fields with a `?` come from Quartz, where Sunday is 1, or from Spring, where Monday is.
void check_weekday_numbers(const Match& match);
/// How to write `fields` for each dialect that can read them. Empty if none can.
[[nodiscard]] std::string dialect_hint(std::string_view fields);

}  // namespace sched::grammar
