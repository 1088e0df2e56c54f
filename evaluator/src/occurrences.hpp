// The merging of a timeline's rules into one stream.
#pragma once

#include <cstdint>
#include <vector>

#include "rules/cursor.hpp"
#include "sched/evaluator/timeline.hpp"

namespace sched {

class Occurrences::State {
 public:
  /// Whether each occurrence uses up a run and each preset has its own, or only distinct instants are wanted.
  enum class Yield : std::uint8_t { runs, instants };

  /// For the nominal instants in (after, until].
  State(Timeline timeline, Instant after, Instant until, const Usage& used, Yield yield);

  /// The next occurrences, and in `rule` the rule of them all. They begin at `never` if there are none.
  evaluation::Stride take(std::uint32_t& rule);

 private:
  struct RuleStream {
    evaluation::Cursor cursor;
    Instant next;
    std::uint64_t runs_left;
    std::uint32_t rule;
    std::uint32_t preset;
    bool strides;  ///< It is worth asking whether its occurrences are evenly spaced.

    void pass(const evaluation::Stride& taken);
  };

  Timeline timeline_;
  std::vector<RuleStream> streams_;
};

}  // namespace sched
