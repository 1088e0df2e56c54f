#include "occurrences.hpp"

#include <algorithm>
#include <utility>

#include "timeline_rules.hpp"

namespace sched {

using evaluation::never;
using evaluation::Stride;

Occurrences::State::State(Timeline timeline, Instant after, Instant until, const Usage& used, Yield yield)
    : timeline_(std::move(timeline)) {
  const Timeline::Rules rules{timeline_};
  for (std::uint32_t rule = 0; rule < rules.size(); ++rule) {
    const evaluation::BoundRule& bound = rules[rule];
    const std::uint64_t runs_left = Timeline::Rules::runs_left(bound, used);
    if (runs_left == 0) continue;
    RuleStream stream{.cursor = evaluation::Cursor{bound, until},
                      .runs_left = yield == Yield::runs ? runs_left : Timeline::Rules::endless,
                      .rule = rule,
                      .preset = yield == Yield::runs ? bound.preset : 0,
                      .strides = bound.steps && !rules.has_jitter()};
    stream.next = stream.cursor.next_after(after);
    streams_.push_back(std::move(stream));
  }
}

void Occurrences::State::RuleStream::pass(const Stride& taken) {
  runs_left -= static_cast<std::uint64_t>(taken.more) + 1;
  next = runs_left == 0 ? never : cursor.next_after(taken.last());
}

Stride Occurrences::State::take(std::uint32_t& rule) {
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
  taken.first = Timeline::Rules{timeline_}.delayed(taken.first);
  return taken;
}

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

}  // namespace sched
