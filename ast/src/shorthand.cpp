#include "sched/ast/shorthand.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "sched/ast/rule.hpp"
#include "sched/text/names.hpp"

namespace sched::ast {
namespace {

using Readings = std::vector<std::vector<Weekdays>>;

/// Adds each way to read `rest` as days from `first` on, where Monday is 1 and Sunday is 0 or 7.
void add_readings(std::string_view rest, unsigned first, std::vector<Weekdays> days, Readings& readings) {
  static constexpr std::array<std::array<std::string_view, 3>, 8> spellings{
      {{"su"}, {"m", "mo"}, {"t", "tu"}, {"w", "we"}, {"t", "th", "r"}, {"f", "fr"}, {"s", "sa"}, {"s", "su"}}};
  if (rest.empty()) {
    if (std::ranges::find(readings, days) == readings.end()) readings.push_back(std::move(days));
    return;
  }
  if (!days.empty() && rest.size() > 1 && rest.front() == '/') rest.remove_prefix(1);
  days.emplace_back();
  for (unsigned day = first; day < spellings.size(); ++day) {
    days.back().first = days.back().last = std::chrono::weekday{day};
    for (const std::string_view letters : spellings[day]) {
      if (!letters.empty() && same_name(rest.substr(0, letters.size()), letters))
        add_readings(rest.substr(letters.size()), day + 1, days, readings);
    }
  }
}

std::vector<Weekdays> only_reading(std::string_view letters) {
  Readings readings;
  add_readings(letters, 0, {}, readings);
  return readings.size() == 1 ? std::move(readings.front()) : std::vector<Weekdays>{};
}

bool counts_workdays(const Set& set) {
  return std::ranges::any_of(set.items, [](const Item& item) {
    const auto* ranked = std::get_if<BusinessDay>(&item.value);
    const auto* days = std::get_if<Weekdays>(&item.value);
    const auto* shifted = std::get_if<Shifted>(&item.value);
    bool found = (ranked != nullptr && ranked->skips_holidays) || (days != nullptr && days->business) ||
                 (shifted != nullptr && shifted->offset.unit == DayOffset::Unit::business_day);
    each_subset(item, [&found](const Set& inner) { found = found || counts_workdays(inner); });
    return found;
  });
}

}  // namespace

std::vector<Weekdays> weekdays_spelled(std::string_view letters) {
  // A word in lower case, such as `wet` or `more`, is more likely to be meant as a name.
  const bool plain = !letters.empty() && letters.front() >= 'A' && letters.front() <= 'Z';
  const auto dash = letters.find('-');
  if (dash == std::string_view::npos) {
    const bool consonants = letters.find_first_of("aeiou") == std::string_view::npos;
    return letters.size() > 1 && (plain || consonants) && zone_spelled(letters).empty() && !same_name(letters, "wet")
               ? only_reading(letters)
               : std::vector<Weekdays>{};
  }
  const std::vector<Weekdays> first = only_reading(letters.substr(0, dash));
  const std::vector<Weekdays> last = only_reading(letters.substr(dash + 1));
  if (first.size() != 1 || last.size() != 1) return {};
  return {{first.front().first, last.front().last}};
}

std::string_view zone_spelled(std::string_view word) {
  static constexpr auto zones = std::to_array<std::array<std::string_view, 3>>({
      {"et", "eastern", "America/New_York"},
      {"ct", "central", "America/Chicago"},
      {"mt", "mountain", "America/Denver"},
      {"pt", "pacific", "America/Los_Angeles"},
  });
  for (const auto& [letters, name, zone] : zones) {
    if (same_name(word, letters) || same_name(word, name)) return zone;
  }
  return {};
}

bool implies_names(const Rule& rule) {
  const auto* every = std::get_if<Every>(&rule.head);
  const auto* in = std::get_if<In>(&rule.head);
  return std::holds_alternative<Manual>(rule.head) || (every != nullptr && every->business) ||
         (in != nullptr && in->business) || (rule.otherwise && rule.otherwise->business) ||
         (rule.zone && !zone_spelled(rule.zone->value).empty()) || std::ranges::any_of(rule.allowed, counts_workdays) ||
         std::ranges::any_of(rule.forbidden, counts_workdays);
}

}  // namespace sched::ast
