#include "moved_runs.hpp"

#include <map>

#include "sched/job/edit.hpp"

namespace sched {
namespace {

constexpr std::size_t most_compared = 1000;

/// The occurrence of `unmoved` that `run` comes from: the nearest at the same wall time, on the side that `else` left.
Instant source_of(const Timeline& timeline, Occurrence run, const Timeline& unmoved) {
  const ResolvedRule& rule = timeline.rule(run.rule);
  const Instant undelayed = timeline.without_jitter().latest(timeline.start(), run.at, 1).at(0).at;
  for (std::chrono::days distance{}; distance <= limits::longest_move; ++distance) {
    for (const ast::Else move : {ast::Else::previous, ast::Else::next}) {
      if (rule.otherwise && !rule.otherwise->within_month && rule.otherwise->value != move) continue;
      const WallTime wall = rule.zone.wall_time(undelayed) + (move == ast::Else::next ? -distance : distance);
      const Instant source = rule.zone.resolve(wall).first;
      if (unmoved.occurs(source)) return source;
    }
  }
  return undelayed;
}

}  // namespace

std::vector<Occurrence> follow_moves(const Timeline& before, const Timeline& after, JobProgress& progress, Instant at) {
  const Timeline unmoved{after.schedule()->without_exceptions(), after.start()};
  const Instant begin = at - 2 * limits::longest_move;
  const Instant end = at + 2 * limits::longest_move;
  const auto each_near = [&](const Timeline& timeline, const auto& visit) {
    for (const Occurrence& run : timeline.latest(begin, at, most_compared)) visit(run);
    std::size_t count = 0;
    for (const Occurrence& run : timeline.after(at, progress.used)) {
      if (run.at > end || ++count > most_compared) break;
      visit(run);
    }
  };
  std::map<Instant, bool> dealt_with;
  each_near(before,
            [&](Occurrence run) { dealt_with[source_of(before, run, unmoved)] |= run.at <= progress.last_due; });

  // An earlier edit may have put it ahead.
  if (is_made_early(before, at, progress.last_due)) progress.last_due = at;
  std::vector<Occurrence> owed;
  bool is_next = true;
  each_near(after, [&](Occurrence run) {
    const auto old = dealt_with.find(source_of(after, run, unmoved));
    if (run.at > at) {
      is_next = is_next && old != dealt_with.end() && old->second;
      if (is_next) progress.last_due = std::max(progress.last_due, run.at);
    } else if (old != dealt_with.end() && !old->second) {
      owed.push_back(run);
    }
  });
  return owed;
}

}  // namespace sched
