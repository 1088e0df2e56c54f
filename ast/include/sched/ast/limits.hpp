// Past these, input is refused with the limit's name.
#pragma once

#include <cstddef>
#include <cstdint>

#include "sched/ast/time.hpp"

namespace sched::limits {

inline constexpr std::size_t plan_bytes = std::size_t{256} << 20;
inline constexpr std::size_t jobs = 2'000'000;
inline constexpr std::size_t rule_bytes = std::size_t{64} << 10;
inline constexpr std::size_t action_bytes = std::size_t{1} << 20;
inline constexpr std::size_t added_job_bytes = std::size_t{64} << 10;
inline constexpr std::size_t added_job_rules = 100;
inline constexpr std::size_t series_rules = 16;      ///< The RRULEs of one `rrule`.
inline constexpr std::size_t jobs_at_once = 10'000;  ///< That one request adds or removes.
inline constexpr std::size_t env_file_bytes = std::size_t{1} << 20;
inline constexpr std::size_t result_bytes = std::size_t{32} << 10;  ///< All the named results of one run.
inline constexpr std::uint32_t pool_size = 1'000'000;
inline constexpr std::size_t user_name_bytes = 255;
inline constexpr std::chrono::days longest_move{31};             ///< By `else`.
inline constexpr std::size_t unit_bytes = std::size_t{1} << 20;  ///< A unit with its drop-ins, or an anacrontab.
inline constexpr std::size_t zone_file_bytes = std::size_t{1} << 20;
inline constexpr int nesting = 32;
inline constexpr std::uint32_t times = 1'000'000;
inline constexpr Duration shortest_period{10};
inline constexpr int days_ahead = 100'000;  ///< How far `today + N` may reach.
inline constexpr int offset_days = 366;     ///< How far `N days before` may count.
inline constexpr int offset_business_days = 250;
inline constexpr int business_days = 10'000;  ///< In `every N business days` and `in N business days`.
inline constexpr int first_year = 1970;
inline constexpr int last_year = 9999;
inline constexpr std::size_t calendar_bytes = std::size_t{16} << 20;
inline constexpr std::int64_t calendar_events = 100'000;   ///< Or rows.
inline constexpr std::int64_t calendar_entries = 200'000;  ///< The days and windows that a file comes to.
inline constexpr std::chrono::days expiry_warning{60};     ///< How long before a set's last date it is warned of.

}  // namespace sched::limits
