// `wait %path`. All the steps that wait share one watch, since the kernel allows a user only a few.
#pragma once

#include <filesystem>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "sched/os/file_watch.hpp"
#include "sched/runtime/event.hpp"
#include "services.hpp"

namespace sched::functions {

class FileWaits {
 public:
  FileWaits(const Services& services, runtime::Log log) : services_(services), log_(std::move(log)) {}

  /// The step finishes once the file is there and nobody is writing it. The path is absolute.
  [[nodiscard]] std::unique_ptr<runtime::Work> start(runtime::Step& step, std::filesystem::path file);

 private:
  struct Awaited {
    std::filesystem::path file;
    runtime::Step* step;  ///< The reactor's. Null once it no longer waits.
    std::shared_ptr<const Account> account;
  };
  class Wait;

  [[nodiscard]] std::vector<std::shared_ptr<Awaited>> all() const;
  /// On the watch's thread.
  void check(FileWatch& watch) const;

  const Services& services_;
  runtime::Log log_;
  mutable std::mutex mutex_;
  std::list<std::shared_ptr<Awaited>> awaited_;
  std::optional<FileWatch> watch_;  ///< From the first wait on.
};

}  // namespace sched::functions
