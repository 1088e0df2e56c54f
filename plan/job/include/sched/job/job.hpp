// A checked job: what `plan` produces and what `runtime` runs. Jobs that say the same share all but the name.
#pragma once

#include <deque>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "sched/ast/statement.hpp"
#include "sched/compact/shared.hpp"
#include "sched/compact/small_text.hpp"
#include "sched/evaluator/timeline.hpp"
#include "sched/job/variables.hpp"

namespace sched {

using Functions = NameMap<ast::FunctionDefinition>;

/// The part of a plan that a job's steps see.
struct Scope {
  std::filesystem::path folder;                ///< Absolute. Files are found and run here.
  Variables env;                               ///< Laid over the scheduler's own.
  std::shared_ptr<const Functions> functions;  ///< Never null.
};

struct Task {
  ast::Action action;
  std::shared_ptr<const Scope> scope;
};

struct JobSpec {
  std::shared_ptr<const Schedule> schedule;
  std::shared_ptr<const Task> task;  ///< Null only for a phrase with no action.

  [[nodiscard]] Duration jitter() const { return task ? task->action.options.jitter : Duration{}; }
};

struct Job {
  Job(std::string_view its_name, Shared<JobSpec> its_spec) : name(its_name), spec(std::move(its_spec)) {}

  SmallText name;
  bool unnamed = false;  ///< Its name is made up.
  Shared<JobSpec> spec;

  [[nodiscard]] Timeline timeline(Instant start) const {
    const Duration jitter = spec->jitter();
    return {spec->schedule, start, {jitter, jitter == Duration{} ? 0 : hash_name(name)}};
  }
};

/// A deque, so that a large plan is freed as the loop takes it over.
using Jobs = std::deque<Job>;

/// A job added at run time, as it is stored: enough to check it again after a restart.
struct AddedJob {
  std::string text;
  std::string zone;
  std::string folder;
  std::vector<std::pair<std::string, std::string>> params;  ///< Text that is never parsed.
  bool operator==(const AddedJob&) const = default;
};

}  // namespace sched
