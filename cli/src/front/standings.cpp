// Where each job of a preview stands: fresh, or as the plan's state has it.
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <stdexcept>
#include <unordered_map>

#include "remote.hpp"
#include "sched/evaluator/calendar.hpp"
#include "sched/explain/explain.hpp"
#include "sched/text/names.hpp"
#include "subject.hpp"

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
void overlay(const Remote& remote, const Jobs& jobs, std::vector<JobProgress>& standings) {
  std::unordered_map<std::uint64_t, std::size_t> places(jobs.size());
  for (std::size_t place = 0; place < jobs.size(); ++place) places.emplace(hash_name(jobs[place].name), place);
  std::vector<bool> known(jobs.size());
  const TakeLine take = parsed([&](const JsonValue& item) {
    const auto found = places.find(hash_name(item["job"].text));
    if (found == places.end()) return;
    const std::size_t place = found->second;
    const JobSpec& spec = *jobs[place].spec;
    if (std::to_string(spec.schedule->fingerprint()) != item["fingerprint"].text) return;
    if (spec.jitter().count() != item["jitter"].number) return;
    standings[place] = standing_from(item, standings[place].last_due);
    known[place] = true;
  });
  const auto ask = [&](const JsonLine& request) {
    const control::Closing closing = remote.ask(request, take, std::chrono::seconds{20});
    if (closing.status != 0) throw std::runtime_error{closing.error};
  };
  ask(request_named("standings"));

  // The rest are new, edited or back in the plan, and the scheduler's own rules say what those keep.
  for (std::size_t place = 0; place < jobs.size();) {
    std::vector<JsonLine> edits;
    for (std::size_t bytes = 0; place < jobs.size() && bytes <= control::most_request_bytes / 2; ++place) {
      if (known[place]) continue;
      const ScheduleText text = jobs[place].spec->schedule->text();
      JsonLine& edit = edits.emplace_back().text("job", jobs[place].name);
      edit.number("jitter", jobs[place].spec->jitter().count());
      bytes += edit.text("rules", text.rules).text("zone", text.zone).text("sets", text.sets).object().size();
    }
    if (!edits.empty()) ask(request_named("standings").objects("edits", edits));
  }
}

/// A job with no schedule of its own has the phase and the count of its leader, and runs only when that does.
void align_followers(const Jobs& jobs, std::vector<JobProgress>& standings) {
  NameMap<std::vector<std::size_t>> followers;
  for (std::size_t place = 0; place < jobs.size(); ++place) {
    const Links& links = jobs[place].spec->links();
    if (links.follows()) followers[links.leader].push_back(place);
  }
  for (std::size_t place = 0; place < jobs.size() && !followers.empty(); ++place) {
    const auto found = followers.find(jobs[place].name);
    if (found == followers.end()) continue;
    const JobProgress& leader = standings[place];
    const Timeline timeline = jobs[place].timeline(leader.start);
    for (const std::size_t follower : found->second) {
      JobProgress& own = standings[follower];
      own.start = leader.start;
      own.last_due = std::max(own.last_due, leader.last_due);
      own.used = usage_at(timeline, leader.last_due, own.last_due, leader.used);
      own.paused = own.paused || leader.paused;
    }
  }
}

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
    if (!remote.exists()) return all;
    overlay(remote, subject.jobs, all);
    align_followers(subject.jobs, all);
  } catch (const std::runtime_error& error) {
    warn(fmt::format("the plan's state is left out, as it cannot be read: {}", error.what()), {}, arguments.json());
  }
  return all;
}

}  // namespace sched::cli
