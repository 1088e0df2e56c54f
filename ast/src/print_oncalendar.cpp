// A calendar event of systemd.time(7) from the values that its fields select.
#include <fmt/format.h>

#include <array>
#include <bit>

#include "print_parts.hpp"
#include "sched/ast/foreign.hpp"

namespace sched::ast {
namespace {

std::string two_digits(int value) { return fmt::format("{:02}", value); }

std::string spell_neighbours(const std::vector<int>& values, std::string (*spell)(int)) {
  return join(Progressions{values, 1}.runs, ",", [spell](const Progressions::Run& run) {
    if (run.first == run.last) return spell(run.first);
    return spell(run.first) + (run.last == run.first + 1 ? "," : "..") + spell(run.last);
  });
}

/// systemd 252 can pass over a value after a step that overshoots the field, so only an even one is left open.
bool goes_round(const Progressions::Run& run, int step, int size) { return run.last + step - run.first == size; }

/// For a field that has `size` values. Those of the days never go round.
std::string spell_chain(std::uint64_t bits, int size) {
  if (std::popcount(bits) == size) return "*";
  const std::vector<int> values = members_of(bits);
  const Progressions even{values};
  if (values.size() < 4 || even.runs.size() > 1 || even.step == 1) return spell_neighbours(values, two_digits);
  const Progressions::Run run = even.runs.front();
  if (goes_round(run, even.step, size)) return fmt::format("{:02}/{}", run.first, even.step);
  return fmt::format("{:02}..{:02}/{}", run.first, run.last, even.step);
}

std::string spell_fractions(const Progressions& milliseconds) {
  const auto padded = [](int value) { return (value < 10'000 ? "0" : "") + print_seconds(value); };
  return join(milliseconds.runs, ",", [&](const Progressions::Run& run) {
    if (run.first == run.last) return padded(run.first);
    const std::string end = goes_round(run, milliseconds.step, 60'000) ? "" : ".." + padded(run.last);
    return fmt::format("{}{}/{}", padded(run.first), end, print_seconds(milliseconds.step));
  });
}

/// From 1 for Monday.
std::string iso_weekday_name(int day) {
  constexpr std::array<const char*, 7> names{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};
  return names.at(static_cast<std::size_t>(day - 1));
}

}  // namespace

std::string print_seconds(int milliseconds) { return fmt::format("{}", milliseconds / 1000.0); }

std::string print_oncalendar(const Cron& cron, const Progressions& milliseconds) {
  const std::uint64_t from_monday = (cron.weekday.values | cron.weekday.values << 7U) & 0xFEU;
  const bool from_end = cron.days_before_last != 0;
  return fmt::format("{}{}-{}{}{} {}:{}:{}",
                     from_monday == 0xFE ? "" : spell_neighbours(members_of(from_monday), iso_weekday_name) + " ",
                     cron.years.empty() ? "*" : print_years(cron, ".."), spell_chain(cron.month.values, 12),
                     from_end ? '~' : '-',
                     spell_chain(from_end ? std::uint64_t{cron.days_before_last} << 1U : cron.day.values, 31),
                     spell_chain(cron.hour.values, 24), spell_chain(cron.minute.values, 60),
                     milliseconds.empty() ? spell_chain(cron.second.values, 60) : spell_fractions(milliseconds));
}

}  // namespace sched::ast
