#include "sched/job/admission.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "sched/grammar/parse.hpp"
#include "sched/text/clip.hpp"
#include "sched/text/names.hpp"
#include "sched/text/plural.hpp"

namespace sched {
namespace {

bool has_close_runs(const Timeline& timeline, Instant after, int most, Duration shortest) {
  std::optional<Instant> previous;
  for (const Occurrence& run : timeline.after(after)) {
    if (previous && run.at != *previous && run.at - *previous < shortest) {
      const Zone& zone = timeline.schedule()->zone(run.rule);
      // From just before the first, which may have been moved to the end of a gap.
      const auto shift = zone.interval_at(run.at).offset - zone.interval_at(*previous - Duration{1}).offset;
      if (run.at - *previous + std::chrono::abs(shift) < shortest) return true;
    }
    if (--most == 0) break;
    previous = run.at;
  }
  return false;
}

bool runs_closer_than(const std::shared_ptr<const Schedule>& schedule, Instant start, Duration shortest) {
  constexpr int first_runs = 1500;
  constexpr int runs_around_rule = 100;
  const Timeline timeline{schedule, start};
  for (std::size_t index = 0; index < schedule->size(); ++index) {
    const ResolvedRule rule = schedule->rule(index);
    const Duration period = rule.cadence() == Cadence::after_run ? rule.delay() : rule.period();
    if (period < shortest && (period > Duration{} || rule.cadence() == Cadence::after_run)) return true;
    if (schedule->size() == 1) break;
    const auto first =
        Timeline{std::make_shared<const Schedule>(std::vector{rule}, rule.zone), start}.next_after(start);
    if (first && has_close_runs(timeline, std::max(start, first->at - shortest), runs_around_rule, shortest))
      return true;
  }
  return has_close_runs(timeline, start, first_runs, shortest);
}

/// `5 minutes`
std::string in_largest_unit(Duration length) {
  using namespace std::chrono_literals;
  constexpr auto units = std::to_array<std::pair<Duration, std::string_view>>(
      {{24h, "day"}, {1h, "hour"}, {1min, "minute"}, {1s, "second"}, {1ms, "millisecond"}});
  const auto& [size, unit] = *std::ranges::find_if(units, [&](const auto& each) { return length % each.first == 0ms; });
  return counted(static_cast<std::size_t>(length / size), unit);
}

}  // namespace

std::optional<std::string> unfit_name(std::string_view name) {
  constexpr std::size_t most_bytes = 200;
  constexpr std::string_view signs = "_-.:/@+";
  const auto is_sign = [signs](char c) { return signs.find(c) != std::string_view::npos; };
  const auto is_plain = [&](char c) { return is_ascii_alnum(c) || is_sign(c); };
  if (!name.empty() && name.size() <= most_bytes && !is_sign(name.front())) {
    if (std::ranges::all_of(name, is_plain)) return std::nullopt;
    std::string letters = fmt::format("n_{}", name);
    std::ranges::replace_if(letters, is_sign, '_');
    if (grammar::is_name(letters)) return std::nullopt;
  }
  return fmt::format(
      "'{}' cannot name a job: a name begins with a letter or a digit, and has up to {} bytes of those and {}",
      printable(clipped(name, 60)), most_bytes, signs);
}

std::optional<std::string> too_frequent(const std::shared_ptr<const Schedule>& schedule, Instant start,
                                        Duration shortest) {
  if (shortest == Duration{} || !runs_closer_than(schedule, start, shortest)) return std::nullopt;
  return fmt::format("this repeats too often: its times must be at least {} apart", in_largest_unit(shortest));
}

}  // namespace sched
