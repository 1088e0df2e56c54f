// The steps that do something: functions, processes and requests. The runner orders them and knows none of them.
#pragma once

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
  /// Whether a `name:` keeps its result.
  [[nodiscard]] virtual bool is_named() const = 0;

  /// Throws std::runtime_error for a param or variable that is not set.
  [[nodiscard]] Argument resolve(const ast::Value& value) const;
  /// Those of a call or a file, resolved.
  [[nodiscard]] std::vector<Argument> arguments() const;
  /// Throws std::runtime_error unless there is just one.
  [[nodiscard]] Argument only_argument() const;

  /// Adds to the output that history keeps.
  virtual void keep(Stream stream, std::string_view bytes) = 0;
  /// Sends text to the Output. A line that it leaves open is continued by the run's next text.
  virtual void show(Stream stream, std::string_view text) = 0;
  void print(Stream stream, std::string_view text) {
    keep(stream, text);
    show(stream, text);
  }

  /// Only the first call counts. It neither destroys the Work nor starts another step before it returns.
  virtual void finish(StepResult result) = 0;

 protected:
  ~Step() = default;
};

/// What a step has set going. Before it is destroyed, its step has finished or it has been stopped with `kill`.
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

/// Work that never lingers. It keeps `stop`, and what that holds, for as long as it lives.
[[nodiscard]] std::unique_ptr<Work> stopped_by(std::function<void(Run::Force)> stop);

/// Starts a step on the reactor, without blocking. It returns null if the step has finished, and may fail it by
/// throwing.
using Function = std::function<std::unique_ptr<Work>(Step&)>;

/// Safe to use from any thread. A definition replaces an earlier one; steps that are going keep theirs.
class Registry {
 public:
  /// The names of what starts files and shell commands, and requests. No plan can spell them.
  static constexpr std::string_view process = "(process)";
  static constexpr std::string_view request = "(request)";

  /// A notifier tells people of a run, so an alert may hold it back, or run it alone.
  enum class Role : std::uint8_t { plain, notifier };
  struct Definition {
    Function function;
    Role role = Role::plain;
  };

  void define(std::string_view name, Function function, Role role = Role::plain);
  /// What starts a call, file, shell command or request. Null if nothing does.
  [[nodiscard]] std::shared_ptr<const Definition> find(const ast::Step& step) const;

 private:
  mutable std::mutex mutex_;
  NameMap<std::shared_ptr<const Definition>> definitions_;
};

}  // namespace sched::runtime
