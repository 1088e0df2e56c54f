// usage: quantlib FIRST_DAY STEPS
// Times Calendar::advance by that many business days of the TARGET calendar, from each of many days.
#include <ql/time/calendars/target.hpp>
#include <string>

#include "../business_timing.hpp"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const QuantLib::TARGET calendar;
  const auto epoch = QuantLib::Date{1, QuantLib::January, 1970}.serialNumber();
  const int steps = std::stoi(argv[2]);
  time_days(std::stoll(argv[1]), [&](std::int64_t day) {
    return calendar.advance(QuantLib::Date{epoch + day}, steps, QuantLib::Days).serialNumber() - epoch;
  });
}
