// The warnings of `check` about a plan as a whole, which loads but may not do what was meant.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "calls.hpp"

namespace sched::plan {

/// It is shown each statement, in order, with the text that has it.
class PlanLint {
 public:
  explicit PlanLint(Texts& texts) : texts_{texts} {}

  void see(const ast::Statement& statement, const Text& text);
  /// `jobs` have their names.
  void finish(const Jobs& jobs, const CallChecker& calls);

 private:
  /// A `trigger` or a `cancel`.
  struct JobUse {
    std::string function;
    std::string job;
    Span place;
  };
  /// Of the files of one folder.
  struct Zones {
    const Text* naming = nullptr;         ///< The latest with a `zone` line.
    std::map<const Text*, Span> lacking;  ///< The others, each with its first job that has no zone.
  };

  void see_step(const ast::Step& leaf, const Text& text);

  Texts& texts_;
  std::vector<JobUse> uses_;
  std::vector<std::string> added_names_;  ///< Of the jobs that `plan` steps add.
  std::map<std::filesystem::path, Zones> folders_;
  const Text* settled_ = nullptr;  ///< The latest text of which `folders_` knows.
};

}  // namespace sched::plan
