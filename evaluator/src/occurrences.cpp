// The merging of a timeline's rules into one stream.
#include <algorithm>
#include <iterator>
#include <utility>

#include "timeline_rules.hpp"

namespace sched {

using evaluation::Stride;

namespace {

/// Whether each occurrence uses up a run and each preset has its own, or only distinct instants are wanted.
enum class Yield : std::uint8_t { runs, instants };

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

/// An instant after which at least `most` occurrences, and not many more, lie up to `until`; else `after`.
Instant back_from(const Timeline::Rules& rules, Instant after, Instant until, std::uint64_t most, const Usage& used) {
  // Take in ever longer steps; once one takes in too many, shorter ones.
  std::uint64_t found = 0;
  bool overshot = false;
  for (Duration step = std::chrono::seconds{1}; until > after && found < most;) {
    const Instant earlier = std::max(after, until - step);
    const std::uint64_t more = rules.count(earlier, until, used);
    if (found + more > most && found + more - most > 64) {
      overshot = true;
      step = (until - earlier) / 2;
      continue;
    }
    found += more;
    until = earlier;
    if (!overshot) step *= 2;
  }
  return std::max(after, until);
}

}  // namespace

class Occurrences::State {
 public:
  /// For the nominal instants in (after, until].
  State(Timeline timeline, Instant after, Instant until, const Usage& used, Yield yield)
      : timeline_(std::move(timeline)) {
    for (const BoundRule& bound : rules_) {
      const std::uint64_t runs_left = Timeline::Rules::runs_left(bound, used);
      if (runs_left == 0) continue;
      RuleStream stream{.cursor = Cursor{bound, until},
                        .runs_left = yield == Yield::runs ? runs_left : Timeline::Rules::endless,
                        .rule = bound.index,
                        .preset = yield == Yield::runs ? bound.preset : 0,
                        .strides = bound.steps && !rules_.has_jitter()};
      stream.next = stream.cursor.next_after(after);
      streams_.push_back(std::move(stream));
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
  after = Rules{*this}.threshold(after);
  return Occurrences{std::make_unique<Occurrences::State>(*this, after, evaluation::max_instant, used, Yield::runs)};
}

std::vector<Occurrence> Timeline::latest(Instant after, Instant until, std::size_t most, const Usage& used) const {
  const Rules rules{*this};
  until = rules.threshold(until);
  after = back_from(rules, rules.threshold(after), until, most, used);
  Occurrences instants{std::make_unique<Occurrences::State>(*this, after, until, used, Yield::instants)};
  std::vector<Occurrence> found;
  std::ranges::copy(instants, std::back_inserter(found));
  found.erase(found.begin(), found.end() - static_cast<std::ptrdiff_t>(std::min(most, found.size())));
  return found;
}

}  // namespace sched
