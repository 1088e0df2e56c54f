#include "sched/plan/plan.hpp"

#include <fmt/format.h>

#include <utility>

#include "builder.hpp"
#include "file_sets.hpp"
#include "files.hpp"
#include "sched/explain/lint.hpp"
#include "sched/grammar/respell.hpp"
#include "sched/plan/parts.hpp"
#include "sched/text/clip.hpp"

namespace sched::plan {

std::optional<Zone> find_zone(const AddedJob& added, const Settings& settings, const std::string& label,
                              Reports& reports) {
  if (added.zone.empty() || added.zone == settings.zone.name()) return settings.zone;
  auto zone = settings.zones->find(added.zone);
  if (!zone) {
    reports.push_back({.file = label,
                       .message = fmt::format("unknown time zone '{}'", printable(clipped(added.zone, 60))),
                       .hint = settings.zones->suggest(added.zone)});
  }
  return zone;
}

Plan load(std::vector<Input> inputs, const Settings& settings, const Definitions& outer) {
  return build(gather(std::move(inputs), settings), {}, settings, outer);
}

Plan load_phrases(Source source, const Settings& settings, const Definitions& outer) {
  return build({std::move(source), settings.folder}, {Reading::Kind::phrases}, settings, outer);
}

Plan load_added(const AddedJob& added, const Settings& settings, const Definitions& outer) {
  Plan plan;
  if (added.schedule) {
    if (auto job = PartsCompiler{settings, outer}.compile(added, plan.reports)) plan.jobs.push_back(*std::move(job));
    return plan;
  }
  const std::string label = "<job>";
  const auto zone = find_zone(added, settings, label, plan.reports);
  if (!zone) return plan;
  Settings own = settings;
  own.zone = *zone;
  if (!added.folder.empty()) own.folder = added.folder;
  if (!added.user.empty()) own.reads_calendars = false;  // They would be read with the scheduler's rights.
  Reading reading{.kind = Reading::Kind::one_job, .user = added.user};
  for (const auto& [name, text] : added.params) reading.params.push_back({name, {.text = text}});
  return build({Source{label, added.text}, own.folder}, reading, own, outer);
}

std::shared_ptr<const Schedule> restore(const ScheduleText& text, const std::shared_ptr<const ZoneDatabase>& zones,
                                        std::uint32_t language) {
  const auto zone = zones->find(text.zone);
  if (!zone) return nullptr;
  const Settings settings{
      .zones = zones, .zone = *zone, .purpose = Settings::Purpose::preview, .reads_calendars = false};
  const std::string rules = language == 1 ? grammar::respell_rules(text.rules, text.sets) : text.rules;
  std::string sets = text.sets;
  const Definitions files = take_stored_files(sets);
  const Plan plan = load_phrases({"<state>", sets + '\n' + rules}, settings, files);
  return plan.jobs.empty() ? nullptr : plan.jobs.front().spec->schedule;
}

AddedJob respell(AddedJob added, const ScheduleText& schedule, std::uint32_t language) {
  std::string& text = added.schedule ? *added.schedule : added.text;
  text = language == 1 ? grammar::respell_job(text, schedule.rules, schedule.sets)
                       : grammar::keep_times(text, schedule.rules);
  return added;
}

Reports lint_added(const AddedJob& added, const JobSpec& spec, Instant now, bool thorough) {
  if (spec.task->links().follows()) return {};  // Its schedule is its leader's.
  Diagnostics warnings;
  if (thorough) {
    lint(Timeline{spec.schedule, now}, warnings);
  } else {
    lint_quickly(*spec.schedule, warnings);
  }
  if (warnings.empty()) return {};
  Reports reports;
  locate({added.schedule ? "<schedule>" : "<job>", added.schedule.value_or(added.text)}, std::move(warnings), reports);
  return reports;
}

}  // namespace sched::plan
