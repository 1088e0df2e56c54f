#include "sched/preview/diff.hpp"

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <utility>

#include "sched/ast/print.hpp"
#include "sched/job/edit.hpp"

namespace sched {
namespace {

/// Equal runs that one diff steps over, shared among the edited jobs, and the least that each gets.
constexpr std::size_t equal_runs_in_all = 20'000'000;
constexpr std::size_t equal_runs_each = 1'000;

/// A job's distinct instants up to a limit, with one of look-ahead.
class RunCursor {
 public:
  /// The runs that are `owed` come first.
  RunCursor(const Job* job, const JobProgress& progress, const DiffOptions& options,
            const std::vector<Occurrence>& owed = {})
      : until_{options.until.value_or(Instant::max())}, owed_{owed.rbegin(), owed.rend()} {
    if (job != nullptr)
      runs_ = job->timeline(progress.start).after(std::max(options.now, progress.last_due), progress.used);
    advance();
    advance();
  }

  [[nodiscard]] const std::optional<Occurrence>& run() const { return run_; }
  [[nodiscard]] Instant at() const { return run_ ? run_->at : Instant::max(); }
  [[nodiscard]] Instant then() const { return following_ ? following_->at : Instant::max(); }

  void advance() {
    run_ = std::exchange(following_, std::nullopt);
    if (!owed_.empty()) {
      following_ = owed_.back();
      return owed_.pop_back();
    }
    if (!runs_) return;
    auto next = runs_->begin();
    while (next != runs_->end() && run_ && next->at == run_->at) ++next;
    if (next != runs_->end() && next->at <= until_) following_ = *next;
  }

 private:
  Instant until_;
  std::vector<Occurrence> owed_;
  std::optional<Occurrences> runs_;
  std::optional<Occurrence> run_;
  std::optional<Occurrence> following_;
};

/// Whether the two next runs are one run moved: no other lies between them, and neither has a better match on its day.
bool is_move(const RunCursor& earlier, const RunCursor& later, const Zone& zone) {
  if (!later.run() || earlier.then() <= later.at()) return false;
  if (earlier.then() == Instant::max()) return true;
  const auto day = [&](Instant at) { return std::chrono::floor<std::chrono::days>(zone.wall_time(at)); };
  return day(earlier.at()) == day(later.at()) || day(earlier.then()) != day(later.at());
}

void compare_runs(JobChange& change, RunCursor before, RunCursor after, std::size_t most, std::size_t most_equal) {
  const Zone& zone = (change.after != nullptr ? change.after : change.before)->spec->schedule->zone();
  while (before.run() || after.run()) {
    if (before.at() == after.at()) {
      if (most_equal-- == 0) {
        change.compared_until = before.at();
        return;
      }
      before.advance();
      after.advance();
      continue;
    }
    change.more = change.runs.size() == most;
    if (change.more) return;
    const bool removal = before.at() < after.at();
    const bool move = removal ? is_move(before, after, zone) : is_move(after, before, zone);
    RunChange& run = change.runs.emplace_back();
    if (move || removal) {
      run.before = before.run();
      before.advance();
    }
    if (move || !removal) {
      run.after = after.run();
      after.advance();
    }
  }
}

bool same_schedule(const Job& before, const Job& after) {
  return before.spec->jitter() == after.spec->jitter() &&
         before.spec->schedule->fingerprint() == after.spec->schedule->fingerprint();
}

std::vector<TaskChange> task_changes(TaskComparer& tasks, const Job& before, const Job& after) {
  if (!before.spec->task || !after.spec->task) return {};
  return tasks.changes(*before.spec->task, *after.spec->task);
}

struct JobPair {
  std::optional<std::size_t> before;
  const Job* after = nullptr;
};

/// For `manual` and the like, whose coming runs do not tell the whole.
std::optional<TaskChange> head_change(const Job* before, const Job* after) {
  const auto is_fixed = [](const Job* job) { return job == nullptr || job->spec->schedule->has_fixed_due_times(); };
  if (is_fixed(before) && is_fixed(after)) return std::nullopt;
  const auto text = [](const Job* job) {
    return job != nullptr ? std::optional{job->spec->schedule->canonical()} : std::nullopt;
  };
  return text(before) == text(after) ? std::nullopt : std::optional{TaskChange{"schedule", text(before), text(after)}};
}

/// Leaves out the jobs that keep their name, schedule and task.
std::vector<JobPair> pair_jobs(const Jobs& before, const Jobs& after, TaskComparer& tasks) {
  std::unordered_map<std::string_view, std::size_t, ByName<>, ByName<>> by_name{before.size()};
  for (std::size_t i = 0; i < before.size(); ++i) by_name.emplace(before[i].name, i);
  std::vector<JobPair> pairs;
  std::vector<bool> paired(before.size());
  for (const Job& job : after) {
    const auto found = by_name.find(job.name);
    const auto old = found == by_name.end() ? std::nullopt : std::optional{found->second};
    if (old) paired[*old] = true;
    if (!old || !same_schedule(before[*old], job) || !task_changes(tasks, before[*old], job).empty()) {
      pairs.push_back({old, &job});
    }
  }

  const auto action_of = [](const Job& job) {
    return job.spec->task ? ast::print(job.spec->task->action()->step) : "";
  };
  std::unordered_map<std::string, std::deque<std::size_t>> by_action;
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (!paired[i]) by_action[action_of(before[i])].push_back(i);
  }
  for (JobPair& pair : pairs) {
    const auto found = pair.before ? by_action.end() : by_action.find(action_of(*pair.after));
    if (found == by_action.end() || found->second.empty()) continue;
    pair.before = found->second.front();
    found->second.pop_front();
    paired[*pair.before] = true;
  }
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (!paired[i]) pairs.push_back({.before = i});
  }
  return pairs;
}

}  // namespace

std::vector<JobChange> diff(const Jobs& before, const Jobs& after, const DiffOptions& options) {
  TaskComparer tasks;
  const std::vector<JobPair> pairs = pair_jobs(before, after, tasks);
  std::vector<JobChange> changes;
  for (const JobPair& pair : pairs) {
    JobChange change{pair.before ? &before[*pair.before] : nullptr, pair.after};
    const bool known = pair.before && !options.standings.empty();
    const JobProgress old = known ? options.standings[*pair.before] : JobProgress{options.now};
    const bool kept = pair.before && pair.after != nullptr;
    const bool same_job = kept && same_name(change.before->name, pair.after->name);
    const bool same_rules = kept && same_schedule(*change.before, *pair.after);
    // A job that takes another name is a new one.
    JobProgress edited = same_job ? old : JobProgress{options.now};
    std::vector<Occurrence> owed;
    if (same_job) {
      const Edit edit{pair.after->name, change.before->spec->recurrence(), pair.after->spec->recurrence()};
      owed = edit.apply(edited, options.now).owed;
    }
    if (!same_rules || (!same_job && (old.start != edited.start || pair.after->spec->depends_on_name()))) {
      compare_runs(change, {change.before, old, options}, {change.after, edited, options, owed}, options.most,
                   std::max(equal_runs_each, equal_runs_in_all / pairs.size()));
    }
    if (kept) change.task = task_changes(tasks, *change.before, *pair.after);
    if (auto head = same_rules ? std::nullopt : head_change(change.before, change.after))
      change.task.insert(change.task.begin(), *std::move(head));
    if (!change.runs.empty() || change.compared_until || !change.task.empty()) changes.push_back(std::move(change));
  }
  return changes;
}

}  // namespace sched
