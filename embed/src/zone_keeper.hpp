// Keeps a scheduler on the zone files that are installed now.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string_view>

#include "sched/evaluator/zone.hpp"
#include "sched/os/file_watch.hpp"

namespace sched::embed {

class ZoneKeeper {
 public:
  using Zones = std::shared_ptr<const ZoneDatabase>;

  /// `upgraded` is called on the keeper's thread with the new database, and `warn` if files cannot be watched.
  ZoneKeeper(std::function<void(const Zones&)> upgraded, std::function<void(std::string_view)> warn);

  [[nodiscard]] Zones zones() const;
  /// Watches the files that `zones` has read so far. From any thread.
  void follow(const Zones& zones);
  /// No call of `upgraded` is going or will come once this returns.
  void stop();

 private:
  [[nodiscard]] FileWatch::Paths files() const;
  void check();

  std::function<void(const Zones&)> upgraded_;
  std::function<void(std::string_view)> warn_;
  mutable std::mutex mutex_;
  Zones zones_ = std::make_shared<const ZoneDatabase>();
  std::size_t files_followed_ = 0;  ///< Of `zones_`.
  FileMarks marks_;
  std::mutex watch_mutex_;
  bool may_watch_ = true;
  std::unique_ptr<FileWatch> watch_;
};

}  // namespace sched::embed
