// The evaluator's hot paths. A benchmark's name is WORK/ZONE/PHRASE.
#include <benchmark/benchmark.h>

#include <array>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "sched/evaluator/timeline.hpp"
#include "sched/grammar/parse.hpp"

namespace {

using namespace std::chrono_literals;

constexpr std::array cron_phrases{"*/5 * * * *", "0 9 * * 1-5", "30 2 1,15 * *", "0 0 29 2 *"};
constexpr std::array dialect_phrases{
    "every 7 minutes",
    "every 15 mn [[mon - fri 09:00 - 17:00] [sat 10:00 - 14:00]]",
    "every month on #25 not [sat sun easter + 1 25-Dec] else previous at 9am",
    "every 3 weeks on [mon thu] at 9:00 from 1-Jan-1975",
    "every 10 ms also every 15 ms",
};
constexpr sched::Instant start{std::chrono::sys_days{2027y / 1 / 1}};
constexpr std::chrono::days ten_years{3652};

struct Case {
  std::string phrase;
  sched::Vocabulary vocabulary;

  [[nodiscard]] sched::ast::RuleList parse() const {
    sched::Diagnostics diagnostics;
    auto job = sched::grammar::parse_phrase(phrase, diagnostics);
    if (!job) throw std::invalid_argument(diagnostics.front().message);
    return std::move(job->schedule);
  }

  [[nodiscard]] std::shared_ptr<const sched::Schedule> compile() const {
    sched::Diagnostics diagnostics;
    auto schedule = sched::Schedule::compile(parse(), vocabulary, diagnostics);
    if (!schedule) throw std::invalid_argument(diagnostics.front().message);
    return schedule;
  }
};

/// The counter `sum` adds these up, as the peers do, so that their answers can be compared.
std::uint32_t unix_seconds(sched::Instant at) { return static_cast<std::uint32_t>(at.time_since_epoch() / 1s); }

void next_from_random(benchmark::State& state, const Case& one) {
  const sched::Timeline timeline{one.compile(), start};
  // Too many for a branch predictor to learn.
  std::vector<sched::Instant> instants(1 << 16);
  std::linear_congruential_engine<std::uint64_t, 6364136223846793005, 1442695040888963407, 0> random{1};
  std::uint32_t sum = 0;
  for (sched::Instant& at : instants) {
    at = start + std::chrono::seconds{(random() >> 33) % (ten_years / 1s)};
    sum += unix_seconds(timeline.next_after(at)->at);
  }
  std::size_t index = 0;
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(timeline.next_after(instants[index++ & 0xffff]));
  state.counters["sum"] = sum;
}

/// 1,000 of them, or up to 2096: robfig/cron gives up on the eight years to the next 29 February.
void successive(benchmark::State& state, const Case& one) {
  const sched::Timeline timeline{one.compile(), start};
  int batch = 0;
  std::uint32_t sum = 0;
  for (const sched::Occurrence& next : timeline.after(start) | std::views::take(1000)) {
    ++batch;
    sum += unix_seconds(next.at);
    if (next.at >= std::chrono::sys_days{2096y / 1 / 1}) break;
  }
  while (state.KeepRunningBatch(batch)) {
    for (sched::Occurrence next : timeline.after(start) | std::views::take(batch)) benchmark::DoNotOptimize(next);
  }
  state.counters["sum"] = sum;
}

void parse(benchmark::State& state, const Case& one) {
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(one.parse());
}

/// As far as a timeline, which is what answers queries.
void parse_and_compile(benchmark::State& state, const Case& one) {
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(sched::Timeline{one.compile(), start});
}

void count_month_by_day(benchmark::State& state, const Case& one) {
  const sched::Timeline timeline{one.compile(), start};
  for ([[maybe_unused]] auto _ : state) {
    for (sched::Instant day = start; day < start + 31 * 24h; day += 24h)
      benchmark::DoNotOptimize(timeline.count(day, day + 24h));
  }
}

/// From the text, since a timeline remembers that it has ended.
void find_never(benchmark::State& state, const Case& one) {
  for ([[maybe_unused]] auto _ : state)
    benchmark::DoNotOptimize(sched::Timeline{one.compile(), start}.next_after(start));
}

}  // namespace

int main(int argc, char** argv) {
  const auto zones = std::make_shared<const sched::ZoneDatabase>();
  const auto add = [&](const std::string& work, void (*run)(benchmark::State&, const Case&), const char* zone,
                       const auto& phrases) {
    for (const char* phrase : phrases) {
      benchmark::RegisterBenchmark((work + "/" + zone + "/" + phrase).c_str(), run,
                                   Case{phrase, {nullptr, zones, zones->find(zone).value()}});
    }
  };
  const char* new_york = "America/New_York";
  for (const char* zone : {"UTC", new_york}) {
    add("next", next_from_random, zone, cron_phrases);
    add("successive", successive, zone, cron_phrases);
  }
  add("parse", parse, "UTC", cron_phrases);
  add("parse_and_compile", parse_and_compile, "UTC", cron_phrases);
  add("count_month_by_day", count_month_by_day, new_york, cron_phrases);

  add("next", next_from_random, new_york, dialect_phrases);
  add("successive", successive, new_york, dialect_phrases);
  add("parse_and_compile", parse_and_compile, new_york, dialect_phrases);
  add("count_month_by_day", count_month_by_day, new_york, dialect_phrases);
  add("never", find_never, new_york,
      std::array{"0 0 30 2 *", "every monday not monday", "every 48 hours [11:00 - 11:30] from 00:00"});

  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
