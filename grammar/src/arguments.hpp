// The actions for arguments and params, which steps, options and a rule's preset share.
#pragma once

#include <fmt/format.h>

#include "sched/text/names.hpp"
#include "value_rules.hpp"

namespace sched::grammar {

/// What has been read, until the rule that holds it ends.
struct Arguments {
  SmallVector<ast::Value, 4> values;
  SmallVector<ast::Param, 2> params;
};

void take_value(const Match& match, Arguments& read);
void take_env_value(const Match& match, Arguments& read);
void take_param(const Match& match, Arguments& read);
void check_params(const Match& match, Arguments& read);

template <class Rule>
struct ArgumentAction : tao::pegtl::nothing<Rule> {};

// clang-format off
template <> struct ArgumentAction<rules::value>     : Calls<take_value> {};
template <> struct ArgumentAction<rules::env_value> : Calls<take_env_value> {};
template <> struct ArgumentAction<rules::param>     : Calls<take_param> {};
template <> struct ArgumentAction<rules::params>    : Calls<check_params> {};
// clang-format on

/// Reads `[name: value …]`.
[[nodiscard]] ast::Params read_params(TokenInput& in);

/// The content of a string token.
[[nodiscard]] std::string string_of(const Reader& reader, const Token& token);
/// A word, or a label without its colon.
[[nodiscard]] ast::Clause<std::string> label_of(const Reader& reader, const Token& token);

/// Refuses the second of two params, or of two parameters of a function, that have one name.
void check_distinct(const auto& params) {
  if (params.size() < 2) return;
  NameMap<bool> seen;
  for (const auto& param : params) {
    if (std::exchange(seen[param.name], true))
      refuse(param.span, fmt::format("the param '{}' is named twice", param.name));
  }
}

}  // namespace sched::grammar
