#include "loop/pairing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "sched/evaluator/resolved_rule.hpp"
#include "sched/runtime/backfill_plan.hpp"
#include "sched/runtime/history_rules.hpp"

namespace sched::runtime {
namespace {

constexpr Duration one_tick{1};

bool covers(const RunSummary& run, Instant due) { return run.due <= due && due <= run.last_due; }

/// Of two records of one occurrence. Those of its presets stand side by side.
bool supersedes(const RunSummary& later, const RunSummary& earlier) {
  return later.number > earlier.number && (later.rule == earlier.rule || !has_run(earlier.outcome));
}

Pairing wait_for(Instant due) { return {.awaited = due}; }

Pairing unmet(std::string detail, bool for_pause = false) {
  return {.verdict = Pairing::Verdict::unmet, .detail = std::move(detail), .for_pause = for_pause};
}

class Pairer {
 public:
  Pairer(const UpstreamState& upstream, const Need& need)
      : upstream_(upstream),
        need_(need),
        progress_(upstream.progress),
        schedule_(*upstream.timeline.schedule()),
        bound_(bound()) {
    if (schedule_.has_fixed_due_times()) {
      if (const auto last = upstream.timeline.previous_before(bound_ + one_tick)) on_calendar_ = last->at;
    }
    gather();
  }

  [[nodiscard]] Pairing pair() const {
    const bool knows_all = upstream_.has_history || progress_.records == 0;
    if (need_.match == Need::Match::latest_ok) return knows_all ? latest_success() : needs_history();
    if (need_.origin == Origin::backfill && on_calendar_ && owes(progress_.backfills, *on_calendar_)) {
      return wait_for(*on_calendar_);
    }
    const auto is_exact = [&](const RunSummary* run) { return run->due == need_.due; };
    if (need_.match != Need::Match::latest && std::ranges::any_of(known_, is_exact)) return judge(need_.due);
    if (const auto due = unreached()) {
      if (!progress_.paused || progress_.paused_until.value_or(never) <= *due) return wait_for(*due);
      return unmet(fmt::format("'{}' was paused", upstream_.name), true);
    }

    const bool covered =
        on_calendar_ && std::ranges::any_of(known_, [&](auto* run) { return covers(*run, *on_calendar_); });
    if (!knows_all && (need_.match == Need::Match::latest_run || !(covered || has_latest_))) return needs_history();
    const RunSummary* last = last_occurrence();
    // The timeline may have been edited since, so a record says more than it does.
    std::optional<Instant> due = covered ? on_calendar_ : std::nullopt;
    if (last != nullptr) due = std::max(due, std::optional{last->last_due <= bound_ ? last->last_due : last->due});

    const bool pruned = progress_.records > kept_runs && !has_latest_ && !covered &&
                        (last == nullptr || last->number <= progress_.records - kept_runs);
    if (pruned && on_calendar_ > due) {
      return unmet(fmt::format("the history of '{}' does not reach back to then", upstream_.name));
    }
    if (!due) return unmet(fmt::format("'{}' has no run due at or before then", upstream_.name));
    if (need_.match == Need::Match::same && !covered && *due != need_.due) {
      return unmet(fmt::format("'{}' has no run due then", upstream_.name));
    }
    return judge(*due);
  }

 private:
  static Pairing needs_history() { return {.verdict = Pairing::Verdict::needs_history}; }

  /// An occurrence that jitter has put after the need's due time still counts as due before it.
  [[nodiscard]] Instant bound() const {
    const Timeline& timeline = upstream_.timeline;
    if (upstream_.jitter == Duration{}) return need_.due;
    const auto plain = timeline.without_jitter().previous_before(need_.due + one_tick);
    if (!plain) return need_.due;
    if (plain->at <= timeline.start()) {
      const auto early = occurrences_in(timeline, {plain->at, plain->at + upstream_.jitter - one_tick}, 1);
      return early.empty() ? need_.due : std::max(need_.due, early.front().at);
    }
    const auto delayed = timeline.next_after(plain->at - one_tick);
    return delayed && delayed->at < plain->at + upstream_.jitter ? std::max(need_.due, delayed->at) : need_.due;
  }

  void gather() {
    for (const QueuedRun& run : progress_.queued) {
      if (run.due > bound_) continue;
      waiting_.push_back({.number = std::numeric_limits<std::uint64_t>::max(),
                          .due = run.due,
                          .last_due = run.due,
                          .rule = run.rule,
                          .origin = origin_of(run.cause)});
    }
    for (const RunSummary& run : waiting_) known_.push_back(&run);
    for (const RunSummary& run : upstream_.runs) {
      // A backfill holds up no other kind of run, and spoils none.
      const bool ignored =
          run.origin == Origin::backfill && need_.origin != Origin::backfill && run.outcome != Outcome::ok;
      if (run.due <= bound_ && !ignored) known_.push_back(&run);
    }
    const auto is_usable = [&](const RunSummary& run) { return run.number != 0 && run.last_due <= bound_; };
    has_latest_ = need_.origin != Origin::backfill && !progress_.latest.empty() &&
                  std::ranges::all_of(progress_.latest, is_usable);
    if (!has_latest_) return;
    for (const RunSummary& run : progress_.latest) known_.push_back(&run);
  }

  /// An occurrence that is due by the bound, and that the upstream's owner has not yet dealt with.
  [[nodiscard]] std::optional<Instant> unreached() const {
    if (!schedule_.has_fixed_due_times()) {
      return upstream_.next_due <= bound_ ? std::optional{upstream_.next_due} : std::nullopt;
    }
    if (progress_.last_due >= bound_) return std::nullopt;
    const auto last = upstream_.timeline.latest(progress_.last_due, bound_, 1, progress_.used);
    return last.empty() ? std::nullopt : std::optional{last.front().at};
  }

  [[nodiscard]] const RunSummary* last_occurrence() const {
    const RunSummary* last = nullptr;
    for (const RunSummary* run : known_) {
      const bool counts = need_.match == Need::Match::latest_run || is_occurrence(*run, schedule_);
      if (counts && (last == nullptr || run->last_due > last->last_due)) last = run;
    }
    return last;
  }

  [[nodiscard]] Pairing latest_success() const {
    const RunSummary* last = nullptr;
    for (const RunSummary* run : known_) {
      if (run->outcome != Outcome::ok) continue;
      if (last == nullptr || std::pair{run->due, run->number} > std::pair{last->due, last->number}) last = run;
    }
    return {.verdict = Pairing::Verdict::met, .results = last != nullptr ? last->results : ast::Params{}};
  }

  /// By the records that now stand for the occurrence.
  [[nodiscard]] Pairing judge(Instant due) const {
    std::vector<const RunSummary*> runs;
    std::ranges::copy_if(known_, std::back_inserter(runs), [&](const RunSummary* run) { return covers(*run, due); });
    Pairing pairing{.verdict = Pairing::Verdict::met};
    std::ranges::sort(runs, {}, &RunSummary::number);
    for (const RunSummary* run : runs) {
      const auto is_newer = [&](const RunSummary* other) {
        const bool has_ended_since = other->number == run->number && other->outcome != Outcome::running;
        return supersedes(*other, *run) || (run->outcome == Outcome::running && has_ended_since);
      };
      if (std::ranges::any_of(runs, is_newer)) continue;
      if (run->outcome == Outcome::running) return wait_for(due);
      if (run->outcome != Outcome::ok) {
        const std::string_view verb = has_run(run->outcome) ? "ended as" : "was";
        pairing = unmet(fmt::format("{}:{} {} {}", upstream_.name, run->number, verb, to_string(run->outcome)),
                        run->is_for_pause());
      } else if (pairing.verdict == Pairing::Verdict::met) {
        pairing.results = run->results;
      }
    }
    return pairing;
  }

  const UpstreamState& upstream_;
  const Need& need_;
  const Progress& progress_;
  const Schedule& schedule_;
  const Instant bound_;
  std::optional<Instant> on_calendar_;  ///< The latest occurrence by the timeline.
  std::vector<RunSummary> waiting_;     ///< As if they were running, and later than any record.
  std::vector<const RunSummary*> known_;
  bool has_latest_ = false;  ///< `known_` has `Progress::latest`, so no occurrence after that has been claimed.
};

/// `run` is of the same occurrence.
void replace_latest(std::vector<RunSummary>& latest, RunSummary run) {
  std::erase_if(latest, [&](const RunSummary& old) { return old.number == run.number || supersedes(run, old); });
  run.origin = Origin::calendar;
  latest.push_back(std::move(run));
}

}  // namespace

Pairing pair_with(const UpstreamState& upstream, const Need& need) { return Pairer{upstream, need}.pair(); }

bool is_occurrence(const RunSummary& run, const Schedule& schedule) {
  return run.origin == Origin::calendar || (run.origin == Origin::request && schedule.has_cadence(Cadence::manual));
}

void note_claim(std::vector<RunSummary>& latest, RunSummary run, const Schedule& schedule) {
  if (run.origin == Origin::backfill) return;
  if (latest.empty() || run.last_due > latest.front().last_due) {
    if (!is_occurrence(run, schedule)) return;
    latest.clear();
  } else if (run.last_due != latest.front().last_due) {
    return;
  }
  replace_latest(latest, std::move(run));
}

void note_end(std::vector<RunSummary>& latest, RunSummary run) {
  if (latest.empty() || run.last_due != latest.front().last_due) return;
  if (run.origin == Origin::backfill && run.outcome != Outcome::ok) return;
  const auto is_newer = [&](const RunSummary& other) { return supersedes(other, run); };
  if (std::ranges::none_of(latest, is_newer)) replace_latest(latest, std::move(run));
}

}  // namespace sched::runtime
