#include "standings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <stdexcept>
#include <unordered_map>

#include "remote.hpp"
#include "sched/explain/explain.hpp"

namespace sched::cli {
namespace {

JobProgress standing_from(const JsonValue& item, Instant now) {
  JobProgress standing{.start = Instant{Duration{item["start"].number}},
                       .last_due = std::max(now, Instant{Duration{item["handled"].number}}),
                       .paused = item["paused"].number != 0};
  for (const auto& count : item["used"].items) standing.used.push_back(static_cast<std::uint32_t>(count.number));
  return standing;
}

/// Lays what a scheduler's state knows of some jobs over their standings.
class Overlay {
 public:
  Overlay(const Remote& remote, const Jobs& jobs, std::vector<JobProgress>& standings)
      : remote_{remote}, jobs_{jobs}, standings_{standings}, known_(jobs.size()) {}

  void apply() {
    ask(request_named("standings"));
    // The rest are new, edited or back in the plan, and the scheduler's own rules say what those keep.
    std::vector<JsonLine> edits;
    std::size_t bytes = 0;
    for (std::size_t place = 0; place < jobs_.size(); ++place) {
      if (!known_[place]) {
        const ScheduleText text = jobs_[place].spec->schedule->text();
        JsonLine& edit = edits.emplace_back().text("job", jobs_[place].name);
        edit.number("jitter", jobs_[place].spec->jitter().count());
        bytes += edit.text("rules", text.rules).text("zone", text.zone).text("sets", text.sets).object().size();
      }
      if (bytes > control::most_request_bytes / 2 || (bytes > 0 && place + 1 == jobs_.size())) {
        ask(request_named("standings").objects("edits", std::exchange(edits, {})));
        bytes = 0;
      }
    }
  }

 private:
  void ask(const JsonLine& request) {
    constexpr Duration timeout = std::chrono::seconds{20};
    const auto closing = remote_.ask(request, parsed([this](const JsonValue& item) { take(item); }), timeout);
    if (closing.status != 0) throw std::runtime_error{closing.error};
  }

  void take(const JsonValue& item) {
    const auto place = place_of(item["job"].text);
    if (!place) return;
    next_place_ = *place + 1;
    const JobSpec& spec = *jobs_[*place].spec;
    if (std::to_string(spec.schedule->fingerprint()) != item["fingerprint"].text) return;
    if (spec.jitter().count() != item["jitter"].number) return;
    standings_[*place] = standing_from(item, standings_[*place].last_due);
    known_[*place] = true;
  }

  /// Jobs mostly come in the plan's order, and then need no index.
  std::optional<std::size_t> place_of(const std::string& name) {
    if (next_place_ < jobs_.size() && jobs_[next_place_].name == name) return next_place_;
    if (places_.empty()) {
      places_.reserve(jobs_.size());
      for (std::size_t place = 0; place < jobs_.size(); ++place) places_.emplace(hash_name(jobs_[place].name), place);
    }
    const auto found = places_.find(hash_name(name));
    return found == places_.end() ? std::nullopt : std::optional{found->second};
  }

  const Remote& remote_;
  const Jobs& jobs_;
  std::vector<JobProgress>& standings_;
  std::vector<bool> known_;
  std::size_t next_place_ = 0;
  std::unordered_map<std::uint64_t, std::size_t> places_;
};

}  // namespace

void tell_assumptions(const Subject& subject, const Arguments& arguments) {
  std::set<std::string> told;
  for (const Job& job : subject.jobs) {
    const auto words = preview_assumption(*job.spec->schedule);
    if (!words || !told.insert(*words).second) continue;
    warn(subject.shows_names() ? fmt::format("the times of '{}' {}", printable(job.name), *words)
                               : "these times " + *words,
         {}, arguments.json());
  }
}

std::vector<JobProgress> standings(const Subject& subject, const Arguments& arguments, const plan::Settings& settings) {
  std::vector<JobProgress> all(subject.jobs.size(), JobProgress{.start = settings.now, .last_due = settings.now});
  if (subject.paths.empty() || arguments.has(now_option)) return all;
  try {
    const Remote remote{control::discover(subject.paths, std::nullopt).front()};
    if (remote.exists()) Overlay{remote, subject.jobs, all}.apply();
  } catch (const std::runtime_error& error) {
    warn(fmt::format("the plan's state is left out, as it cannot be read: {}", error.what()), {}, arguments.json());
  }
  return all;
}

}  // namespace sched::cli
