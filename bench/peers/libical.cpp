// usage: libical ZONE DTSTART RRULE
// Prints the nanoseconds that libical takes for each successive occurrence as an instant, and the sum of those.
#include <fmt/format.h>
#include <libical/ical.h>

#include <chrono>
#include <cstdint>

int main(int argc, char** argv) {
  using namespace std::chrono_literals;
  if (argc != 4) return 2;
  icaltimezone* zone = icaltimezone_get_builtin_timezone(argv[1]);
  const icaltimetype first = icaltime_from_string(argv[2]);
  const icalrecurrencetype rule = icalrecurrencetype_from_string(argv[3]);

  const auto began = std::chrono::steady_clock::now();
  double total = 0;
  std::uint32_t sum = 0;
  while (std::chrono::steady_clock::now() - began < 300ms) {
    icalrecur_iterator* iterator = icalrecur_iterator_new(rule, first);
    sum = 0;
    for (int count = 0, year = 0; count < 1000 && year < 2096; ++count, ++total) {
      const icaltimetype at = icalrecur_iterator_next(iterator);
      sum += static_cast<std::uint32_t>(icaltime_as_timet_with_zone(at, zone));
      year = at.year;
    }
    icalrecur_iterator_free(iterator);
  }
  fmt::print("{} {}\n", (std::chrono::steady_clock::now() - began) / 1.0ns / total, sum);
}
