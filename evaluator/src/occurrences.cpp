// The merging of a timeline's rules into one stream.
#include <algorithm>
#include <utility>

#include "timeline_rules.hpp"

namespace sched {

using evaluation::Stride;

namespace {

struct RuleStream {
  Cursor cursor;
  Instant next;
  std::uint64_t runs_left;
  std::uint32_t rule;
  std::uint32_t preset;
  bool strides;  ///< It is worth asking whether its occurrences are evenly spaced.

  void pass(const Stride& taken) {
    runs_left -= static_cast<std::uint64_t>(taken.more) + 1;
    next = runs_left == 0 ? never : cursor.next_after(taken.last());
  }
};

}  // namespace

class Occurrences::State {
 public:
  State(Timeline timeline, Instant after, const Usage& used) : timeline_(std::move(timeline)) {
    after = rules_.threshold(after);
    for (const BoundRule& bound : rules_) {
      const std::uint64_t runs_left = Timeline::Rules::runs_left(bound, used);
      if (runs_left == 0) continue;
      Cursor cursor{bound};
      const Instant next = cursor.next_after(after);
      streams_.push_back(
          {std::move(cursor), next, runs_left, bound.index, bound.preset, bound.steps && !rules_.has_jitter()});
    }
  }

  /// The next occurrences, and in `rule` the rule of them all. They begin at `never` if there are none.
  Stride take(std::uint32_t& rule) {
    const auto first = std::ranges::min_element(streams_, {}, &RuleStream::next);
    if (first == streams_.end() || first->next == never) return {never};
    rule = first->rule;
    Stride taken{first->next};

    Instant rival = never;  // The next occurrence of any other rule.
    for (RuleStream& other : streams_) {
      if (&other == &*first) continue;
      if (other.next == taken.first && other.preset == first->preset) other.pass(taken);
      rival = std::min(rival, other.next);
    }

    if (first->strides && rival > taken.first + limits::shortest_period) {
      taken = first->cursor.stride_from(taken.first, rival - Duration{1});
      taken.more = static_cast<std::int64_t>(std::min(static_cast<std::uint64_t>(taken.more), first->runs_left - 1));
    }
    first->pass(taken);
    taken.first = rules_.delayed(taken.first);
    return taken;
  }

 private:
  Timeline timeline_;
  Timeline::Rules rules_{timeline_};
  std::vector<RuleStream> streams_;
};

Occurrences::Occurrences(std::unique_ptr<State> state) : state_(std::move(state)) { begin_stride(); }
Occurrences::Occurrences(Occurrences&&) noexcept = default;
Occurrences& Occurrences::operator=(Occurrences&&) noexcept = default;
Occurrences::~Occurrences() = default;

void Occurrences::begin_stride() {
  const Stride stride = state_->take(current_.rule);
  current_.at = stride.first;
  step_ = stride.step;
  stride_end_ = stride.last();
}

Occurrences Timeline::after(Instant after, const Usage& used) const {
  return Occurrences{std::make_unique<Occurrences::State>(*this, after, used)};
}

}  // namespace sched
