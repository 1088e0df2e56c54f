// Text to AST. Nothing here knows the time, the zones or what a name stands for.
// Spans are offsets into the text given. Each function appends what is wrong to `diagnostics`.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sched/ast/statement.hpp"

namespace sched::grammar {

/// Whether a job must have an action. Without, a text is a list of phrases.
enum class Actions : std::uint8_t { required, optional };

/// In a text that is meant as one job, every line is that job's, whatever the comments above it say.
enum class Holds : std::uint8_t { statements, one_job };

/// A set, a function or a job whose definition has a fault. With its name, one slip need not be an error at every use.
struct FaultyDefinition {
  enum class Kind : std::uint8_t { set, function, job };
  std::string name;
  Kind kind = Kind::set;
};

/// Hands over each sound statement as soon as it is read, so a large plan is never whole in memory as a tree.
/// A faulty statement is reported and passed over.
std::vector<FaultyDefinition> parse_plan(std::string_view text, const std::function<void(ast::Statement&&)>& take,
                                         Diagnostics& diagnostics, Actions actions = Actions::required,
                                         Holds holds = Holds::statements);

/// One schedule, or one whole job.
[[nodiscard]] std::optional<ast::Job> parse_phrase(std::string_view text, Diagnostics& diagnostics);

/// One schedule and nothing else: no name, action, preset, file, job or comment. What it says of a fault is fit for
/// somebody who has never seen a plan.
[[nodiscard]] std::optional<ast::Job> parse_schedule(std::string_view text, Diagnostics& diagnostics);

/// What follows a job's `do`.
[[nodiscard]] std::optional<ast::Action> parse_action(std::string_view text, Diagnostics& diagnostics);

/// What `--now`, `--until` and `--why` take.
[[nodiscard]] std::optional<ast::Moment> parse_moment(std::string_view text, Diagnostics& diagnostics);

/// Elapsed time, as `timeout` takes it.
[[nodiscard]] std::optional<Duration> parse_duration(std::string_view text, Diagnostics& diagnostics);

/// Whether `text` may name a job, a set or a function.
[[nodiscard]] bool is_name(std::string_view text);

/// A hash of a statement's tokens: spacing, comments and line ends do not count. It never changes between releases.
[[nodiscard]] std::uint64_t hash_tokens(std::string_view statement);

}  // namespace sched::grammar
