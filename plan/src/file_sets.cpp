#include "file_sets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "calendar/calendar_file.hpp"
#include "sched/ast/limits.hpp"
#include "sched/ast/print.hpp"
#include "sched/evaluator/calendar.hpp"
#include "sched/text/printable.hpp"

namespace sched::plan {
namespace {

std::string spelling_of(const ast::SetFile& file) { return ast::print(ast::Item{file}); }

/// The last day of a set that holds dates with a year, and nothing else.
std::optional<std::chrono::local_days> last_fixed_day(const ResolvedSet& set) {
  std::optional<std::chrono::local_days> last;
  for (const Term& term : set.terms) {
    const auto* single = std::get_if<ast::SingleDate>(&term.value);
    const auto* range = std::get_if<ast::DateRange>(&term.value);
    const ast::Date* end = single != nullptr ? &single->date : range != nullptr ? &range->last : nullptr;
    const auto* date = std::get_if<ast::CalendarDate>(end);
    if (date == nullptr || !date->year) return std::nullopt;
    last = std::max(last, std::optional{std::chrono::local_days{*date->year / date->month / date->day}});
  }
  return last;
}

}  // namespace

const FileSets::File* FileSets::find(std::string_view name) const {
  for (const FileSets* text = this; text != nullptr; text = text->outer.get()) {
    if (const auto found = text->files.find(name); found != text->files.end()) return &found->second;
  }
  return nullptr;
}

std::shared_ptr<const SetLibrary> FileSets::in_zone(const Zone& zone) const {
  const auto earlier = outer && outer->depends_on_zone ? outer->in_zone(zone) : outer_sets;
  const std::scoped_lock lock{mutex_};
  std::shared_ptr<const SetLibrary>& library = by_zone_[zone.name()];
  if (library) return library;
  NameMap<ast::Set> sets = syntax;
  for (const auto& [name, file] : files) sets[name] = file.events.as_set(zone, portable(file.place));
  Diagnostics reported_before;
  return library = std::make_shared<const SetLibrary>(std::move(sets), earlier, reported_before);
}

FileSetReader::FileSetReader(Texts& texts, SetCollector& sets, const Settings& settings, const Definitions& outer,
                             bool prefers_outer)
    : texts_{texts}, sets_{sets}, settings_{settings}, outer_{outer}, prefers_outer_{prefers_outer} {
  own_->outer = outer.files;
  own_->outer_sets = outer.sets;
  own_->depends_on_zone = outer.files && outer.files->depends_on_zone;
}

void FileSetReader::replace_files(ast::Set& set, std::uint32_t base, const std::filesystem::path& folder) {
  for (ast::Item& item : set.items) {
    ast::each_subset(item, [&](ast::Set& inner) { replace_files(inner, base, folder); });
    if (const auto* file = std::get_if<ast::SetFile>(&item.value))
      item.value = ast::SetName{name_of(*file, place(item.span, base), folder)};
  }
}

std::string FileSetReader::name_of(const ast::SetFile& file, Span place, const std::filesystem::path& folder) {
  std::string name = spelling_of(file);
  if (!settings_.reads_calendars || settings_.purpose == Settings::Purpose::syntax) {
    if (outer_.sets && outer_.sets->defines(name)) return name;
    if (!settings_.reads_calendars)
      texts_.report({place, "no file is read here", "name the file in the plan, and use that set's name"});
    sets_.stand_in_for(name, Events{}.as_set(settings_.zone, {}));
    return name;
  }

  const std::filesystem::path path = folder / file.path;
  const auto [known, fresh] = names_.try_emplace(spelling_of({path, file.matching}), name);
  if (!fresh) return known->second;
  const FileSets::File* earlier = outer_.files ? outer_.files->find(name) : nullptr;
  if (earlier != nullptr && earlier->path == path && prefers_outer_) return name;
  std::optional<Events> events = read(file, path, place);
  if (earlier != nullptr && earlier->events == events) return name;

  // Files in two folders may have one spelling, and names ignore letter case. A longer way to the file sets it apart.
  for (std::string way = path; sets_.defines(name) || own_->find(name) != nullptr; way.insert(0, "/."))
    name = spelling_of({way, file.matching});
  if (events) {
    sets_.define({{name, place}, events->as_set(settings_.zone, place)}, 0);
    own_->depends_on_zone = own_->depends_on_zone || events->depends_on_zone();
    own_->files.emplace(name, FileSets::File{path, *std::move(events), place});
  } else {
    sets_.stand_in_for(name, Events{}.as_set(settings_.zone, {}));
  }
  return known->second = name;
}

std::optional<Events> FileSetReader::read(const ast::SetFile& file, const std::filesystem::path& path, Span place) {
  std::error_code missing;
  CalendarFile& record = read_.try_emplace(path, CalendarFile{last_write_time(path, missing)}).first->second;
  const std::string shown = printable(file.path);
  try {
    Events events = read_calendar(path, file.matching, settings_);
    if (events.empty())
      texts_.warn(place, file.matching.empty() ? fmt::format("'{}' holds no event", shown)
                                               : fmt::format("nothing in '{}' matches", shown));
    return events;
  } catch (const CalendarFault& fault) {
    record.fault = fmt::format("cannot use '{}'{}: {}", shown,
                               fault.line == 0 ? "" : fmt::format(", line {}", fault.line), fault.cause);
    texts_.report({place, record.fault, printable(fault.hint)});
    return std::nullopt;
  }
}

void FileSetReader::note_expiry(std::string_view name, std::chrono::local_days last, Span place, Plan& plan) {
  using namespace std::chrono;
  if (settings_.purpose == Settings::Purpose::preview || last >= local_days{year{limits::last_year} / 12 / 31}) return;
  const auto opening = [this](local_days day) { return settings_.zone.resolve(day).first; };
  const Instant warn_at = opening(std::max(last - limits::expiry_warning, local_days{days{1}}));
  std::string message =
      fmt::format("the set {} {} out on {}: it has no later date", name,
                  settings_.now < opening(last + days{1}) ? "runs" : "ran", iso_day(year_month_day{last}));
  if (warn_at > settings_.now) {
    plan.expiries.push_back({warn_at, std::move(message)});
  } else {
    texts_.warn(place, std::move(message), "add the coming dates");
  }
}

void FileSetReader::finish(Plan& plan) {
  const NameMap<Span> used = sets_.used_definitions();
  plan.definitions.sets = sets_.finish(outer_.sets, own_->depends_on_zone ? &own_->syntax : nullptr);
  for (const auto& [name, place] : used) {
    if (const auto file = own_->files.find(name); file != own_->files.end()) {
      own_->syntax.erase(name);
      const Events& events = file->second.events;
      if (!events.empty()) note_expiry(printable(name), events.last_day(), place, plan);
    } else if (const auto named = plan.definitions.sets->find(name)) {
      if (const auto last = last_fixed_day(named->set)) note_expiry(fmt::format("'{}'", name), *last, place, plan);
    }
  }
  plan.calendars = std::move(read_);
  all_ = own_->files.empty() && own_->syntax.empty() ? outer_.files : own_;
  plan.definitions.files = all_;
}

std::shared_ptr<const Schedule> FileSetReader::compile(ast::RuleList syntax, const Vocabulary& vocabulary,
                                                       Diagnostics& faults) const {
  if (!all_ || !all_->depends_on_zone) return Schedule::compile(std::move(syntax), vocabulary, faults);
  auto plain = Schedule::compile(syntax, vocabulary, faults);
  if (!plain) return nullptr;
  // One stored text has one definition for each name, so the rules that need a zone must agree on it.
  std::optional<Zone> zone;
  for (std::size_t index = 0; index < plain->size(); ++index) {
    const ResolvedRule rule = plain->rule(index);
    const auto has_dates = [](const ResolvedSet& set) { return set.all.has(trait::dates); };
    if (std::ranges::none_of(rule.allowed, has_dates) && std::ranges::none_of(rule.forbidden, has_dates)) continue;
    const auto sets_in = [&](const Zone& clock) {
      const auto one =
          Schedule::compile({{syntax.rules[index]}}, {all_->in_zone(clock), vocabulary.zones, clock}, faults);
      return one ? one->text().sets : "";
    };
    if (!zone) zone = rule.zone;
    if (zone->name() != rule.zone.name() && sets_in(*zone) != sets_in(rule.zone)) {
      faults.push_back({rule.span, "a calendar with timed events needs all the rules of a job in one zone",
                        "make this rule a job of its own"});
      return nullptr;
    }
  }
  if (!zone) return plain;
  return Schedule::compile(std::move(syntax), {all_->in_zone(*zone), vocabulary.zones, vocabulary.zone}, faults);
}

Definitions take_stored_files(std::string& sets) {
  NameMap<ast::Set> files;
  std::string others;
  for (std::string_view rest = sets; !rest.empty();) {
    const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    rest.remove_prefix(line.size());
    const std::size_t colon = line.starts_with('%') ? line.rfind(": [") : std::string_view::npos;
    if (colon == std::string_view::npos) {
      others += line;
    } else {
      files.emplace(line.substr(0, colon), parse_set(fmt::format("file{}", line.substr(colon)), {}));
    }
  }
  if (files.empty()) return {};
  sets = std::move(others);
  Diagnostics none;
  return {std::make_shared<const SetLibrary>(std::move(files), nullptr, none)};
}

}  // namespace sched::plan
