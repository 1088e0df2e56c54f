#include "zone/posix_rule.hpp"

#include <algorithm>
#include <charconv>

namespace sched::evaluation {
namespace {

/// Reads on after a fault, which `complete` then reports.
class RuleReader {
 public:
  explicit RuleReader(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] bool sees(char mark) const { return rest_.starts_with(mark); }
  [[nodiscard]] bool complete() const { return sound_ && at_end(); }

  std::string_view abbreviation() {
    const bool quoted = take('<');
    const auto belongs = [quoted](char c) {
      return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
             (quoted && ((c >= '0' && c <= '9') || c == '+' || c == '-'));
    };
    const auto length = static_cast<std::size_t>(std::ranges::find_if_not(rest_, belongs) - rest_.begin());
    const std::string_view letters = rest_.substr(0, length);
    rest_.remove_prefix(length);
    if (length < 3) sound_ = false;
    if (quoted) expect('>');
    return letters;
  }

  std::chrono::seconds time(int most_hours) {
    const bool negative = take('-');
    if (!negative) take('+');
    std::chrono::seconds total = std::chrono::hours{number(0, most_hours)};
    if (take(':')) {
      total += std::chrono::minutes{number(0, 59)};
      if (take(':')) total += std::chrono::seconds{number(0, 59)};
    }
    return negative ? -total : total;
  }

  YearlyChange change() {
    expect(',');
    YearlyChange change{date()};
    if (take('/')) change.time = time(167);
    return change;
  }

 private:
  ast::Date date() {
    using namespace std::chrono;
    if (take('J')) {
      // A Julian day never counts 29 February.
      const year_month_day in_common_year{sys_days{2001y / 1 / 1} + days{number(1, 365) - 1}};
      return ast::CalendarDate{{}, in_common_year.month(), in_common_year.day()};
    }
    if (!take('M')) return ast::YearDay{number(0, 365) + 1};
    const month in(number(1, 12));
    expect('.');
    const int rank = number(1, 5);
    expect('.');
    return ast::RankedDate{rank == 5 ? -1 : rank, weekday(number(0, 6)), in};
  }

  bool take(char mark) {
    if (!sees(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char mark) {
    if (!take(mark)) sound_ = false;
  }

  int number(unsigned least, unsigned most) {
    unsigned value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    if (error != std::errc{} || value < least || value > most) sound_ = false;
    return static_cast<int>(std::clamp(value, least, most));
  }

  std::string_view rest_;
  bool sound_ = true;
};

}  // namespace

std::optional<PosixRule> parse_posix_rule(std::string_view text) {
  RuleReader reader{text};
  const ClockName standard{reader.abbreviation(), false};
  PosixRule rule{-reader.time(24), standard};
  if (!reader.at_end()) {
    // With no dates of its own a rule has those of the United States, as in the C library.
    using namespace std::chrono;
    PosixRule::Daylight daylight{
        rule.offset + 1h, {ast::RankedDate{2, Sunday, March}}, {ast::RankedDate{1, Sunday, November}}};
    daylight.name = {reader.abbreviation(), true};
    if (!reader.at_end() && !reader.sees(',')) daylight.offset = -reader.time(24);
    if (!reader.at_end()) {
      daylight.begins = reader.change();
      daylight.ends = reader.change();
    }
    rule.daylight = daylight;
  }
  if (!reader.complete()) return std::nullopt;
  return rule;
}

}  // namespace sched::evaluation
