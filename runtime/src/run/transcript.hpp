// What a run says: to the Output a line at a time, and to its LiveRun.
#pragma once

#include <array>
#include <map>

#include "sched/runtime/live_run.hpp"
#include "sched/runtime/registry.hpp"

namespace sched::runtime {

class Transcript {
 public:
  Transcript(Output& output, const RunRequest& request)
      : output_(output), request_(request), live_(request.live ? request.live : std::make_shared<LiveRun>()) {}

  void show(Stream stream, std::string_view text);
  /// `function` is the outermost call of a plan's function that the step is in, or null.
  [[nodiscard]] LiveRun::StepHandle begin_step(const ast::Step& step, const ast::Call* function, std::uint32_t attempt,
                                               Timestamp now);
  /// For a change to what is kept.
  [[nodiscard]] LiveRun& edit();
  /// The output so far, as history would keep it.
  [[nodiscard]] std::string text() const { return live_->so_far({}).value_or(RunResult{}).output; }

  /// Ends any open line, and moves the output and the steps into `result`.
  void close(RunResult& result);

 private:
  Output& output_;
  const RunRequest& request_;
  std::shared_ptr<LiveRun> live_;
  std::array<std::string, 2> open_lines_;
  std::map<const ast::Call*, std::string> function_names_;  ///< As they stand before their steps.
};

/// A word or two that tell which step it is.
[[nodiscard]] std::string label_step(const ast::Step& step);
/// One line of bounded length, with any URL cut down to its scheme and host.
[[nodiscard]] std::string tidy_detail(std::string detail);

}  // namespace sched::runtime
