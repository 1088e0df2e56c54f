// What a run says and what is kept of it, in bounded memory.
#pragma once

#include <array>

#include "sched/runtime/registry.hpp"

namespace sched::runtime {

class Transcript {
 public:
  Transcript(Output& output, std::string_view job) : output_(output), job_(job) {}

  void keep(std::string_view bytes);
  void show(Stream stream, std::string_view text);
  void record(StepRecord step);

  /// Ends any open line, and moves the output and the steps into `result`.
  void close(RunResult& result);

 private:
  void end_line(Stream stream);

  Output& output_;
  std::string_view job_;
  std::array<std::string, 2> open_lines_;
  std::string head_;
  std::string tail_;
  std::uint64_t bytes_ = 0;
  std::vector<StepRecord> steps_;
};

/// A step for its record: redacted, and of bounded length.
[[nodiscard]] std::string describe_step(const ast::Step& step);
/// A word or two that tell which step it is.
[[nodiscard]] std::string label_step(const ast::Step& step);
/// One line of bounded length, with any URL cut down to its scheme and host.
[[nodiscard]] std::string tidy_detail(std::string detail);

}  // namespace sched::runtime
