// Standard output and error, written by threads of their own so that no reader can hold up the loop.
#pragma once

#include <atomic>
#include <memory>

#include "sched/functions/log.hpp"
#include "sched/runtime/output.hpp"

namespace sched::functions {

class AsyncWriter;

/// Safe to use from any thread. Memory is bounded: a process that outruns the reader is held back, and what cannot be
/// held back is dropped once megabytes are waiting, with a line in the log that says how much.
class Console final : public runtime::Output {
 public:
  struct Settings {
    LogStyle style;
    int out = 1;
    int err = 2;
  };

  explicit Console(Settings settings);
  /// Flushes with a timeout of 5 s, unless a flush has already given up.
  ~Console() override;

  /// Whether lines start with `name: `, as they should when several jobs are planned. At first they do not.
  void show_names(bool shown) { named_ = shown; }
  /// One line on standard error. Fit to be a runtime::Log.
  void log(const runtime::Event& event);
  /// Waits until all is written, or the reader has taken nothing for `timeout`; then false.
  bool flush(Duration timeout);

  void write(std::string_view job, runtime::Stream stream, std::string_view lines) override;
  [[nodiscard]] bool takes_open_lines() const override { return !named_; }
  [[nodiscard]] bool hold_back(runtime::Stream stream, const std::function<void()>& resume) override;

 private:
  [[nodiscard]] AsyncWriter& writer(runtime::Stream stream) const {
    return stream == runtime::Stream::out ? *out_ : *err_;
  }

  Settings settings_;
  std::shared_ptr<AsyncWriter> err_;
  std::shared_ptr<AsyncWriter>
      out_;  ///< The same as `err_` if both lead to one file, so that their lines stay in order.
  std::atomic<bool> named_ = false;
  std::atomic<bool> gave_up_ = false;
};

}  // namespace sched::functions
