// The variables that a plan's `env` lines have set up to some line.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sched {

/// A copy keeps the values that it was made with, and costs the same however many there are: all copies share one
/// history, and each knows how much of it to see. So call `set` only before copies go to other threads.
class Variables {
 public:
  /// In order of name; no name twice.
  using Entries = std::vector<std::pair<std::string, std::string>>;

  Variables() = default;
  explicit Variables(const Entries& entries);

  void set(std::string name, std::string value);

  /// Null if it is not set.
  [[nodiscard]] const std::string* find(std::string_view name) const;
  [[nodiscard]] Entries entries() const;

 private:
  struct History;
  std::shared_ptr<History> history_;
  std::size_t seen_ = 0;
};

}  // namespace sched
