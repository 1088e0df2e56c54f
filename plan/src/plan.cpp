#include "sched/plan/plan.hpp"

#include <fmt/format.h>

#include <utility>

#include "builder.hpp"
#include "file_sets.hpp"
#include "files.hpp"
#include "sched/grammar/parse.hpp"
#include "sched/grammar/respell.hpp"
#include "sched/plan/parts.hpp"

namespace sched::plan {
namespace {

Texts texts_of(std::vector<Input> inputs, const Settings& settings) {
  Reports reports;
  std::vector<Text> texts = gather(std::move(inputs), settings, reports);
  return {std::move(texts), std::move(reports)};
}

/// For a text that is never a crontab.
Texts texts_of(Source source, const Settings& settings) {
  std::vector<Text> texts;
  texts.push_back({std::move(source), settings.folder});
  return {std::move(texts), {}};
}

}  // namespace

void Definitions::take_from(const Scope* scope) {
  env = scope != nullptr ? scope->env.entries() : Variables::Entries{};
  env_files = scope != nullptr ? scope->env.files() : std::vector<EnvFile>{};
  defaults = scope != nullptr ? scope->defaults : nullptr;
}

Definitions Definitions::for_user(const std::string& user) const {
  Definitions own = *this;
  const auto last = users.find(user);
  own.take_from(last != users.end() ? last->second.get() : nullptr);
  return own;
}

Plan load(std::vector<Input> inputs, const Settings& settings, const Definitions& outer) {
  return build(texts_of(std::move(inputs), settings), {}, settings, outer);
}

Plan load_phrases(Source source, const Settings& settings, const Definitions& outer) {
  return build(texts_of(std::move(source), settings), {Reading::Kind::phrases}, settings, outer);
}

Plan load_added(const AddedJob& added, const Settings& settings, const Definitions& outer) {
  if (added.schedule) {
    Plan plan;
    if (auto job = PartsCompiler{settings, outer}.compile(added, plan.reports)) plan.jobs.push_back(*std::move(job));
    return plan;
  }
  const std::string label = "<job>";
  Settings own = settings;
  if (!added.folder.empty()) own.folder = added.folder;
  if (!added.zone.empty() && added.zone != settings.zone.name()) {
    const auto zone = settings.zones->find(added.zone);
    if (!zone)
      return {.reports = {{.file = label,
                           .message = fmt::format("unknown time zone '{}'", added.zone),
                           .hint = settings.zones->suggest(added.zone)}}};
    own.zone = *zone;
  }
  Reading reading{Reading::Kind::one_job};
  for (const auto& [name, text] : added.params) reading.params.push_back({name, {.text = text}});
  if (added.user.empty()) return build(texts_of(Source{label, added.text}, own), reading, own, outer);

  reading.user = added.user;
  own.reads_calendars = false;  // They would be read with the scheduler's rights.
  return build(texts_of(Source{label, added.text}, own), reading, own, outer.for_user(added.user));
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

AddedJob respell(AddedJob added, const ScheduleText& schedule) {
  added.text = grammar::respell_job(added.text, schedule.rules, schedule.sets);
  return added;
}

std::optional<Instant> read_moment(const Source& moment, const Zone& zone, Instant now, bool end_of_day,
                                   Reports& reports) {
  Diagnostics faults;
  if (const auto syntax = grammar::parse_moment(moment.text, faults)) {
    if (const auto instant = resolve(*syntax, zone, now, end_of_day)) return instant;
    faults.push_back({syntax->span, "there is no such date"});
  }
  locate(moment, std::move(faults), reports);
  return std::nullopt;
}

}  // namespace sched::plan
