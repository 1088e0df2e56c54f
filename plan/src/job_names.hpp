// Keeps the names of a plan's jobs distinct, and makes up those that are missing.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "flat_index.hpp"
#include "sched/evaluator/job.hpp"

namespace sched::plan {

class JobNames {
 public:
  explicit JobNames(Jobs& jobs) : jobs_{jobs} {}

  /// Claims the name of the job at `position`. Returns the position of the job that has it already, if one has.
  std::optional<std::uint32_t> claim(std::size_t position);
  /// Makes a later `claim` quicker.
  void expect(std::size_t position) const { by_name_.expect(hash_name(jobs_[position].name)); }
  /// The job at `position` has no name, and `statement` is its text.
  void leave_unnamed(std::size_t position, std::string_view statement);
  /// Call last, so that no made-up name takes one that the plan gives.
  void make_up_names();

 private:
  struct Unnamed {
    std::uint64_t tokens;
    std::uint32_t position;
    std::uint32_t copies = 0;  ///< Counted on the first of the identical jobs.
  };

  Jobs& jobs_;
  FlatIndex by_name_;
  std::vector<Unnamed> unnamed_;
};

}  // namespace sched::plan
