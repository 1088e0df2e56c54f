#include "field_values.hpp"

#include <algorithm>

namespace sched::explaining {

std::vector<int> values_of(std::uint64_t bits) {
  std::vector<int> values;
  for (; bits != 0; bits &= bits - 1) values.push_back(lowest(bits));
  return values;
}

std::vector<ValueRange> ranges_of(std::uint64_t bits) {
  std::vector<ValueRange> ranges;
  for (const int value : values_of(bits)) {
    if (ranges.empty() || ranges.back().last + 1 != value) ranges.push_back({value, value});
    ranges.back().last = value;
  }
  return ranges;
}

int stride_of(std::uint64_t bits) {
  const std::vector<int> values = values_of(bits);
  if (values.size() < 2) return 0;
  const int stride = values[1] - values[0];
  return std::ranges::adjacent_find(values, [&](int a, int b) { return b - a != stride; }) == values.end() ? stride : 0;
}

ast::CronField star(int first, int last, int step) {
  ast::CronField field{.step = static_cast<std::uint16_t>(step == 1 ? 0 : step), .starred = true};
  for (int value = first; value <= last; value += step) field.values |= bit(value);
  return field;
}

}  // namespace sched::explaining
