#include "sched/evaluator/calendar.hpp"

#include <algorithm>

#include "explain/shape.hpp"
#include "explain/words.hpp"
#include "rules/compiled_rule.hpp"

namespace sched {
namespace explaining {
namespace {

/// Follows a job's usage through time by counting, so that no run is visited.
class RunCounter {
 public:
  RunCounter(const Timeline& timeline, Instant after, Usage used)
      : timeline_{timeline}, at_{after}, used_{std::move(used)} {
    const std::vector<ast::Rule>& rules = timeline.schedule()->syntax().rules;
    for (std::size_t i = 0; i < rules.size(); ++i) {
      const std::uint32_t slot = timeline.schedule()->compiled(i).slot;
      if (slot == evaluation::CompiledRule::unlimited) continue;
      limited_.push_back({alone(timeline, i), rules[i].times ? rules[i].times->value : 1, slot});
    }
    std::ranges::sort(limited_, {}, &Limited::slot);
    if (!limited_.empty() && rules.size() > 1) undelayed_.emplace(timeline.schedule(), timeline.start());
    used_.resize(std::max(used_.size(), limited_.size()));
  }

  [[nodiscard]] const Usage& used() const { return used_; }

  void skip_to(Instant until) {
    if (until <= at_) return;
    for (std::size_t i = 0; i < limited_.size(); ++i) used_[i] = used_by(i, until);
    at_ = until;
  }

  /// Moves on to `until`, and returns the runs on the way.
  std::uint64_t count_to(Instant until) {
    std::uint64_t runs = 0;
    while (at_ < until) {
      Instant stop = until;
      for (std::size_t i = 0; i < limited_.size(); ++i) stop = last_run_or(i, stop);
      runs += timeline_.count(at_, stop, used_);
      skip_to(stop);
    }
    return runs;
  }

 private:
  struct Limited {
    Timeline alone;
    std::uint32_t times;
    std::uint32_t slot;
  };

  /// A rule taken out of a schedule has no jitter. This is where it stands when the whole has come to `at`.
  [[nodiscard]] Instant before_jitter(Instant at) const {
    if (!undelayed_) return at;
    const auto delayed = timeline_.next_after(at);
    if (!delayed || delayed == undelayed_->next_after(at)) return at;
    return just_before(undelayed_->latest(timeline_.start(), delayed->at, 1).at(0).at);
  }

  [[nodiscard]] std::uint32_t used_by(std::size_t i, Instant until) const {
    const std::uint64_t runs = used_[i] + limited_[i].alone.count(before_jitter(at_), before_jitter(until), {used_[i]});
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(runs, limited_[i].times));
  }

  /// The instant at which a limited rule runs out, if that is sooner than `until`.
  [[nodiscard]] Instant last_run_or(std::size_t i, Instant until) const {
    const auto spent_by = [&](Instant at) {
      return !limited_[i].alone.next_after(before_jitter(at_), {used_by(i, at)});
    };
    if (!spent_by(until) || spent_by(at_)) return until;
    Instant unspent = at_;
    while (until - unspent > Duration{1}) {
      const Instant middle = unspent + (until - unspent) / 2;
      (spent_by(middle) ? until : unspent) = middle;
    }
    return until;
  }

  const Timeline& timeline_;
  std::optional<Timeline> undelayed_;
  Instant at_;
  Usage used_;
  std::vector<Limited> limited_;  ///< In the order of Usage.
};

}  // namespace
}  // namespace explaining

std::string month_title(std::chrono::year_month month) {
  return explaining::name_of(month.month()) + ' ' + std::to_string(int{month.year()});
}

MonthGrid::MonthGrid(std::chrono::year_month month, const Zone& zone) {
  const std::chrono::local_days end{(month + std::chrono::months{1}) / 1};
  for (std::chrono::local_days day{month / 1}; day <= end; ++day) edges_.push_back(explaining::begin_of(day, zone));
}

std::vector<std::uint64_t> MonthGrid::count(const Timeline& timeline, Instant after, const Usage& used) const {
  explaining::RunCounter counter{timeline, after, used};
  counter.skip_to(explaining::just_before(edges_.front()));
  std::vector<std::uint64_t> runs(days());
  for (std::size_t day = 0; day < days(); ++day) runs[day] = counter.count_to(explaining::just_before(edges_[day + 1]));
  return runs;
}

Usage usage_at(const Timeline& timeline, Instant after, Instant until, const Usage& used) {
  explaining::RunCounter counter{timeline, after, used};
  counter.skip_to(until);
  return counter.used();
}

std::uint64_t count_runs(const Timeline& timeline, Instant after, Instant until, const Usage& used) {
  return explaining::RunCounter{timeline, after, used}.count_to(until);
}

}  // namespace sched
