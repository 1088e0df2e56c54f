// What the coming clock changes do to a rule: its nominal wall times are set beside its real runs.
#include <fmt/format.h>

#include "findings.hpp"
#include "probe.hpp"
#include "sched/ast/print.hpp"
#include "words.hpp"

namespace sched::explaining {
namespace {

struct ClockChange {
  Instant at;
  WallTime before;  ///< What the clock would have shown.
  WallTime after;

  [[nodiscard]] bool forward() const { return after > before; }
  [[nodiscard]] Duration size() const { return std::chrono::abs(after - before); }
  [[nodiscard]] std::string words() const {
    return fmt::format("{}, when clocks go {} from {} to {}", day_words(day_of(before)), forward() ? "forward" : "back",
                       ast::print_clock(time_of(before)), ast::print_clock(time_of(after)));
  }
};

/// Those of the next thirteen months.
std::vector<ClockChange> coming_changes(const Zone& zone, Instant now) {
  std::vector<ClockChange> changes;
  for (Zone::Interval interval = zone.interval_at(now); interval.end < now + 396 * one_day;) {
    const Zone::Interval next = zone.interval_at(interval.end);
    if (next.end <= interval.end) break;
    if (next.offset != interval.offset) {
      changes.push_back({interval.end, as_wall(interval.end + interval.offset), as_wall(interval.end + next.offset)});
    }
    interval = next;
  }
  return changes;
}

/// What becomes of the runs in the skipped or repeated time, if there are any.
std::optional<std::string> effect_of(const ClockChange& change, const Timeline& nominal, const Timeline& real) {
  const Instant begin = just_before(as_utc(std::min(change.before, change.after)));
  const Instant end = begin + change.size();
  const std::uint64_t count = nominal.count(begin, end);
  if (count == 0) return {};
  const auto clock = [](const Occurrence& run) { return ast::print_clock(time_of(as_wall(run.at))); };
  const std::string first = clock(nominal.next_after(begin).value());
  const std::string runs = count == 1 ? "the run at " + first
                                      : fmt::format("the {} from {} to {}", counted(count, "run"), first,
                                                    clock(nominal.latest(begin, end, 1).at(0)));
  const std::string_view happen = count == 1 ? "happens" : "happen";
  if (!change.forward()) {
    if (real.rule(0).passes() == ast::Passes::second)
      return fmt::format("{} {} once, on the second pass", runs, happen);
    const bool twice = real.count(just_before(change.at), just_before(change.at + change.size())) != 0;
    return fmt::format("{} {} {}", runs, happen, twice ? "twice, once on each pass" : "once, on the first pass");
  }
  const std::string resumes = ast::print_clock(time_of(change.after));
  if (real.rule(0).series() != nullptr) {
    if (count > 1) return fmt::format("{} happen {} later", runs, duration_words(change.size()));
    return fmt::format("{} happens at {} instead", runs, clock({nominal.next_after(begin).value().at + change.size()}));
  }
  if (real.judge(change.at).front().kind == Verdict::Kind::fires_after_gap) {
    return fmt::format("{} {} at {} instead{}", runs, happen, resumes, count == 1 ? "" : ", as one");
  }
  return fmt::format("{} {} skipped", runs, count == 1 ? "is" : "are");
}

}  // namespace

std::optional<std::string> daylight_saving_words(const Timeline& timeline, std::size_t index, Instant now,
                                                 const std::function<bool(Instant)>& goes_on) {
  const Zone& zone = timeline.rule(index).zone;
  ResolvedRule rule = timeline.rule(index);
  const Cadence cadence = rule.cadence();
  if (!rule.has_fixed_due_times()) return {};
  if (std::holds_alternative<ast::In>(rule.head) || (cadence != Cadence::elapsed && !rule.depends_on_zone())) return {};
  if (rule.from && rule.from->offset) {
    const WallTime wall = zone.wall_time(resolve(*rule.from, zone, timeline.start()).value_or(now));
    rule.from = moment_on(day_of(wall));
    rule.from->time = time_of(wall);
  }
  rule.times.reset();
  const Timeline real = timeline_of({rule}, timeline.start());
  const Timeline nominal = on_wall_clock({rule}, timeline.start());

  std::optional<std::string> unaffected;
  for (const ClockChange& change : coming_changes(zone, now)) {
    const Instant eve = std::max(now, just_before(change.at - change.size()));
    if (!real.next_after(eve) || !goes_on(eve)) break;
    if (cadence == Cadence::elapsed) {
      return fmt::format("On {}, the runs keep their spacing, so by the clock they come {} {}.", change.words(),
                         duration_words(change.size()), change.forward() ? "later" : "earlier");
    }
    if (const auto effect = effect_of(change, nominal, real)) return fmt::format("On {}, {}.", change.words(), *effect);
    if (!unaffected && cadence != Cadence::once) {
      unaffected = fmt::format("The clock change on {} skips and repeats no run; runs keep their time of day.",
                               day_words(day_of(change.before)));
    }
  }
  return unaffected;
}

}  // namespace sched::explaining
