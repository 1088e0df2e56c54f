#include "sched/embed/plan_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <system_error>
#include <utility>

#include "calendar_keeper.hpp"
#include "sched/os/file_watch.hpp"
#include "sched/os/process.hpp"
#include "sched/text/plural.hpp"

namespace sched::embed {
namespace {

namespace fs = std::filesystem;
using Kind = runtime::Event::Kind;

}  // namespace

class PlanFiles::State {
 public:
  explicit State(std::vector<plan::Input> inputs) : inputs_(std::move(inputs)) {
    std::error_code missing;
    start_folder_ = fs::current_path(missing);
    for (const plan::Input& input : inputs_) {
      if (input.kind != plan::Input::Kind::path) continue;
      const fs::path path = fs::absolute(input.name, missing);
      if (plan::is_on_disk(path)) {
        (fs::is_directory(path, missing) ? folders_ : files_).push_back(path);
      } else {
        has_pipe_ = true;
      }
    }
  }

  plan::Plan read(const plan::Settings& settings) {
    crontab_ = settings.crontab;
    seen_ = marks_of(files());
    const auto may_name_calendar = [](const plan::Input& input) { return input.text.find('%') != std::string::npos; };
    const bool needed_again = reloadable() || std::ranges::any_of(inputs_, may_name_calendar);
    plan::Plan plan = plan::load(needed_again ? inputs_ : std::move(inputs_), settings);
    follow_calendars(plan.calendars);
    followed_ = reloadable();
    if (!followed_) inputs_.clear();
    note_filled(plan.files);
    return plan;
  }

  void watch(Scheduler& scheduler) {
    scheduler_ = &scheduler;
    if (has_pipe_ && !calendars_.empty())
      scheduler.say(Kind::warning, "the plan came through a pipe, so its calendars will not be read again");
    if (!followed_) return;
    try {
      watch_.emplace(FileWatch::Subject{
          [this] { return files(); }, folders_, [this](FileWatch& watch) { reload_if_due(&watch); },
          [this](const std::string& cause) { scheduler_->say(Kind::warning, cause + ", so the plan is polled"); }});
    } catch (const std::system_error& error) {
      scheduler.say(Kind::warning,
                    fmt::format("a saved plan will need SIGHUP, since it cannot be watched: {}", error.what()));
    }
  }

  void reload() {
    if (!followed_) return scheduler_->say(Kind::warning, "there is no plan file to reload");
    forced_ = true;
    if (watch_) return watch_->poke();
    reload_if_due(nullptr);
  }

 private:
  /// A pipe cannot be read twice.
  [[nodiscard]] bool reloadable() const {
    return !has_pipe_ && !(files_.empty() && folders_.empty() && calendars_.empty());
  }

  /// All that could hold a job, and the calendars. What the jobs themselves write into a folder, as a rule, could not.
  [[nodiscard]] FileWatch::Paths files() const {
    FileWatch::Paths found = files_;
    found.insert(found.end(), calendars_.begin(), calendars_.end());
    for (const fs::path& folder : folders_) {
      std::ranges::move(plan::job_files(folder, crontab_.has_value()), std::back_inserter(found));
    }
    return found;
  }

  /// A relative path still means what it meant at the start, also if the working folder has been moved since.
  [[nodiscard]] std::vector<plan::Input> inputs_now() const {
    std::vector<plan::Input> inputs = inputs_;
    if (std::error_code gone; fs::current_path(gone) == start_folder_) return inputs;
    for (plan::Input& input : inputs) {
      if (input.kind == plan::Input::Kind::path) input.name = start_folder_ / input.name;
    }
    return inputs;
  }

  /// Which calendars there are is known only once they have been read, so one may have changed before it is marked.
  void follow_calendars(const plan::CalendarFiles& calendars) {
    for (const fs::path& path : std::exchange(calendars_, {})) seen_.erase(path);
    for (const auto& [path, calendar] : calendars) calendars_.push_back(path);
    seen_.merge(marks_of(calendars_));
    if (is_stale(calendars)) forced_ = true;
  }

  void note_filled(FileWatch::Paths files) {
    for (fs::path& file : files) file = start_folder_ / file;
    filled_ = std::move(files);
  }

  void refuse(const Report& cause, Kind kind, const std::string& message) {
    scheduler_->set_refused_reload(redacted(cause));
    scheduler_->say(kind, message + ", so the old plan stays");
  }

  void reload_if_due(FileWatch* watch) {
    const FileMarks marks = marks_of(files());
    if (!forced_.exchange(false) && marks == seen_) return;
    seen_ = marks;
    if (const auto emptied = std::ranges::find_if(filled_, plan::is_blank); emptied != filled_.end()) {
      return refuse({.file = emptied->string(), .message = "the file is empty"}, Kind::warning,
                    emptied->string() + " is empty");
    }
    // The first plan was in another thread's heap, where no later one would reuse its room. This locks each heap for a
    // while, so it is not done just after a load, when the loop is freeing what the load left.
    release_free_memory();
    plan::Settings settings = scheduler_->settings();
    settings.crontab = crontab_;
    plan::Plan plan = plan::load(inputs_now(), settings);
    // A write began while the files were being read. Its end brings another reload.
    if (marks_of(files()) != marks || (watch != nullptr && watch->caught_a_write())) {
      forced_ = true;
      return;
    }

    follow_calendars(plan.calendars);
    // The watch asks for the files again.
    if (watch != nullptr && !calendars_.empty()) watch->poke();

    for (const Report& report : plan.reports) {
      scheduler_->say(report.severity == Severity::error ? Kind::error : Kind::warning, log_line(report));
    }
    if (const auto error = std::ranges::find(plan.reports, Severity::error, &Report::severity);
        error != plan.reports.end()) {
      return refuse(*error, Kind::error, "the plan has errors");
    }
    FileWatch::Paths filled = plan.files;
    const std::size_t jobs = plan.jobs.size();
    try {
      scheduler_->load(std::move(plan), settings.zones, runtime::Loop::Load::replace);
    } catch (const std::runtime_error& error) {
      return refuse({.file = inputs_.front().name, .message = error.what()}, Kind::error, error.what());
    }
    note_filled(std::move(filled));
    scheduler_->set_refused_reload(std::nullopt);
    scheduler_->say(Kind::notice, "reloaded the plan: " + counted(jobs, "job"));
  }

  std::vector<plan::Input> inputs_;
  std::optional<plan::CrontabOptions> crontab_;
  fs::path start_folder_;
  FileWatch::Paths files_;
  FileWatch::Paths folders_;
  FileWatch::Paths calendars_;
  bool has_pipe_ = false;
  bool followed_ = false;  ///< It was reloadable when it was first read.

  Scheduler* scheduler_ = nullptr;
  FileMarks seen_;           ///< At the last attempt to load.
  FileWatch::Paths filled_;  ///< The files that had text at the last load.
  std::atomic<bool> forced_ = false;
  std::optional<FileWatch> watch_;
};

PlanFiles::PlanFiles(std::vector<plan::Input> inputs) : state_(std::make_unique<State>(std::move(inputs))) {}

PlanFiles::~PlanFiles() = default;

plan::Plan PlanFiles::read(const plan::Settings& settings) { return state_->read(settings); }

void PlanFiles::watch(Scheduler& scheduler) { state_->watch(scheduler); }

void PlanFiles::reload() { state_->reload(); }

}  // namespace sched::embed
