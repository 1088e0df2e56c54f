// Keeps the names of a plan's jobs distinct, and makes up those that are missing.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sched/job/job.hpp"
#include "sched/text/names.hpp"

namespace sched::plan {

/// For a list that is complete, so that its table is made once and no larger than it need be.
class JobNames {
 public:
  explicit JobNames(Jobs& jobs)
      : jobs_{jobs}, claimed_{jobs.size(), ByName<NameAt>{{&jobs}}, ByName<NameAt>{{&jobs}}} {}

  /// The position of the job that holds this one's name from now on. Claim the names that the plan gives first, so that
  /// no made-up name takes one.
  std::uint32_t claim(std::uint32_t position) { return *claimed_.insert(position).first; }
  /// Names the job at `position` after `tokens`, the hash of its statement, which is in the text numbered `text`. Call
  /// it in the jobs' order. Returns the name that it would have if that text were loaded alone, if that is another.
  std::optional<std::string> make_up(std::uint32_t position, std::uint64_t tokens, std::uint32_t text);

  /// The position of the job that has claimed that name.
  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view name) const;

 private:
  /// How many jobs have had a statement: in all, and in the last text that had it.
  struct Copies {
    std::uint32_t all = 0;
    std::uint32_t text = 0;
    std::uint32_t in_text = 0;
  };

  struct NameAt {
    const Jobs* jobs;
    std::string_view operator()(std::uint32_t position) const { return (*jobs)[position].name; }
  };

  Jobs& jobs_;
  boost::unordered_flat_set<std::uint32_t, ByName<NameAt>, ByName<NameAt>> claimed_;
  boost::unordered_flat_map<std::uint64_t, Copies> copies_;
};

}  // namespace sched::plan
