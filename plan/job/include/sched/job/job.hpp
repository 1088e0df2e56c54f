// A checked job: what `plan` produces and what `runtime` runs. Jobs that say the same share all but the name.
#pragma once

#include <any>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "sched/ast/statement.hpp"
#include "sched/evaluator/timeline.hpp"
#include "sched/job/added_job.hpp"
#include "sched/job/links.hpp"
#include "sched/job/variables.hpp"

namespace sched {

using Functions = NameMap<ast::FunctionDefinition>;

/// Each name that `step` calls, itself or through `functions`, with its definition if that is among them.
[[nodiscard]] NameMap<const ast::FunctionDefinition*> functions_called(const ast::Step& step,
                                                                       const Functions& functions);

/// Where `functions` has a `try`, a `notify` or a `wait`, `[try %a]`, `[notify URL]` and `[wait %a]` are two steps
/// each, and become so.
void prefer_own_functions(ast::Step& step, const Functions& functions);

/// The part of a plan that a job's steps see.
struct Scope {
  std::filesystem::path folder;                  ///< Absolute. Files are found and run here.
  Variables env;                                 ///< Laid over the scheduler's own.
  std::shared_ptr<const Functions> functions;    ///< Never null.
  std::string actions;                           ///< The text of its tasks that keep no tree, end to end.
  std::shared_ptr<const ast::Options> defaults;  ///< Null if there are none.
  std::string named_folder;                      ///< As the last `folder` line wrote it. Empty if there is none.
  std::string user;                              ///< As its `user` line has it. Empty for the scheduler's own.

  /// Set for jobs in parts: compiles the schedule of one again, as it was compiled before.
  std::function<std::shared_ptr<const Schedule>(const AddedJob&)> read_schedule;
  std::any callable;  ///< What a host gave as its job's action. It is the step `callable_step`.
};

/// Of two scopes. Where jobs have several users the scheduler is root, so no user is root.
[[nodiscard]] inline bool same_user(std::string_view one, std::string_view other) {
  return (one.empty() ? "root" : one) == (other.empty() ? "root" : other);
}

/// No plan can spell it.
inline constexpr std::string_view callable_step = "(callable)";

/// What a job does. The options that decide when it runs are at hand; the rest is in `action()`.
class Task {
 public:
  /// Both take options that have the scope's defaults already.
  Task(ast::Action action, std::shared_ptr<const Scope> its_scope, Links links = {});
  /// For the sound action at `text` in the scope's `actions`, which takes a tenth of the room of its tree.
  Task(const ast::Options& options, std::shared_ptr<const Scope> its_scope, Span text);

  /// With the scope's defaults. It may be parsed anew at each call, so a run asks once and keeps the result.
  [[nodiscard]] std::shared_ptr<const ast::Action> action() const;
  /// What was written after `do`. Empty if it has a tree.
  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] std::string_view user() const { return scope ? scope->user : std::string_view{}; }
  [[nodiscard]] bool has_tree() const { return tree_ != nullptr; }
  /// Empty for most jobs, and quick to ask for.
  [[nodiscard]] const Links& links() const { return tree_ && tree_->links ? *tree_->links : no_links; }

  std::shared_ptr<const Scope> scope;
  Duration jitter;
  ast::Overlap overlap;
  std::optional<ast::Missed> missed;
  bool on_failure;  ///< Whether it has such a hook.
  bool on_success;

 private:
  /// A task with links always has one, so that no other pays for them.
  struct Tree {
    ast::Action action;
    ast::Box<Links> links;
  };

  Span text_;
  std::shared_ptr<const Tree> tree_;  ///< Null if it has a text.
};

/// The names of the results that its steps keep, those in its functions included.
[[nodiscard]] NameMap<bool> result_names(const Task& task);

/// What decides a job's due times, beside its name and its start.
struct Recurrence {
  std::shared_ptr<const Schedule> schedule;
  Duration jitter{};
  std::optional<std::uint64_t> seed;  ///< Of the jitter and the picks, if they are not drawn from the job's own name.

  /// Whether jobs that share it and their start can still differ in their due times.
  [[nodiscard]] bool depends_on_name() const { return jitter != Duration{} || schedule->has_picks(); }
  /// With that job's values for `H` and `~`.
  [[nodiscard]] std::shared_ptr<const Schedule> schedule_of(std::string_view job) const {
    return schedule->has_picks() ? schedule->with_picks(seed.value_or(name_seed(job))) : schedule;
  }
  [[nodiscard]] Timeline timeline(std::string_view job, Instant start, const Anchors* anchors = nullptr) const {
    return {schedule_of(job), start, {jitter, jitter == Duration{} ? 0 : seed.value_or(name_seed(job))}, anchors};
  }
};

struct JobSpec {
  std::shared_ptr<const Schedule> schedule;
  std::shared_ptr<const Task> task;  ///< Null only for a phrase with no action.

  [[nodiscard]] Duration jitter() const { return task ? task->jitter : Duration{}; }
  /// As that of its recurrence.
  [[nodiscard]] bool depends_on_name() const { return jitter() != Duration{} || schedule->has_picks(); }
  [[nodiscard]] std::string_view user() const { return task ? task->user() : std::string_view{}; }
  [[nodiscard]] const Links& links() const { return task ? task->links() : no_links; }
  [[nodiscard]] Recurrence recurrence() const {
    if (!links().follows()) return {schedule, jitter()};
    return {schedule, jitter(), name_seed(links().leader)};
  }
};

struct Job {
  Job(std::string_view its_name, std::shared_ptr<const JobSpec> its_spec) : name(its_name), spec(std::move(its_spec)) {}

  std::string name;
  std::shared_ptr<const JobSpec> spec;
  bool unnamed = false;  ///< Its name is made up.

  [[nodiscard]] std::shared_ptr<const Schedule> schedule() const { return spec->recurrence().schedule_of(name); }
  [[nodiscard]] Timeline timeline(Instant start) const { return spec->recurrence().timeline(name, start); }
};

/// A deque, so that a large plan is freed as the loop takes it over.
using Jobs = std::deque<Job>;

/// The version of the language that new texts are stored in.
inline constexpr std::uint32_t current_language = 2;

/// How far a job has come. Its coming runs are those of `job.timeline(start).after(last_due, used)`.
struct JobProgress {
  Instant start;
  Instant last_due;  ///< Every occurrence up to here is accounted for.
  Usage used;
  bool paused = false;
  bool operator==(const JobProgress&) const = default;
};

}  // namespace sched
