// usage: libical ZONE DTSTART RRULE [SECOND]
// As rrule_bench.
#include <libical/ical.h>

#include <memory>
#include <string>

#include "../rrule_timing.hpp"

int main(int argc, char** argv) {
  if (argc != 4 && argc != 5) return 2;
  icaltimezone* zone = icaltimezone_get_builtin_timezone(argv[1]);
  const icaltimetype first = icaltime_from_string(argv[2]);
  const icalrecurrencetype rule = icalrecurrencetype_from_string(argv[3]);
  using Iterator = std::unique_ptr<icalrecur_iterator, void (*)(icalrecur_iterator*)>;
  const auto begin = [&] { return Iterator{icalrecur_iterator_new(rule, first), icalrecur_iterator_free}; };
  const auto next = [&](const Iterator& times) {
    return icaltime_as_timet_with_zone(icalrecur_iterator_next(times.get()), zone);
  };

  if (argc == 5) {
    time_searches(std::stoll(argv[4]), [&](std::int64_t second) {
      const Iterator times = begin();
      icaltimetype from = icaltime_from_timet_with_zone(second, 0, zone);
      from.zone = nullptr;
      icalrecur_iterator_set_start(times.get(), from);
      std::int64_t found = next(times);
      while (found != 0 && found <= second) found = next(times);
      return found;
    });
    return 0;
  }
  time_answers([&](const auto& add) {
    const Iterator times = begin();
    for (std::int64_t count = 0, second = 0; count < listing_size && second < listing_end; ++count)
      add(second = next(times));
  });
}
