#include "sched/plan/parts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "builder.hpp"
#include "open_functions.hpp"
#include "sched/grammar/parse.hpp"
#include "sched/text/clip.hpp"
#include "sets.hpp"

namespace sched::plan {
namespace {

/// Of schedules, and of tasks. A full table is emptied.
constexpr std::size_t most_remembered = 32768;

/// A phrase's author has no plan, and knows of no sets.
void leave_out_sets(Report& report) {
  if (constexpr std::string_view lead = "unknown set "; report.message.starts_with(lead))
    report.message = report.message.substr(lead.size()) + " is not understood as a day or a time";
  if (report.hint.find("the plan") != std::string::npos) report.hint.clear();
}

/// The job that `reading` has, which was parsed from `source`.
std::shared_ptr<const JobSpec> build_part(Source source, const Reading& reading, const Settings& settings,
                                          const Definitions& definitions, Reports& reports) {
  const Plan plan = build({std::move(source), settings.folder}, reading, settings, definitions);
  reports.insert(reports.end(), plan.reports.begin(), plan.reports.end());
  return plan.jobs.empty() ? nullptr : plan.jobs.front().spec;
}

std::optional<Report> unknown_call(const std::string& call, const Settings& settings, const Functions* functions) {
  std::vector<std::string_view> names{settings.host_functions.begin(), settings.host_functions.end()};
  if (functions != nullptr) {
    for (const auto& [name, function] : *functions) names.emplace_back(name);
  }
  if (std::ranges::any_of(names, [&call](std::string_view name) { return same_name(name, call); })) return std::nullopt;
  const std::string shown = printable(clipped(call, 60));
  return Report{.file = "<call>",
                .message = fmt::format("the plan has no function '{}'", shown),
                .hint = did_you_mean(shown, names)};
}

}  // namespace

class PartsCompiler::Schedules {
 public:
  Schedules(Settings its_settings, Definitions its_definitions)
      : settings{std::move(its_settings)}, definitions{std::move(its_definitions)} {}

  std::shared_ptr<const Schedule> get(const AddedJob& added, Reports& reports) {
    const std::string text = added.schedule.value_or("");
    std::string key = std::to_string(added.zone.size()) + ' ' + added.zone + text;
    {
      const std::scoped_lock lock{mutex_};
      if (const auto found = known_.find(key); found != known_.end()) return found->second;
    }
    auto schedule = compile(text, added, reports);
    // Long ones are seldom alike, and would take the most room.
    constexpr std::size_t longest_remembered = 200;
    if (!schedule || text.size() > longest_remembered) return schedule;
    const std::scoped_lock lock{mutex_};
    if (known_.size() == most_remembered) known_.clear();
    return known_.try_emplace(std::move(key), std::move(schedule)).first->second;
  }

  const Settings settings;
  const Definitions definitions;

 private:
  std::shared_ptr<const Schedule> compile(const std::string& text, const AddedJob& added, Reports& reports) const {
    const auto zone = find_zone(added, settings, "<zone>", reports);
    if (!zone) return nullptr;
    Diagnostics faults;
    std::optional<ast::Job> job = grammar::parse_schedule(text, faults);
    if (job && needs_named_sets(job->schedule)) {
      const Settings preview{.zones = settings.zones,
                             .zone = *zone,
                             .now = settings.now,
                             .purpose = Settings::Purpose::preview,
                             .reads_calendars = false};
      const Reading reading{.kind = Reading::Kind::phrases, .parsed = std::move(job)};
      const auto spec = build_part({"<schedule>", text}, reading, preview, definitions, reports);
      std::ranges::for_each(reports, leave_out_sets);
      return spec ? spec->schedule : nullptr;
    }
    // Most need none of a plan's machinery, which takes longer than they do.
    auto schedule =
        job ? Schedule::compile(std::move(job->schedule), {definitions.sets, settings.zones, *zone}, faults) : nullptr;
    if (!faults.empty()) locate({"<schedule>", text}, std::move(faults), reports);
    return schedule;
  }

  std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<const Schedule>> known_;
};

PartsCompiler::PartsCompiler(Settings settings, Definitions definitions)
    : schedules_{std::make_shared<Schedules>(std::move(settings), std::move(definitions))} {}

const std::shared_ptr<const ZoneDatabase>& PartsCompiler::zones() const { return schedules_->settings.zones; }

std::shared_ptr<const Schedule> PartsCompiler::schedule(const AddedJob& added, Reports& reports) const {
  return schedules_->get(added, reports);
}

std::optional<Job> PartsCompiler::compile(const AddedJob& added, Reports& reports) {
  JobSpec spec{schedule(added, reports)};
  if (spec.schedule) spec.task = task(added, reports);
  if (!spec.task) return std::nullopt;
  return Job{"", std::make_shared<const JobSpec>(std::move(spec))};
}

std::shared_ptr<const Task> PartsCompiler::task(const AddedJob& added, Reports& reports) {
  AddedJob alike{.text = added.text, .folder = added.folder, .call = added.call, .by_token = added.by_token};
  alike.params.reserve(added.params.size());
  for (const auto& [name, value] : added.params) alike.params.emplace_back(name, "");
  std::string key{PackedJob{alike}.bytes()};
  const std::scoped_lock lock{mutex_};
  if (const auto found = tasks_.find(key); found != tasks_.end()) return found->second;
  const std::size_t earlier = reports.size();
  auto made = make_task(alike, reports);
  // A warning is of the machine as it is now.
  if (!made || reports.size() > earlier) return made;
  if (tasks_.size() == most_remembered) tasks_.clear();
  return tasks_[std::move(key)] = std::move(made);
}

std::shared_ptr<const Task> PartsCompiler::make_task(const AddedJob& added, Reports& reports) const {
  const Definitions& definitions = schedules_->definitions;
  Settings settings = schedules_->settings;
  const bool calls = !added.call.empty();
  Source source{calls ? "<call>" : "<action>", calls ? added.call : added.text};
  const Span whole{0, static_cast<std::uint32_t>(source.text.size())};
  ast::Job job{.schedule = {{ast::Rule{.head = ast::AtStartup{}}}}, .span = whole};
  Definitions::Home home{settings.folder};
  if (calls) {
    if (auto fault = unknown_call(added.call, settings, definitions.functions.get())) {
      reports.push_back(*std::move(fault));
      return nullptr;
    }
    job.action = ast::Action{{ast::Call{added.call}, whole}, {}, whole};
    if (definitions.homes && definitions.homes->contains(added.call)) home = definitions.homes->at(added.call);
  } else {
    Diagnostics faults;
    job.action = grammar::parse_action(source.text, faults);
    for (Diagnostic& fault : faults) fault.quotes_text = true;
    locate(source, std::move(faults), reports);
    if (!job.action) return nullptr;
  }
  settings.folder = added.folder.empty() ? home.folder : std::filesystem::path{added.folder};

  Reading reading{.kind = Reading::Kind::one_job, .parsed = std::move(job)};
  for (const auto& [name, value] : added.params) reading.params.push_back({name, {}});
  reading.user = home.user;
  const auto spec = build_part(std::move(source), reading, settings, definitions, reports);
  for (Report& report : reports) {
    if (calls && report.hint.find("with [") != std::string::npos) report.hint = "give it among the job's params";
  }
  if (!spec) return nullptr;
  if (auto why = added.by_token ? unfit_for_token(*spec->task, added) : std::nullopt) {
    reports.push_back({.file = "<call>", .message = *std::move(why)});
    return nullptr;
  }

  auto scope = std::make_shared<Scope>(*spec->task->scope);
  scope->read_schedule = [schedules = schedules_](const AddedJob& other) {
    Reports none;
    return schedules->get(other, none);
  };
  auto task = std::make_shared<Task>(*spec->task);
  task->scope = std::move(scope);
  return task;
}

}  // namespace sched::plan
