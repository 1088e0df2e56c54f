// A cron expression from the values that its fields select.
#include <fmt/format.h>

#include <bit>

#include "print_parts.hpp"
#include "sched/ast/print.hpp"

namespace sched::ast {
namespace {

using CronTerms = std::vector<std::string>;

std::uint64_t stepped_bits(int first, int last, int step) {
  std::uint64_t bits = 0;
  for (int value = first; value <= last; value += step) bits |= std::uint64_t{1} << value;
  return bits;
}

void add_ranges(CronTerms& terms, std::uint64_t values) {
  if (std::popcount(values) > 3) {
    const int first = std::countr_zero(values);
    const int last = 63 - std::countl_zero(values);
    const int step = std::countr_zero(values & (values - 1)) - first;
    if (step > 1 && values == stepped_bits(first, last, step)) {
      terms.push_back(fmt::format("{}-{}/{}", first, last, step));
      return;
    }
  }
  while (values != 0) {
    const int first = std::countr_zero(values);
    const int run = std::countr_one(values >> first);
    const int last = run > 2 ? first + run - 1 : first;
    terms.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
    values &= ~stepped_bits(first, last, 1);
  }
}

std::string spell_field(const CronField& field, int first, int last, const CronTerms& special = {}) {
  if (field.step != 0) return fmt::format("*/{}", int{field.step});
  CronTerms terms;
  std::uint64_t rest = field.values;
  if (field.starred) {
    // The star has a meaning of its own, so it stays, with the shortest step that selects nothing extra.
    int step = 1;
    while (step <= last && (stepped_bits(first, last, step) & ~field.values) != 0) ++step;
    terms.push_back(step == 1 ? "*" : fmt::format("*/{}", step));
    rest &= ~stepped_bits(first, last, step);
    if (step > 1 && rest == 0 && special.empty()) rest = std::uint64_t{1} << first;
  }
  add_ranges(terms, rest);
  terms.insert(terms.end(), special.begin(), special.end());
  return join(terms, ",", std::identity{});
}

}  // namespace

std::string print_years(const Cron& cron, std::string_view to) {
  return join(cron.years, ",", [to](const CronYears& years) {
    if (years.step != 1) return fmt::format("{}{}{}/{}", years.first, to, years.last, years.step);
    return years.first == years.last ? std::to_string(years.first) : fmt::format("{}{}{}", years.first, to, years.last);
  });
}

std::string print(const Cron& cron) {
  CronTerms days;
  for (const int n : members_of(cron.days_before_last)) days.push_back(n == 0 ? "L" : fmt::format("L-{}", n));
  for (const int n : members_of(cron.nearest_weekdays)) days.push_back(n == 0 ? "LW" : fmt::format("{}W", n));
  CronTerms weekdays;
  for (const int n : members_of(cron.ranked_weekdays))
    weekdays.push_back(n < 8 ? fmt::format("{}L", n) : fmt::format("{}#{}", n % 8, n / 8));

  std::string text = fmt::format("{} {} {} {} {}", spell_field(cron.minute, 0, 59), spell_field(cron.hour, 0, 23),
                                 spell_field(cron.day, 1, 31, days), spell_field(cron.month, 1, 12),
                                 spell_field(cron.weekday, 0, 6, weekdays));
  if (cron.second != Cron{}.second || !cron.years.empty()) text = spell_field(cron.second, 0, 59) + " " + text;
  if (!cron.years.empty()) text += " " + print_years(cron, "-");
  return text;
}

}  // namespace sched::ast
