#include "civil.hpp"

namespace sched::evaluation {

constexpr std::array<std::uint32_t, cycle_months + 1> month_starts = [] {
  std::array<std::uint32_t, cycle_months + 1> starts{};
  for (int month = 0; std::uint32_t& start : starts) {
    start = static_cast<std::uint32_t>(first_day_of(month / 12, month % 12 + 1) - first_day_of(0));
    ++month;
  }
  return starts;
}();

}  // namespace sched::evaluation
