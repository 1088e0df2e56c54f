#include "sched/plan/plan.hpp"

#include <fmt/format.h>

#include <utility>

#include "builder.hpp"
#include "crontab.hpp"
#include "files.hpp"
#include "sched/grammar/parse.hpp"

namespace sched::plan {
namespace {

Texts texts_of(std::vector<Input> inputs, const Settings& settings, const std::optional<CrontabOptions>& crontab = {}) {
  Reports reports;
  std::vector<Text> texts = gather(std::move(inputs), settings, reports);
  if (crontab) {
    for (Text& text : texts) translate(text, *crontab, settings.zone);
  }
  return {std::move(texts), std::move(reports)};
}

std::vector<Input> alone(Input input) {
  std::vector<Input> inputs;
  inputs.push_back(std::move(input));
  return inputs;
}

}  // namespace

Plan load(std::vector<Input> inputs, const Settings& settings, const Definitions& outer) {
  return build(texts_of(std::move(inputs), settings, settings.crontab), {}, settings, outer);
}

Plan load_phrases(Source source, const Settings& settings, const Definitions& outer) {
  Input input{Input::Kind::text, std::move(source.name), std::move(source.text)};
  return build(texts_of(alone(std::move(input)), settings), {Reading::Kind::phrases}, settings, outer);
}

Plan load_added(const AddedJob& added, const Settings& settings, const Definitions& outer) {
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
  return build(texts_of(alone({Input::Kind::text, label, added.text}), own), reading, own, outer);
}

std::shared_ptr<const Schedule> restore(const ScheduleText& text, const std::shared_ptr<const ZoneDatabase>& zones) {
  const auto zone = zones->find(text.zone);
  if (!zone) return nullptr;
  const Settings settings{.zones = zones, .zone = *zone, .purpose = Settings::Purpose::preview};
  const Plan plan = load_phrases({"<state>", text.sets + '\n' + text.rules}, settings);
  return plan.jobs.empty() ? nullptr : plan.jobs.front().spec->schedule;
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

Conversion convert(Input crontab, const Settings& settings) {
  Settings preview = settings;
  preview.purpose = Settings::Purpose::preview;
  preview.crontab = settings.crontab.value_or(CrontabOptions{});
  const std::string name = crontab.name;
  Texts texts = texts_of(alone(std::move(crontab)), preview, preview.crontab);
  // One crontab's variables and zone must not reach the jobs of the next.
  if (texts.all().size() > 1) return {.reports = {{.file = name, .message = "convert one crontab at a time"}}};
  std::string text = texts.all().empty() ? "" : texts.all().front().source.text;
  Reports reports = build(std::move(texts), {}, preview, {}).reports;
  if (has_errors(reports)) text.clear();
  return {std::move(text), std::move(reports)};
}

}  // namespace sched::plan
