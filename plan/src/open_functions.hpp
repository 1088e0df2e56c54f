// What keeps a token from introducing a command through the params of an `open` function.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "sched/job/job.hpp"

namespace sched::plan {

/// Finds the params that reach `shell` or `plan` as the text to run, through any calls.
class CommandParams {
 public:
  using Names = std::set<std::string_view, NameOrder>;

  /// They must outlive it. They may be recursive.
  explicit CommandParams(const Functions& functions) : functions_{functions} {}

  [[nodiscard]] Names of(const ast::Step& step);

 private:
  const Names& of(const ast::FunctionDefinition& function);

  const Functions& functions_;
  std::map<const ast::FunctionDefinition*, Names> known_;
  int depth_ = 0;
};

/// Why the job, which has this task, may not be added over HTTP: it has a param that would be run as a command, or that
/// would replace a value that the plan has chosen and the function does not offer.
[[nodiscard]] std::optional<std::string> unfit_for_token(const Task& task, const AddedJob& added);

}  // namespace sched::plan
