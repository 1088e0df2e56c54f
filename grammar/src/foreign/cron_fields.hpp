// What the fields of a cron expression select. Each function gives `rule` its head.
#pragma once

#include <span>

#include "foreign/cron_dialects.hpp"
#include "foreign/foreign.hpp"
#include "parser/match.hpp"

namespace sched::grammar {

/// Five, six or seven of them.
void read_fields(const Match& match, ast::Rule& rule);
/// `whole` is the place of them all. The rule must have its `foreign`.
void read_dialect_fields(const CronDialect& dialect, std::span<const Excerpt> fields, Span whole, ast::Rule& rule);
/// `@daily`
void read_shorthand(const CronDialect& dialect, const Excerpt& name, ast::Rule& rule);
/// Six or seven fields with a `?` come from Quartz, where Sunday is 1, or from Spring, where Monday is.
void check_weekday_numbers(const Match& match);

}  // namespace sched::grammar
