#include "field_values.hpp"

#include <algorithm>

#include "bits.hpp"

namespace sched::explaining {

std::vector<int> values_of(std::uint64_t bits) {
  std::vector<int> values;
  evaluation::each_bit(bits, [&values](int value) { values.push_back(value); });
  return values;
}

std::vector<Stretch> stretches_of(std::uint64_t bits) {
  std::vector<Stretch> stretches;
  for (const int value : values_of(bits)) {
    if (stretches.empty() || stretches.back().last + 1 != value) stretches.push_back({value, value});
    stretches.back().last = value;
  }
  return stretches;
}

int stride_of(std::uint64_t bits) {
  const std::vector<int> values = values_of(bits);
  if (values.size() < 2) return 0;
  const int stride = values[1] - values[0];
  return std::ranges::adjacent_find(values, [&](int a, int b) { return b - a != stride; }) == values.end() ? stride : 0;
}

ast::CronField star(int first, int last, int step) {
  ast::CronField field{.step = static_cast<std::uint16_t>(step == 1 ? 0 : step), .starred = true};
  for (int value = first; value <= last; value += step) field.values |= std::uint64_t{1} << value;
  return field;
}

}  // namespace sched::explaining
