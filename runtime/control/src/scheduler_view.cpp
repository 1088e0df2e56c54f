#include "scheduler_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <ranges>
#include <set>
#include <thread>

#include "request.hpp"
#include "sched/grammar/parse.hpp"
#include "sched/runtime/carry_over.hpp"

namespace sched::control {

using runtime::JobState;
using runtime::JobStatus;

/// Turns stored rows into what a live loop would say of them.
class SchedulerView::RowReader {
 public:
  explicit RowReader(SchedulerView& view) : reader_{view.reader()}, now_{view.now()}, loop_{view.loop()} {
    compiled_.zones = view.context().zones;
    const std::scoped_lock lock{view.mutex_};
    earlier_ = view.compiled_;
  }

  JobStatus status(runtime::JobRow row, bool running) {
    const runtime::Definition& definition = row.definition;
    const Recurrence recurrence{schedule(*definition.timing), definition.timing->jitter, row.progress.jitter_seed};
    runtime::Progress& progress = row.progress;
    const AddedJob added = definition.added.unpack();
    const bool paused = progress.paused && progress.paused_until.value_or(Instant::max()) > now_;
    JobStatus status{.name = definition.name,
                     .jitter = recurrence.jitter,
                     .seed = recurrence.seed,
                     .paused = paused,
                     .added = static_cast<bool>(definition.added),
                     .waiting = progress.queued.size(),
                     .paused_until = paused ? progress.paused_until : std::nullopt,
                     .one_off = added.one_off,
                     .links = links(definition.name, added)};
    if (!progress.queued.empty()) status.waiting_due = progress.queued.front().due;
    for (const runtime::QueuedRun& run : progress.queued) {
      if (!run.upstreams.awaited.empty()) status.held.push_back({status.name, run.due, run.upstreams.awaited});
    }
    status.user = definition.timing->user;
    status.backfills = progress.backfills;
    bool waits = !progress.queued.empty();
    bool finished = row.retired || progress.finished;
    if (recurrence.schedule) {
      const auto restore = [this](const runtime::Timing& timing) { return schedule(timing); };
      progress = runtime::CarryOver::of(row, recurrence, restore, {.now = now_, .live_since = now_}).progress;
      status.timeline = timeline(definition, recurrence, progress);
      // What passed while no scheduler ran is not coming, unless it is all that is left to deal with.
      auto next = status.timeline->next_after(std::max(progress.last_due, now_), progress.used);
      if (!next) next = status.timeline->next_after(progress.last_due, progress.used);
      const bool undecided = !recurrence.schedule->has_fixed_due_times() && !finished;
      const bool backfilling = std::ranges::any_of(progress.backfills, &runtime::Backfill::going);
      finished = row.retired || (!next && !undecided && !backfilling && progress.queued.empty());
      if (next && !finished && !paused) status.next = next->at;
      // An owner claims what is due at once, unless it has to wait.
      if (!waits && !paused && !finished && !row.owner.empty()) {
        const auto first = status.timeline->next_after(progress.last_due, progress.used);
        waits = first && first->at < now_ - std::chrono::seconds{1};
        if (waits) status.waiting_due = first->at;
      }
    }
    if (waits) {
      using runtime::Obstacle;
      status.waiting = std::max<std::size_t>(status.waiting, 1);
      status.waits_for = row.owner.empty() ? Obstacle::scheduler : running ? Obstacle::previous_run : Obstacle::place;
      if (!row.owner.empty() && status.held.size() == status.waiting) status.waits_for = Obstacle::upstream;
      if (!row.owner.empty()) std::ranges::copy(pools_awaited(status.name), std::back_inserter(status.pools));
      if (!status.pools.empty()) status.waits_for = Obstacle::pool;
    }
    status.has_history = progress.records > 0;
    status.text = definition.added;
    status.last_due = progress.last_due;
    status.used = std::move(progress.used);
    if (status.paused) status.state = JobState::paused;
    if (finished) status.state = JobState::finished;
    if (running) status.state = JobState::running;
    return status;
  }

  /// A sole loop speaks for the jobs that it has.
  std::vector<JobStatus> statuses(std::vector<runtime::JobRow> rows, const Summaries& summaries) {
    std::vector<JobStatus> all;
    all.reserve(rows.size());
    for (runtime::JobRow& row : rows) {
      const bool running = summaries[row.definition.name].running;
      auto live = loop_ != nullptr && !reader_.shared() ? loop_->job(row.definition.name) : std::nullopt;
      all.push_back(live ? *std::move(live) : status(std::move(row), running));
    }
    return all;
  }

  [[nodiscard]] Compiled compiled() && { return std::move(compiled_); }

 private:
  /// The store has the upstreams of an added job in its text, and does not have those of a job of the plan.
  [[nodiscard]] std::shared_ptr<const Links> links(const std::string& job, const AddedJob& added) const {
    if (const auto task = loop_ != nullptr ? loop_->task(job) : nullptr) {
      return task->links().upstreams.empty() ? nullptr : std::shared_ptr<const Links>{task, &task->links()};
    }
    Diagnostics faults;
    const auto whole = added.schedule || added.text.empty() ? std::nullopt : grammar::parse_phrase(added.text, faults);
    if (!whole || whole->upstreams.empty()) return nullptr;
    Links links;
    for (const auto& upstream : whole->upstreams) links.upstreams.push_back(upstream.value);
    if (whole->schedule.rules.empty()) links.leader = links.upstreams.front();  // It only marks a follower here.
    return std::make_shared<const Links>(std::move(links));
  }

  const std::set<std::string>& pools_awaited(const std::string& job) {
    if (!awaited_) {
      awaited_.emplace();
      for (const runtime::PoolLoad& load : reader_.pools()) {
        for (const std::string& waiting : load.waiting_jobs) (*awaited_)[waiting].insert(load.pool.name);
      }
    }
    return (*awaited_)[job];
  }

  const std::shared_ptr<const Schedule>& schedule(const runtime::Timing& timing) {
    const auto [entry, is_new] = compiled_.schedules.try_emplace(timing.hash);
    if (is_new) {
      const bool known = earlier_ && earlier_->zones == compiled_.zones && earlier_->schedules.contains(timing.hash);
      entry->second = known ? earlier_->schedules.at(timing.hash)
                            : plan::restore(timing.schedule, compiled_.zones, timing.language);
    }
    return entry->second;
  }

  std::shared_ptr<const Timeline> timeline(const runtime::Definition& job, const Recurrence& recurrence,
                                           const runtime::Progress& progress) {
    const auto make = [&] { return std::make_shared<const Timeline>(timeline_of(job.name, recurrence, progress)); };
    if (recurrence.depends_on_name() || progress.anchors) return make();
    auto& latest = timelines_[job.timing->hash];
    if (!latest || latest->start() != progress.start) latest = make();
    return latest;
  }

  runtime::StoreReader& reader_;
  std::optional<NameMap<std::set<std::string>>> awaited_;  ///< The pools for which each job waits.
  Instant now_;
  std::shared_ptr<const Compiled> earlier_;
  const runtime::Loop* loop_;
  Compiled compiled_;
  std::unordered_map<std::uint64_t, std::shared_ptr<const Timeline>> timelines_;
};

Summaries::Summaries(const std::vector<runtime::JobSummary>& summaries) {
  for (const runtime::JobSummary& summary : summaries) by_hash_[hash_name(summary.job)] = summary;
}

const runtime::JobSummary& Summaries::operator[](std::string_view job) const {
  static const runtime::JobSummary blank;
  const auto found = by_hash_.empty() ? by_hash_.end() : by_hash_.find(hash_name(job));
  return found == by_hash_.end() ? blank : found->second;
}

SchedulerView::SchedulerView(runtime::StoreReader& reader, Service::Settings settings)
    : reader_{reader}, settings_{std::move(settings)} {
  if (settings_.context) return;
  settings_.context = [fixed = SchedulerContext{std::make_shared<ZoneDatabase>()}] { return fixed; };
}

Instant SchedulerView::now() const {
  if (settings_.clock != nullptr) return std::chrono::floor<Duration>(settings_.clock->now());
  return std::chrono::floor<Duration>(std::chrono::system_clock::now());
}

Survey SchedulerView::survey(const std::function<void(Survey&)>& read_more) const {
  Survey survey{health()};
  // A store that is known to be failing may take long to say so again.
  if (survey.store_failure) return survey;
  try {
    survey.nodes = reader_.nodes();
    const std::vector<std::string> stranded = reader_.stranded_jobs();
    survey.unusable.insert(survey.unusable.begin(), stranded.begin(), stranded.end());
    if (read_more) read_more(survey);
  } catch (const runtime::StoreError& error) {
    survey.store_failure = error.what();
  }
  return survey;
}

bool SchedulerView::up() const { return loop() != nullptr || (reader_.shared() && !reader_.nodes().empty()); }

void SchedulerView::await_start(const std::stop_token& stop) const {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{8};
  while (loop() != nullptr) {
    const runtime::Health health = loop()->health();
    if (!health.starting || health.store_failure) return;
    if (stop.stop_requested() || std::chrono::steady_clock::now() > deadline) {
      throw Rejection{"the scheduler is still loading its plan", "try again", Status::failed};
    }
    std::this_thread::sleep_for(Duration{2});
  }
}

std::vector<JobStatus> SchedulerView::jobs() {
  if (sole()) {
    std::vector<JobStatus> all = loop()->jobs();
    if (const runtime::Health now = health(); !now.store_failure)
      std::ranges::move(find_all(now.unusable), std::back_inserter(all));
    return all;
  }
  const Summaries summaries = reader_.shared() && up() ? Summaries{reader_.summaries()} : Summaries{};
  RowReader rows_reader{*this};
  std::vector<JobStatus> all = rows_reader.statuses(reader_.jobs(), summaries);
  auto used = std::make_shared<const Compiled>(std::move(rows_reader).compiled());
  const std::scoped_lock lock{mutex_};
  compiled_.swap(used);
  return all;
}

std::vector<JobStatus> SchedulerView::jobs(const runtime::NameRange& range) {
  std::vector<JobStatus> found;
  // A live scheduler's jobs can be listed while its store fails.
  if (auto rows = sole() && health().store_failure ? std::nullopt : reader_.jobs_in(range)) {
    std::vector<std::string> with_history;
    for (const runtime::JobRow& row : *rows) {
      if (reader_.shared() && row.progress.records > 0) with_history.push_back(row.definition.name);
    }
    const Summaries summaries = with_history.empty() ? Summaries{} : Summaries{reader_.summaries_of(with_history)};
    found = RowReader{*this}.statuses(*std::move(rows), summaries);
  } else {
    const std::string prefix = lower_case(range.prefix);
    const auto wanted = [&](std::string_view name) {
      return lower_case(name).starts_with(prefix) && (!range.after || NameOrder{}(*range.after, name));
    };
    found = sole() ? loop()->jobs(wanted) : jobs();
    std::erase_if(found, [&](const JobStatus& job) { return !wanted(job.name) || (range.added_only && !job.added); });
  }
  std::ranges::sort(found, NameOrder{}, &JobStatus::name);
  if (found.size() > range.most) found.resize(range.most);
  return found;
}

std::optional<JobStatus> SchedulerView::find(const std::string& name) {
  if (loop() != nullptr) {
    if (auto job = loop()->job(name)) return job;
  }
  auto row = reader_.job(name);
  if (!row) return std::nullopt;
  const bool running = reader_.shared() && !reader_.history({.job = name, .most = 1, .going = true}).empty();
  return RowReader{*this}.status(*std::move(row), running);
}

std::vector<JobStatus> SchedulerView::find_all(std::vector<std::string> names) {
  std::vector<JobStatus> found;
  std::erase_if(names, [&](const std::string& name) {
    auto job = loop() != nullptr ? loop()->job(name) : std::nullopt;
    if (!job) return false;
    found.push_back(*std::move(job));
    return true;
  });
  if (names.empty()) return found;
  std::ranges::move(RowReader{*this}.statuses(reader_.jobs_named(names), Summaries{}), std::back_inserter(found));
  return found;
}

JobStatus SchedulerView::job(const std::string& name) {
  if (auto found = find(name)) return *std::move(found);
  reject_name(name, Status::refused);
}

JobStatus SchedulerView::evaluable_job(const std::string& name) {
  JobStatus found = job(name);
  if (found.timeline) return found;
  throw Rejection{fmt::format("this machine lacks the time zone of '{}'", excerpt(found.name)), {}, Status::failed};
}

void SchedulerView::reject_name(const std::string& name, Status status) {
  // A guess is not worth reading a great many.
  constexpr std::size_t most_compared = 100'000;
  const std::vector<JobStatus> all = health().jobs > most_compared ? std::vector<JobStatus>{} : jobs();
  const auto names = std::views::transform(all, &JobStatus::name);
  const std::string guess = did_you_mean(excerpt(name), std::vector<std::string_view>(names.begin(), names.end()));
  throw Rejection{fmt::format("there is no job named '{}'", excerpt(name)),
                  guess.empty() ? "'sched list' names the jobs" : guess, status};
}

Zone SchedulerView::zone_of(const JobStatus& job) const {
  return job.timeline ? job.timeline->schedule()->zone() : context().zone;
}

std::vector<runtime::CommandResult> SchedulerView::submit(std::vector<runtime::Command> commands,
                                                          const std::stop_token& stop) {
  // Any node can take these, and they are too large to send through the store for nothing.
  const auto is_of_many = [](const runtime::Command& command) {
    return command.additions.size() > 1 || !command.removals.empty();
  };
  if (reader_.shared() && (loop() == nullptr || std::ranges::none_of(commands, is_of_many)))
    return reader_.post_all(commands, stop);
  if (loop() == nullptr) throw Rejection{"the scheduler is not running", "start it with 'sched run'", Status::failed};

  // The loop may answer long after this call has given up.
  struct Mailbox {
    std::mutex mutex;
    std::condition_variable_any filled;
    std::vector<runtime::CommandResult> results;
    std::size_t answered = 0;
  };
  const auto mailbox = std::make_shared<Mailbox>();
  mailbox->results.resize(commands.size());
  for (std::size_t index = 0; index < commands.size(); ++index) {
    loop()->submit(std::move(commands[index]), [mailbox, index](runtime::CommandResult result) {
      const std::scoped_lock lock{mailbox->mutex};
      mailbox->results[index] = std::move(result);
      if (++mailbox->answered == mailbox->results.size()) mailbox->filled.notify_one();
    });
  }
  std::unique_lock lock{mailbox->mutex};
  if (!mailbox->filled.wait(lock, stop, [&mailbox] { return mailbox->answered == mailbox->results.size(); })) {
    throw Rejection{"the scheduler ended before it answered", {}, Status::failed};
  }
  return std::move(mailbox->results);
}

}  // namespace sched::control
