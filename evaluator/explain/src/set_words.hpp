// Sets in English.
#pragma once

#include <string>

#include "block.hpp"
#include "words.hpp"

namespace sched::explaining {

/// What the rest of the sentence needs of a block's words.
struct Voice {
  enum class Times : std::uint8_t {
    filter,    ///< `between 09:00 and 17:00`
    counted,   ///< `from 09:00 to 16:30`: each window has its own count of `period`.
    openings,  ///< `at 09:00`: a window gives one run.
  };
  Times times = Times::filter;
  Duration period{};
  std::string each_month = "the month";  ///< As in `on the 1st of every month`.
  std::string untimed = "all day";       ///< Said of days with no times of their own, beside groups that have some.
  bool singular = false;                 ///< `on Monday`, after `every other week`.
};

std::string time_words(const Block& block, const Voice& voice);
/// The days that a block allows, with their preposition; empty if it allows all.
std::string days_words(const Block& block, const Voice& voice);
/// The same for a rule with fixed times: `every day`, `, Monday to Friday`.
std::string fixed_days(const Block& block);
/// Its times, then its days.
std::string allowed_words(const Block& block, const Voice& voice);
/// `on Sundays or in July`
std::string forbidden_words(const Block& block);
/// A block's dates, without prepositions.
Phrases date_list(const Block& block);

/// The days of the month, weekdays, weeks and months of a block, which must all hold.
std::string narrowed_words(const Block& block, const Voice& voice);
/// `in even weeks`, `in weeks 51 to 2`
std::string in_weeks(const Block& block, std::string_view conjunction);
/// `when that is a Monday or the last Friday`
std::string weekday_condition(const Block& block);
/// `the first and third Monday and the last Friday`
std::string ranked_words(const std::vector<ast::RankedWeekday>& ranked, std::string_view conjunction);
std::string weekday_words(std::uint64_t weekdays, bool singular);
/// `Monday to Friday` if the block's days are just one such range, else empty.
std::string weekday_range_words(const Block& block);
std::string month_list(std::uint64_t months, std::string_view conjunction = "and");

/// `every other week`, `every 5 business days`
std::string step_words(const ResolvedRule& rule);
/// `next business day`, `previous day that is not forbidden`, with `barred` as the last word of that.
std::string move_words(const ast::Otherwise& move, std::string_view barred = "forbidden");

}  // namespace sched::explaining
