// For each line `phrase TAB zone TAB now` on standard input that compiles, prints the nanoseconds to parse it, to
// compile it, to tie it to a start and find its first occurrence, and to find the next after a random instant.
#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <random>

#include "sched/grammar/parse.hpp"
#include "sched/plan/plan.hpp"

namespace {

using namespace std::chrono_literals;

/// The least of five tries, each the mean of `repeats` calls, which leaves out the machine's own hiccups.
template <class Work>
double nanoseconds(int repeats, const Work& work) {
  double least = 1e18;
  for (int attempt = 0; attempt < 5; ++attempt) {
    const auto began = std::chrono::steady_clock::now();
    for (int call = 0; call < repeats; ++call) work();
    const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - began;
    least = std::min(least, took.count() / repeats);
  }
  return least;
}

void time_rule(const std::string& phrase, const sched::plan::Settings& settings) {
  const auto plan = sched::plan::load_phrases({"<phrase>", phrase}, settings);
  if (plan.jobs.empty()) return;
  const sched::Vocabulary vocabulary{plan.definitions.sets, settings.zones, settings.zone};
  sched::Diagnostics faults;
  const auto parse = [&] { return sched::grammar::parse_phrase(phrase, faults)->schedule; };
  const auto compile = [&] { return sched::Schedule::compile(parse(), vocabulary, faults); };
  // Compiled anew each time, since a schedule remembers that it never fires.
  const auto first = [&] { return sched::Timeline{compile(), settings.now}.next_after(settings.now); };
  const sched::Timeline timeline{compile(), settings.now};
  std::mt19937 random{1};
  const auto next = [&] { return timeline.next_after(settings.now + std::chrono::seconds{random() % (87'648h / 1s)}); };

  const double parsed = nanoseconds(20, parse);
  const double compiled = nanoseconds(20, compile);
  fmt::print("{}\t{}\t{}\t{}\t{}\n", phrase, parsed, std::max(compiled - parsed, 0.0),
             std::max(nanoseconds(20, first) - compiled, 0.0), nanoseconds(200, next));
}

}  // namespace

int main() {
  sched::plan::Settings settings{.zones = std::make_shared<sched::ZoneDatabase>(),
                                 .purpose = sched::plan::Settings::Purpose::preview};
  std::string phrase;
  std::string zone;
  std::string now;
  while (std::getline(std::cin, phrase, '\t') && std::getline(std::cin, zone, '\t') && std::getline(std::cin, now)) {
    sched::Diagnostics faults;
    settings.zone = *settings.zones->find(zone);
    settings.now = *sched::resolve(*sched::grammar::parse_moment(now, faults), settings.zone, {});
    time_rule(phrase, settings);
  }
}
