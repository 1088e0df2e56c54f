#include "sched/text/suggestion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

#include "sched/text/names.hpp"

namespace sched {
namespace {

constexpr std::size_t longest_suggestion = 64;

/// Insertions, deletions, changes and swaps of neighbours that turn `a` to `b`; more than `most` is not exact.
std::size_t edit_distance(std::string_view a, std::string_view b, std::size_t most) {
  std::array<std::array<std::uint8_t, longest_suggestion + 1>, 3> rows{};
  std::iota(rows[0].begin(), rows[0].end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    auto& row = rows[i % 3];
    const auto& above = rows[(i + 2) % 3];
    const auto& two_above = rows[(i + 1) % 3];
    std::uint8_t least = row[0] = static_cast<std::uint8_t>(i);
    for (std::size_t j = 1; j <= b.size(); ++j) {
      int cost = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + static_cast<int>(a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) cost = std::min(cost, two_above[j - 2] + 1);
      row[j] = static_cast<std::uint8_t>(cost);
      least = std::min(least, row[j]);
    }
    if (least > most) return least;
  }
  return rows[a.size() % 3][b.size()];
}

}  // namespace

std::string did_you_mean(std::string_view word, std::span<const std::string_view> candidates) {
  if (word.size() < 2 || word.size() > longest_suggestion) return {};
  const std::string typed = lower_case(word);
  std::size_t best_distance = std::clamp<std::size_t>(typed.size() / 3, 1, 3) + 1;
  std::string_view best;
  for (const std::string_view candidate : candidates) {
    const std::string known = lower_case(candidate);
    const auto [shorter, longer] = std::minmax({typed.size(), known.size()});
    if (longer > longest_suggestion || longer - shorter >= best_distance) continue;
    const std::size_t distance = edit_distance(typed, known, best_distance);
    if (distance < best_distance) {
      best_distance = distance;
      best = candidate;
    }
  }
  return best.empty() ? std::string{} : fmt::format("did you mean '{}'?", best);
}

}  // namespace sched
