// What the characters of one token say. Each function throws a Refusal at `span` if they say nothing.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lexer/token.hpp"
#include "sched/ast/set.hpp"

namespace sched::grammar {

inline constexpr std::string_view clock_hint = "times run from 00:00 to 23:59:59";

/// Refuses bytes that are not UTF-8, and NUL.
void check_encoding(std::string_view text, Span span);

/// The first character in `text`, which is at the offset `begin`, that passes for another or cannot be seen: word
/// processors and web pages slip them in. The message only names it: `the curly quote '“'`.
[[nodiscard]] std::optional<Diagnostic> find_lookalike(std::string_view text, std::uint32_t begin);

/// The content of `"…"` or `{…}`. Line ends in a raw string become `\n`.
[[nodiscard]] std::string unquote(std::string_view literal, Span span);

/// `18:30`, `8:00:15.250`: milliseconds of the day, up to 24:00.
[[nodiscard]] std::int64_t clock_value(std::string_view text, Span span);

/// `Z`, `+05:30`, `-0800`: minutes east of UTC.
[[nodiscard]] std::int64_t offset_value(std::string_view text, Span span);

/// `2009-09-10`, `10-Sep`, `25/12/2027`: YYYYMMDD, with year 0 for none. 0 if the letters in it are no month.
[[nodiscard]] std::int64_t date_value(std::string_view text, Span span);
[[nodiscard]] ast::CalendarDate unpack_date(std::int64_t value);

/// Refuses a year outside the limits, and a day that the month lacks in that year or, with year 0, in every year.
void check_date(std::int64_t year, std::int64_t month, std::int64_t day, std::string_view text, Span span);
/// The same for a date that is not written out anywhere.
void check_date(const ast::CalendarDate& date, Span span);

}  // namespace sched::grammar
