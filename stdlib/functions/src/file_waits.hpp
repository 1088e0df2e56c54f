// `wait %path`. All the steps that wait share one watch, since the kernel allows a user only a few.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include "sched/os/file_watch.hpp"
#include "services.hpp"

namespace sched::functions {

class FileWaits {
 public:
  explicit FileWaits(const Services& services) : services_(services) {}

  /// The step finishes once the file is there and nobody is writing it. The path is absolute.
  [[nodiscard]] std::unique_ptr<runtime::Work> start(runtime::Step& step, std::filesystem::path file);

 private:
  struct Awaited {
    std::filesystem::path file;
    runtime::Step& step;  ///< The reactor's.
    std::shared_ptr<const Account> account;
  };
  using AwaitedSet = std::set<std::shared_ptr<const Awaited>>;

  /// Does nothing the second time.
  void finish(const std::shared_ptr<const Awaited>& awaited, runtime::StepResult result);

  // On the watch's thread.
  [[nodiscard]] AwaitedSet all() const;
  void check(FileWatch& watch);

  const Services& services_;
  mutable std::mutex mutex_;
  AwaitedSet awaited_;
  std::optional<FileWatch> watch_;  ///< From the first wait on.
};

}  // namespace sched::functions
