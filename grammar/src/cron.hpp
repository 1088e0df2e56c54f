// Cron expressions are read from the characters: their fields are not made of the language's tokens.
#pragma once

#include <string_view>

#include "sched/ast/cron.hpp"

namespace sched::grammar {

/// Whether `rest` begins with what can only be meant as cron fields or a shorthand.
[[nodiscard]] bool looks_like_cron(std::string_view rest);

/// Reads the fields or the `@daily` that `rest`, a part of `source`, begins with. Returns their size, or throws a
/// Refusal.
std::size_t read_cron(std::string_view source, std::string_view rest, ast::Cron& cron);

}  // namespace sched::grammar
