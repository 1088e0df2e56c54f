// Keeps the names of a plan's jobs distinct, and makes up those that are missing.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "sched/compact/flat_index.hpp"
#include "sched/job/job.hpp"

namespace sched::plan {

/// For a list that is complete, so that its table is made once and no larger than it need be.
class JobNames {
 public:
  /// The positions of a job, and of an earlier one of the same name.
  struct Clash {
    std::size_t again;
    std::size_t first;
  };

  explicit JobNames(Jobs& jobs);

  /// Claims the names that the plan gives. Call it first, so that no made-up name takes one.
  [[nodiscard]] std::vector<Clash> claim_given();
  /// Names the job at `position` after `tokens`, the hash of its statement. Call it in the jobs' order.
  void make_up(std::size_t position, std::uint64_t tokens);

 private:
  struct Statement {
    std::uint64_t tokens;
    std::uint32_t copies = 0;
  };

  /// The position of the job that holds this one's name from now on.
  std::size_t claim(std::size_t position);

  Jobs& jobs_;
  FlatIndex by_name_;
  FlatIndex by_tokens_;
  std::vector<Statement> statements_;
};

}  // namespace sched::plan
