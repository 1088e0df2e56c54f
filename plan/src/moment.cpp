// Moments as commands and requests take them. Those of the language only look ahead.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sched/grammar/parse.hpp"
#include "sched/plan/plan.hpp"
#include "sched/text/lines.hpp"
#include "sched/text/names.hpp"

namespace sched::plan {
namespace {

using std::chrono::days;
using std::chrono::sys_days;

/// Of ASCII alone, so that each byte keeps its place.
std::string small_letters(std::string text) {
  std::ranges::transform(text, text.begin(), small_ascii);
  return text;
}

/// A text with `today` for its `yesterday` or `2 days ago`. Its other words keep their places.
struct Backdated {
  std::string text;
  Duration back{};
  bool in_days = true;  ///< `1 day ago` is a date, and `24 hours ago` an instant.
};

std::optional<Backdated> backdate(const std::string& text, Diagnostics& faults) {
  constexpr std::string_view yesterday = "yesterday";
  constexpr std::string_view ago = " ago";
  const auto with_today = [&text](std::size_t begin, std::size_t size) {
    return std::string{text}.replace(begin, size, fmt::format("{:{}}", "today", size));
  };
  const std::string words = small_letters(text);
  if (const auto at = words.find(yesterday); at != std::string::npos)
    return Backdated{with_today(at, yesterday.size()), days{1}};
  const std::size_t end = words.find(ago);
  if (end == std::string::npos) return Backdated{text};
  const auto back = grammar::parse_duration(text.substr(0, end), faults);
  if (!back) return std::nullopt;
  const char unit = words[words.find_last_of(" 0123456789", words.find_last_not_of(' ', end)) + 1];
  const bool in_days = *back % days{1} == Duration{} && std::string_view{"dwfy"}.find(unit) != std::string::npos;
  return Backdated{with_today(0, end + ago.size()), *back, in_days};
}

/// The latest or the nearest day of a date that comes round.
ast::Date date_on_side(const ast::Date& date, sys_days today, Side side) {
  const auto next_from = [&date](sys_days day) {
    return resolve({.date = date}, Zone{}, day).value_or(Instant::max());
  };
  // No date comes twice in a week.
  for (sys_days from = today; from >= sys_days{}; from -= std::chrono::weeks{1}) {
    const sys_days day = std::chrono::floor<days>(next_from(from));
    if (day > today) continue;
    if (side == Side::nearest && next_from(today) - today < today - day) break;
    const std::chrono::year_month_day latest{day};
    return ast::CalendarDate{latest.year(), latest.month(), latest.day()};
  }
  return date;
}

/// Gives the moment the day that it leaves open. `text` has its words.
void choose_day(ast::Moment& moment, std::string_view text, const Zone& zone, Instant now, Side side) {
  if (moment.is_now() || side == Side::ahead) return;
  if (!moment.date) {
    const bool to_come = resolve(moment, zone, now) > now;
    if (side == (to_come ? Side::past : Side::future)) moment.date = ast::RelativeDate{to_come ? -1 : 1};
    return;
  }
  // The syntax has `friday` as `next friday`.
  const auto* weekday = std::get_if<ast::NextWeekday>(&*moment.date);
  const bool lone_weekday = weekday != nullptr && weekday->days_after == 0 && text.find("next") == std::string::npos;
  if (side == Side::future || !(lone_weekday || recurs(*moment.date))) return;
  const sys_days today{std::chrono::floor<days>(zone.wall_time(now)).time_since_epoch()};
  moment.date = date_on_side(*moment.date, today, side);
}

std::optional<Instant> instant_named(const std::string& text, const Zone& zone, Instant now, Side side, bool end_of_day,
                                     Diagnostics& faults) {
  const auto words = backdate(text, faults);
  auto moment = words ? grammar::parse_moment(words->text, faults) : std::nullopt;
  if (!moment) return std::nullopt;
  if (!words->in_days && trimmed(words->text) != "today") {
    faults.push_back({moment->span, "only whole days ago take more words", "write '2 hours ago', or '2 days ago 9am'"});
    return std::nullopt;
  }
  if (auto* day = moment->date ? std::get_if<ast::RelativeDate>(&*moment->date) : nullptr)
    day->days_after -= static_cast<int>(words->back / days{1});
  choose_day(*moment, small_letters(text), zone, now, side);
  if (words->back == Duration{} || now - words->back >= Instant{}) {
    if (const auto at = words->in_days ? resolve(*moment, zone, now, end_of_day) : now - words->back) return at;
  }
  faults.push_back({{0, static_cast<std::uint32_t>(text.size())}, "there is no such date"});
  return std::nullopt;
}

}  // namespace

std::optional<Instant> read_moment(const Source& moment, const Zone& zone, Instant now, bool end_of_day,
                                   Reports& reports, Side side) {
  Diagnostics faults;
  const auto at = instant_named(moment.text, zone, now, side, end_of_day, faults);
  locate(moment, std::move(faults), reports);
  return at;
}

}  // namespace sched::plan
