#include "sched/ast/time.hpp"

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

namespace sched {
namespace {

constexpr auto digit_pairs = [] {
  std::array<char, 200> pairs{};
  for (std::size_t n = 0; n < 100; ++n) {
    pairs[2 * n] = static_cast<char>('0' + (n / 10));
    pairs[(2 * n) + 1] = static_cast<char>('0' + (n % 10));
  }
  return pairs;
}();

/// Long listings spend most of their time here, so this writes digit pairs to a buffer in place of formatting.
class IsoWriter {
 public:
  void date_and_time(std::chrono::sys_seconds wall) {
    const auto day = std::chrono::floor<std::chrono::days>(wall);
    const std::chrono::year_month_day date{day};
    const int signed_year = static_cast<int>(date.year());
    const auto year = static_cast<std::uint32_t>(signed_year < 0 ? -signed_year : signed_year);
    if (signed_year < 0) put('-');
    if (year > 9999) digit(year / 10000);
    pair(year / 100 % 100);
    pair(year % 100);
    pair('-', static_cast<unsigned>(date.month()));
    pair('-', static_cast<unsigned>(date.day()));
    const auto second = static_cast<std::uint32_t>((wall - day).count());
    pair('T', second / 3600);
    pair(':', second / 60 % 60);
    pair(':', second % 60);
  }

  void milliseconds(std::uint32_t count) {
    pair('.', count / 10);
    digit(count % 10);
  }

  void microseconds(std::uint32_t count) {
    pair('.', count / 10000);
    pair(count / 100 % 100);
    pair(count % 100);
  }

  /// Seconds appear only if the offset has any, as Liberia's did until 1972.
  void offset(std::chrono::seconds east) {
    const auto size = static_cast<std::uint32_t>(std::chrono::abs(east).count());
    pair(east.count() < 0 ? '-' : '+', size / 3600 % 100);
    pair(':', size / 60 % 60);
    if (size % 60 != 0) pair(':', size % 60);
  }

  [[nodiscard]] std::string_view text() const { return {buffer_.data(), size_}; }

 private:
  void put(char c) { buffer_[size_++] = c; }
  void digit(std::uint32_t value) { put(static_cast<char>('0' + value)); }
  void pair(std::size_t value) {
    put(digit_pairs[2 * value]);
    put(digit_pairs[(2 * value) + 1]);
  }
  void pair(char separator, std::uint32_t value) {
    put(separator);
    pair(value);
  }

  std::array<char, 40> buffer_{};
  std::uint32_t size_ = 0;
};

}  // namespace

[[gnu::flatten]] void append_iso(std::string& out, Instant at, std::chrono::seconds offset) {
  const auto second = std::chrono::floor<std::chrono::seconds>(at);
  IsoWriter writer;
  writer.date_and_time(second + offset);
  if (at != second) writer.milliseconds(static_cast<std::uint32_t>((at - second).count()));
  writer.offset(offset);
  out += writer.text();
}

std::string iso(Instant at, std::chrono::seconds offset) {
  std::string out;
  append_iso(out, at, offset);
  return out;
}

std::string iso(Timestamp at, std::chrono::seconds offset) {
  const auto second = std::chrono::floor<std::chrono::seconds>(at);
  IsoWriter writer;
  writer.date_and_time(second + offset);
  writer.microseconds(static_cast<std::uint32_t>((at - second).count()));
  writer.offset(offset);
  return std::string{writer.text()};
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
