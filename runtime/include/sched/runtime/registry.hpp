// The steps that do something: functions, processes and requests. The runner orders them and knows none of them.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "sched/runtime/clock.hpp"
#include "sched/runtime/output.hpp"
#include "sched/runtime/params.hpp"
#include "sched/runtime/runner.hpp"

namespace sched::runtime {

struct StepResult {
  Outcome outcome = Outcome::ok;
  std::optional<int> exit;
  std::string detail;     ///< With no secret in it.
  bool retryable = true;  ///< False if the step may have had its effect: the run then makes no further attempt.
  /// For a step that `is_named`: its result, in place of the last line that it printed. It may be cut short once it is
  /// over limits::result_bytes.
  std::optional<std::string> reply;

  [[nodiscard]] static StepResult failure(std::string why) { return {Outcome::failed, {}, std::move(why)}; }
};

/// One step's view of its run. Used on the reactor, until the step finishes or its Work is destroyed.
class Step {
 public:
  [[nodiscard]] virtual const ast::Step& syntax() const = 0;
  [[nodiscard]] virtual const RunRequest& request() const = 0;
  [[nodiscard]] virtual std::uint32_t attempt() const = 0;
  /// The job's, under the rule's preset, under those of the plan's functions that the step is in.
  [[nodiscard]] virtual const Params& params() const = 0;
  /// Throws std::runtime_error for a param or variable that is not set.
  [[nodiscard]] virtual Argument resolve(const ast::Value& value) const = 0;
  /// Those of a call or a file, resolved.
  [[nodiscard]] virtual std::vector<Argument> arguments() const = 0;

  /// Whether a `name:` keeps its result.
  [[nodiscard]] virtual bool is_named() const = 0;

  /// Adds to the output that history keeps.
  virtual void keep(Stream stream, std::string_view bytes) = 0;
  /// Sends text to the Output. A line that it leaves open is continued by the run's next text.
  virtual void show(Stream stream, std::string_view text) = 0;
  void print(Stream stream, std::string_view text) {
    keep(stream, text);
    show(stream, text);
  }

  /// Once, at any time from the start on. It neither destroys the Work nor starts another step before it returns.
  virtual void finish(StepResult result) = 0;

 protected:
  ~Step() = default;
};

/// What a step has set going.
class Work {
 public:
  virtual ~Work() = default;

  /// The step should finish soon; after `kill`, at once. Also called after it has finished, while it lingers.
  virtual void stop(Run::Force force) = 0;
  /// Once the step has finished: whether something that it started is still there to be stopped.
  [[nodiscard]] virtual bool lingers() { return false; }
  /// Its run has ended well, so what lingers may outlive the scheduler.
  virtual void disown() {}
};

/// Starts a step on the reactor, without blocking. It returns null if the step has finished, and may fail it by
/// throwing.
using Function = std::function<std::unique_ptr<Work>(Step&)>;

/// Safe to use from any thread. A definition replaces an earlier one; steps that are going keep theirs.
class Registry {
 public:
  enum class Kind : std::uint8_t { process, request };

  /// A notifier tells people of a run, so an alert may hold it back, or run it alone.
  enum class Role : std::uint8_t { plain, notifier };

  void define(const std::string& name, Function function, Role role = Role::plain);
  void define(Kind kind, Function function);

  /// What starts a call, file, shell command or request. Null if nothing does.
  [[nodiscard]] std::shared_ptr<const Function> find(const ast::Step& step) const;
  [[nodiscard]] Role role(const ast::Step& step) const;

 private:
  mutable std::mutex mutex_;
  NameMap<std::shared_ptr<const Function>> named_;
  NameMap<Role> roles_;  ///< Of those that are not plain.
  std::array<std::shared_ptr<const Function>, 2> kinds_;
};

}  // namespace sched::runtime
