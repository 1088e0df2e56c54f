#include "sched/ast/time.hpp"

#include <array>
#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <utility>

namespace sched {
namespace {

/// Writes the last `Digits` digits of `value`, after the `signs`.
template <int Digits>
void put_digits(char*& out, std::int64_t value, auto... signs) {
  ((*out++ = signs), ...);
  if constexpr (Digits > 1) put_digits<Digits - 1>(out, static_cast<std::uint32_t>(value) / 10);
  *out++ = static_cast<char>('0' + static_cast<std::uint32_t>(value) % 10);
}

/// Long listings spend most of their time here, so this writes digits to a buffer in place of formatting.
template <int Decimals>
[[gnu::flatten]] void append_stamp(std::string& out, auto at, std::chrono::seconds offset) {
  const auto day = std::chrono::floor<std::chrono::days>(at + offset);
  const std::chrono::year_month_day date{day};
  const std::chrono::hh_mm_ss clock{at + offset - day};
  const int year = std::abs(int{date.year()});
  const std::int64_t zone = std::abs(offset.count());
  std::array<char, 40> buffer{};
  char* end = buffer.data();
  if (int{date.year()} < 0) *end++ = '-';
  year > 9999 ? put_digits<5>(end, year) : put_digits<4>(end, year);
  put_digits<2>(end, unsigned{date.month()}, '-');
  put_digits<2>(end, unsigned{date.day()}, '-');
  put_digits<2>(end, clock.hours().count(), 'T');
  put_digits<2>(end, clock.minutes().count(), ':');
  put_digits<2>(end, clock.seconds().count(), ':');
  if (Decimals == 6 || clock.subseconds().count() != 0) put_digits<Decimals>(end, clock.subseconds().count(), '.');
  put_digits<2>(end, zone / 3600, offset.count() < 0 ? '-' : '+');
  put_digits<2>(end, zone / 60 % 60, ':');
  // Seconds appear only if the offset has any, as Liberia's did until 1972.
  if (zone % 60 != 0) put_digits<2>(end, zone % 60, ':');
  out += std::string_view{buffer.data(), end};
}

}  // namespace

void append_iso(std::string& out, Instant at, std::chrono::seconds offset) { append_stamp<3>(out, at, offset); }

std::string iso(Instant at, std::chrono::seconds offset) {
  std::string out;
  append_iso(out, at, offset);
  return out;
}

std::string iso(Timestamp at, std::chrono::seconds offset) {
  std::string out;
  append_stamp<6>(out, at, offset);
  return out;
}

std::string to_string(Duration duration) {
  if (duration == Duration::zero()) return "0 s";
  constexpr std::array<std::pair<Duration, const char*>, 3> units{
      {{std::chrono::hours{1}, " h"}, {std::chrono::minutes{1}, " mn"}, {std::chrono::seconds{1}, " s"}}};
  for (const auto& [size, name] : units) {
    if (duration % size == Duration::zero()) return std::to_string(duration / size) + name;
  }
  return std::to_string(duration.count()) + " ms";
}

}  // namespace sched
