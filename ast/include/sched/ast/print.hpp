// The canonical spelling: what these return parses back to an equal value.
#pragma once

#include <string>
#include <string_view>

#include "sched/ast/statement.hpp"

namespace sched::ast {

[[nodiscard]] std::string print(const Item& item);
[[nodiscard]] std::string print(const Set& set);
[[nodiscard]] std::string print(const Moment& moment);
[[nodiscard]] std::string print(const Cron& cron);
[[nodiscard]] std::string print(const Rule& rule);
[[nodiscard]] std::string print(const RuleList& schedule);
[[nodiscard]] std::string print(const Step& step);
/// Each with a space before it.
[[nodiscard]] std::string print(const Options& options);
[[nodiscard]] std::string print(const Action& action);
[[nodiscard]] std::string print(const Statement& statement);

/// `09:30`, with seconds and milliseconds only if it has any.
[[nodiscard]] std::string print_clock(Duration of_day);

/// A name as it stands in a list after `after`: in quotes unless it is a word, as that of a script need not be.
[[nodiscard]] std::string print_name(std::string_view name);

/// A string literal that holds exactly `text`.
[[nodiscard]] std::string quote(std::string_view text);

/// For logs, history, the page and exports: a URL shows its scheme and host alone, and no body, header or
/// `env` value appears. It does not parse back.
[[nodiscard]] std::string print_redacted(const Step& step);
[[nodiscard]] std::string print_redacted(const Value& value);
/// With `***` for each value that its `with` spells out.
[[nodiscard]] std::string print_redacted(Rule rule);
[[nodiscard]] std::string print_redacted(const RuleList& schedule);
[[nodiscard]] std::string print_redacted(Options options);
/// `text` with each URL in it cut down to its scheme and host.
[[nodiscard]] std::string cut_urls(std::string_view text);

}  // namespace sched::ast
