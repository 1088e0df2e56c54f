#include "sched/ast/word_hints.hpp"

#include <fmt/format.h>

#include <array>
#include <vector>

#include "sched/ast/source.hpp"
#include "sched/text/names.hpp"

namespace sched {
namespace {

/// Words parted by spaces, and what to say of each.
struct Advice {
  std::string_view words;
  std::string_view text;
};

constexpr auto zones_meant = std::to_array<Advice>({
    {"est edt et eastern", "America/New_York"},
    {"cst cdt ct central", "America/Chicago"},
    {"mst mdt mt mountain", "America/Denver"},
    {"pst pdt pt pacific", "America/Los_Angeles"},
    {"akst akdt", "America/Anchorage"},
    {"hst", "Pacific/Honolulu"},
    {"brt", "America/Sao_Paulo"},
    {"bst", "Europe/London"},
    {"wet west", "Europe/Lisbon"},
    {"cet cest", "Europe/Paris"},
    {"eet eest", "Europe/Athens"},
    {"msk", "Europe/Moscow"},
    {"sast", "Africa/Johannesburg"},
    {"ist", "Asia/Kolkata"},
    {"sgt", "Asia/Singapore"},
    {"hkt", "Asia/Hong_Kong"},
    {"jst", "Asia/Tokyo"},
    {"kst", "Asia/Seoul"},
    {"awst", "Australia/Perth"},
    {"acst acdt", "Australia/Adelaide"},
    {"aest aedt aet", "Australia/Sydney"},
    {"nzst nzdt nzt", "Pacific/Auckland"},
});

constexpr auto words_meant = std::to_array<Advice>({
    {"morning mornings", "name the time, as in 'every morning at 7'"},
    {"afternoon afternoons", "name the time, as in 'every afternoon at 3'"},
    {"evening evenings", "name the time, as in 'every evening at 7'"},
    {"night nights overnight", "name the time, as in 'every night at 11'"},
    {"uses", "options go after the action"},
    {"tmrw tmr tmw tomoro", "did you mean 'tomorrow'?"},
    {"oncalendar quartz aws kubernetes jenkins github cloudflare",
     "another scheduler's spelling comes first, in quotes, as in: oncalendar \"Mon 09:00\""},
    {"q1 q2 q3 q4", "name the months, as in 'in oct - dec'"},
    {"lunch lunchtime breakfast dinner dawn dusk sunrise sunset early late eod cob", "name the time, as in 'at 12:30'"},
    {"please pls kindly thanks just exactly precisely promptly always again then it me execute schedule scheduled "
     "occurs local regularly about around approximately roughly",
     "leave this word out"},
});

constexpr std::string_view common_keywords =
    "last first second third fourth fifth next this every each other except until from starting between through "
    "before after times today tomorrow tonight noon midnight morning afternoon evening night business quarter "
    "quarterly hourly daily weekly monthly yearly once twice";

std::vector<std::string_view> split_words(std::string_view words) {
  std::vector<std::string_view> all;
  for (std::size_t at = 0; at < words.size(); at += all.back().size() + 1)
    all.push_back(words.substr(at, words.find(' ', at) - at));
  return all;
}

std::string_view advice_on(std::string_view word, std::span<const Advice> table) {
  for (const auto& [words, text] : table) {
    for (const std::string_view known : split_words(words)) {
      if (same_name(known, word)) return text;
    }
  }
  return {};
}

}  // namespace

std::string zone_hint(std::string_view letters) {
  const std::string_view zone = advice_on(letters, zones_meant);
  return zone.empty() ? std::string{} : fmt::format("name the zone, as in 'zone {}'", zone);
}

std::string word_hint(std::string_view name) {
  if (std::string hint = zone_hint(name); !hint.empty()) return hint;
  if (const std::string_view advice = advice_on(name, words_meant); !advice.empty()) return std::string{advice};
  // A short word is more often a real one than a slip.
  return name.size() < 4 ? std::string{} : did_you_mean(name, split_words(common_keywords));
}

}  // namespace sched
