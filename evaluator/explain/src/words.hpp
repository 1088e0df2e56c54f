// Numbers, times and dates as they are said in an English sentence.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sched/ast/rule.hpp"
#include "sched/evaluator/bits.hpp"
#include "sched/evaluator/zone.hpp"
#include "sched/text/plural.hpp"

namespace sched::explaining {

using namespace evaluation;

using Phrases = std::vector<std::string>;

inline constexpr Duration one_second = std::chrono::seconds{1};
inline constexpr Duration one_minute = std::chrono::minutes{1};
inline constexpr Duration one_hour = std::chrono::hours{1};
inline constexpr Duration one_day = std::chrono::days{1};

/// `a, b and c`
std::string listed(const Phrases& phrases, std::string_view conjunction = "and");
/// Adds a phrase that is not there yet.
void add_once(Phrases& phrases, std::string phrase);
/// Joins two parts with a space, unless one is empty or the second brings its own comma.
std::string spaced(std::string first, std::string_view second);
std::string capitalised(std::string text);
/// Leaves out the middle words of a message that a long set has made too long to read.
void abridge(std::string& text);

inline std::string plain_number(int number) { return std::to_string(number); }
/// `5`, `10 to 20`, `40`
Phrases number_phrases(std::uint64_t bits, std::string (*say)(int));
/// `third`, `last`, `second-to-last`, `12th`
std::string rank_words(int rank);
/// `first and third`, with those counted from the end last.
std::string ranks_words(std::vector<int> ranks);
/// `every day`, `every other day`, `every 3 days`
std::string every_words(std::int64_t count, std::string_view unit);
std::string every_words(Duration period);

std::string name_of(std::chrono::weekday weekday);
std::string name_of(std::chrono::month month);
std::string_view name_of(ast::CalendarUnit unit);
inline std::string_view name_of(ast::Else way) { return way == ast::Else::next ? "next" : "previous"; }

/// `at midnight`, `at 09:00 and 17:30`
std::string at_words(std::vector<Duration> times);
std::string duration_words(Duration duration);
std::string length_words(const ast::Length& length);
std::string date_words(const ast::Date& date);
/// `Sunday 14 March 2027`
std::string day_words(std::chrono::local_days day);
/// `Sunday 14 March 2027 at 03:00`
std::string instant_words(Instant at, const Zone& zone);

inline std::chrono::local_days day_of(WallTime wall) { return std::chrono::floor<std::chrono::days>(wall); }
inline Duration time_of(WallTime wall) { return wall - day_of(wall); }

}  // namespace sched::explaining
