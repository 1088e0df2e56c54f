#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "resolve/resolve.hpp"
#include "sched/ast/limits.hpp"
#include "sched/ast/print.hpp"
#include "sched/ast/shorthand.hpp"
#include "sched/ast/word_hints.hpp"
#include "sched/text/names.hpp"
#include "zone/zone_table.hpp"

namespace sched::evaluation {
namespace {

/// What else an unknown name may have been meant as. These only feed a hint, so they need not follow the grammar.
constexpr std::array<std::string_view, 44> words_after_every{
    "second",   "minute",  "hour",      "day",      "week",     "month",    "year",      "weekday", "weekend",
    "quarter",  "seconds", "minutes",   "hours",    "days",     "weeks",    "months",    "years",   "other",
    "monday",   "tuesday", "wednesday", "thursday", "friday",   "saturday", "sunday",    "january", "february",
    "march",    "april",   "may",       "june",     "july",     "august",   "september", "october", "november",
    "december", "until",   "except",    "between",  "starting", "weekdays", "weekends",  "midnight"};

/// The fixed offset that `abbreviation` stands for in `local`, as `CEST` does in Europe/Paris.
std::optional<Zone> abbreviated_zone(std::string_view abbreviation, const Zone& local, const ZoneDatabase& zones) {
  using namespace std::chrono;
  for (const month season : {January, July}) {
    const sys_days day{year{ast::last_foreign_year} / season / 1};
    if (!same_name(abbreviation, local.table().name_at(day).letters.data())) continue;
    const Duration offset = local.table().era_at(day).offset;
    return zones.find((offset < Duration{} ? "UTC-" : "UTC+") + ast::print_clock(abs(offset)));
  }
  return std::nullopt;
}

/// A zone within another scheduler's string has none of sched's own spellings.
Zone find_foreign_zone(const ast::Rule& rule, const Vocabulary& vocabulary, Diagnostics& diagnostics) {
  const auto& [name, span] = *rule.zone;
  if (name == "UTC") return {};
  const ZoneDatabase* zones = vocabulary.zones.get();
  std::optional<Zone> zone;
  if (zones != nullptr) {
    if (rule.foreign->home == ast::Notation::systemd) zone = abbreviated_zone(name, vocabulary.zone, *zones);
    if (zone) return *zone;
    if (!name.starts_with("UTC")) zone = zones->find(name);
    if (zone && (zone->name() == name || name == "Etc/UTC")) return *zone;
  }
  diagnostics.push_back({span, fmt::format("unknown time zone '{}'", printable(name)),
                         zone               ? fmt::format("write '{}'", zone->name())
                         : zones != nullptr ? zones->suggest(name)
                                            : ""});
  return {};
}

void check_derived(const ResolvedSet& set, Span span, Diagnostics& diagnostics) {
  constexpr int most_days = 2 * limits::offset_days;
  constexpr int most_effort = 2000;
  if (set.all.has(trait::shifted_times))
    diagnostics.push_back(
        {span, "an offset counts from whole days, but this one's set has times", "put the times after it"});
  if (set.reach > most_days || set.effort > most_effort) {
    diagnostics.push_back({span, "this set has too many offsets and exceptions within each other",
                           "offsets may add up to about two years; write long lists as dates"});
  }
}

/// Leaves out those with a name that cannot be used.
std::vector<ResolvedSet> resolve_sets(const std::vector<ast::Set>& sets, const ast::Every* every,
                                      const SetLibrary* library, Diagnostics& diagnostics) {
  const auto check_name = [&](const std::string& name, Span span, int /*depth*/) {
    if (library != nullptr && library->find(name)) return;
    if (library != nullptr && library->defines(name)) {
      diagnostics.push_back({span, fmt::format("the set '{}' cannot be used: its definition has an error", name)});
      return;
    }
    if (!ast::weekdays_spelled(name).empty()) return;
    diagnostics.push_back(unknown_set(name, span, library, words_after_every));
    // Only a space stands between `every` and the name.
    if (every != nullptr && every->implied && span.begin == every->span.end + 1) {
      diagnostics.back().message = fmt::format("expected a unit, a weekday or a month, found '{}'", name);
    }
  };
  std::vector<ResolvedSet> resolved;
  resolved.reserve(sets.size());
  for (const ast::Set& set : sets) {
    const std::size_t errors = diagnostics.size();
    ast::each_name(set.items, check_name);
    if (!has_no_files(set, diagnostics) || diagnostics.size() != errors) continue;
    if (resolved.emplace_back(resolve(set, library)).all.has(trait::nested_groups)) {
      diagnostics.push_back({set.span, "a group cannot hold both a group and other items",
                             "groups are one level deep: write each as a clause of its own"});
    }
    check_derived(resolved.back(), set.span, diagnostics);
  }
  return resolved;
}

void check_allowed(const ResolvedRule& rule, Diagnostics& diagnostics) {
  for (const ResolvedSet& set : rule.allowed) {
    if (set.is_ambiguous() || set.all.has(trait::ambiguous_groups)) {
      diagnostics.push_back(
          {set.span, "a range of dates beside weekdays in one block is ambiguous",
           "for the weekdays within the range, write '[WEEKDAYS] during [RANGE]'; for the weekdays as well as the "
           "range, '[[WEEKDAYS] RANGE]'"});
    }
    if (set.own.has(trait::weekly_windows) && set.own.has(trait::months)) {
      diagnostics.push_back(
          {set.span, "a weekly window beside months in one block is ambiguous",
           "for the window within the months, write '[WINDOW] in [MONTHS]'; for the months as well as the window, "
           "'[WINDOW [MONTHS]]'"});
    }
  }
  const auto weeks =
      std::ranges::find_if(rule.allowed, [](const ResolvedSet& set) { return set.all.has(trait::iso_weeks); });
  if (weeks != rule.allowed.end() && rule.step().unit > ast::CalendarUnit::week && !rule.allows().has(trait::days))
    diagnostics.push_back({weeks->span, "this rule names weeks but no day in them", "name one, as in 'on monday'"});
  if (rule.step().unit != ast::CalendarUnit::year) return;
  const auto days = std::ranges::find_if(rule.allowed, [](const ResolvedSet& set) { return set.all.has(trait::days); });
  if (days != rule.allowed.end() && std::ranges::none_of(rule.allowed, &ResolvedSet::is_placed_in_year)) {
    diagnostics.push_back({days->span, "a yearly rule names a day but no month",
                           "name the month, as in 'in december', or write 'every month'"});
  }
}

bool is_monday_to_friday(const ResolvedSet& set) {
  const auto* days = set.terms.size() == 1 ? std::get_if<ast::Weekdays>(&set.terms.front().value) : nullptr;
  return days != nullptr && days->first == std::chrono::Monday && days->last == std::chrono::Friday;
}

void find_workdays(ResolvedRule& rule, const SetLibrary* library, Diagnostics& diagnostics) {
  constexpr std::string_view name = "workdays";
  if (library == nullptr || !rule.depends_on_workdays() || !library->defines(name)) return;
  std::shared_ptr<const NamedSet> workdays = library->find(name);
  if (!workdays) {
    diagnostics.push_back({rule.span, "the set 'workdays' cannot be used: its definition has an error"});
  } else if (!is_monday_to_friday(workdays->set)) {
    check_derived(workdays->set, rule.span, diagnostics);
    rule.workdays = std::move(workdays);
  }
}

/// The grammar refuses these in its own words. A tree that was made by hand must not be misread either.
bool clauses_fit(const ResolvedRule& rule) {
  const auto* every = std::get_if<ast::Every>(&rule.head);
  if (every != nullptr && std::holds_alternative<ast::CalendarStep>(every->period)) return !rule.offsets;
  if (rule.counts_business_days()) {
    return every == nullptr && rule.at.size() < 2 && rule.allowed.empty() &&
           !(rule.otherwise || rule.offsets || rule.from || rule.has_end());
  }
  if (rule.otherwise || !rule.at.empty()) return false;
  if (rule.cadence() == Cadence::after_run)
    return rule.period() >= limits::shortest_period && !rule.offsets && !rule.from;
  if (every != nullptr) {
    if (rule.period() < limits::shortest_period) return false;
    return !rule.offsets || (rule.period() % rule.offsets->cycle() == Duration{} &&
                             std::ranges::all_of(rule.offsets->values, [](int n) { return n >= 0 && n < 60; }));
  }
  if (rule.offsets || !rule.allowed.empty()) return false;
  if (rule.series() != nullptr) return rule.series()->rules.size() < 2;
  return rule.cron() != nullptr || rule.is_bare();
}

}  // namespace

Zone find_zone(ast::Clause<std::string>& name, const ZoneDatabase* zones, Diagnostics& diagnostics) {
  constexpr std::string_view ending = " time";
  const bool is_place = name.value.ends_with(ending);
  const std::string place = name.value.substr(0, name.value.size() - (is_place ? ending.size() : 0));
  if (const std::string_view meant = ast::zone_spelled(place); !meant.empty()) {
    name.value = meant;
  } else if (is_place) {
    const std::optional<Zone> zone = zones != nullptr ? zones->find_city(place) : std::nullopt;
    name.value = zone ? zone->name() : place;
  }
  if (std::optional<Zone> zone = zones != nullptr ? zones->find(name.value) : std::nullopt) return *std::move(zone);
  std::string hint = zone_hint(name.value);
  if (hint.empty() && zones != nullptr) hint = zones->suggest(name.value);
  diagnostics.push_back({name.span, fmt::format("unknown time zone '{}'", name.value), std::move(hint)});
  return {};
}

ResolvedRule resolve_rule(ast::Rule syntax, const Vocabulary& vocabulary, Diagnostics& diagnostics) {
  const bool is_foreign_zone = syntax.zone && syntax.foreign && syntax.foreign->zone == syntax.zone->value;
  const auto take_as_set = [&](const ast::Clause<std::string>& word) {
    if (!vocabulary.sets || !vocabulary.sets->defines(word.value)) return false;
    syntax.allowed.push_back({{{ast::SetName{word.value}, word.span}}, word.span});
    return true;
  };
  // In `at 9am PT`, a set of that name comes before the zone.
  if (syntax.zone && !is_foreign_zone && !ast::zone_spelled(syntax.zone->value).empty() && take_as_set(*syntax.zone))
    syntax.zone.reset();
  if (const auto* manual = std::get_if<ast::Manual>(&syntax.head); manual != nullptr && take_as_set(manual->word))
    syntax.head = ast::Every{ast::CalendarStep{}, syntax.span};
  Zone zone = is_foreign_zone ? find_foreign_zone(syntax, vocabulary, diagnostics)
              : syntax.zone   ? find_zone(*syntax.zone, vocabulary.zones.get(), diagnostics)
                              : vocabulary.zone;
  const std::size_t errors = diagnostics.size();
  const auto* written = std::get_if<ast::Every>(&syntax.head);
  ResolvedRule rule{.head = syntax.head,
                    .allowed = resolve_sets(syntax.allowed, written, vocabulary.sets.get(), diagnostics),
                    .forbidden = resolve_sets(syntax.forbidden, written, vocabulary.sets.get(), diagnostics),
                    .at = std::move(syntax.at),
                    .offsets = std::move(syntax.offsets),
                    .from = std::move(syntax.from),
                    .until = std::move(syntax.until),
                    .lasting = std::move(syntax.lasting),
                    .times = std::move(syntax.times),
                    .otherwise = syntax.otherwise,
                    .own_zone = std::move(syntax.zone),
                    .preset = syntax.preset,
                    .zone = std::move(zone),
                    .span = syntax.span,
                    .foreign = std::move(syntax.foreign)};
  if (rule.series() != nullptr) resolve_series(rule, vocabulary.zones.get(), diagnostics);
  find_workdays(rule, vocabulary.sets.get(), diagnostics);
  if (rule.cadence() == Cadence::once && rule.counts_business_days() && rule.forbids().has(trait::times))
    diagnostics.push_back({rule.span, "a count of business days can leave out days, but not times"});
  if (!clauses_fit(rule)) diagnostics.push_back({rule.span, "the clauses of this rule do not fit together"});

  // `every summer` is monthly if `summer` names only months, which the grammar cannot see. So it is with weeks.
  const SetTraits allows = rule.allows();
  if (written != nullptr && written->implied && allows.has(trait::months | trait::iso_weeks) &&
      !allows.has(trait::days)) {
    if (auto* step = std::get_if<ast::CalendarStep>(&std::get<ast::Every>(rule.head).period))
      step->unit = allows.has(trait::iso_weeks) ? ast::CalendarUnit::week : ast::CalendarUnit::month;
  }
  if (diagnostics.size() == errors) check_allowed(rule, diagnostics);
  return rule;
}

}  // namespace sched::evaluation
