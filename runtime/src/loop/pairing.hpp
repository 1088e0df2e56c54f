// Which run of an upstream a run waits for, and what that makes of it: a pure function.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "loop/binding.hpp"

namespace sched::runtime {

/// What a run wants of one upstream.
struct Need {
  enum class Match : std::uint8_t {
    latest,      ///< Its latest occurrence due at or before `due`.
    same,        ///< Its occurrence due at `due`: the two have one leader.
    latest_run,  ///< As `latest`, but a run on request counts as an occurrence too.
    latest_ok,   ///< Only the results of its latest success, if it has one.
  };
  Instant due;
  Match match = Match::latest;
  Origin origin = Origin::calendar;  ///< Of the run that asks.
  auto operator<=>(const Need&) const = default;
};

/// What is known of an upstream.
struct UpstreamState {
  std::string name;
  Timeline timeline;
  Duration jitter{};
  Progress progress;         ///< Its queue includes its inbox.
  Instant next_due = never;  ///< For a job without fixed due times.
  std::vector<RunSummary> runs;
  bool has_history = false;  ///< `runs` has all that is kept. Otherwise it has only those that have just ended.
};

struct Pairing {
  enum class Verdict : std::uint8_t { wait, met, unmet, needs_history };
  Verdict verdict = Verdict::wait;
  Instant awaited = Instant::min();  ///< With `wait`: the end of an earlier run changes nothing.
  ast::Params results;               ///< With `met`.
  std::string detail;                ///< With `unmet`.
  bool for_pause = false;            ///< With `unmet`: it goes back to a pause.
  std::string user;                  ///< The upstream's. The gate sets it.
};

[[nodiscard]] Pairing pair_with(const UpstreamState& upstream, const Need& need);

/// Whether the record stands for an occurrence. Each run of a `manual` job does.
[[nodiscard]] bool is_occurrence(const RunSummary& run, const Schedule& schedule);

/// Keeps `Progress::latest` as a record is claimed, and as it ends.
void note_claim(std::vector<RunSummary>& latest, RunSummary run, const Schedule& schedule);
void note_end(std::vector<RunSummary>& latest, RunSummary run);

}  // namespace sched::runtime
