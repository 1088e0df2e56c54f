#include "job_names.hpp"

#include <fmt/compile.h>

#include <utility>

namespace sched::plan {
namespace {

std::string hex(std::uint64_t bits) { return fmt::format(FMT_COMPILE("{:08x}"), static_cast<std::uint32_t>(bits)); }

/// Stored state knows a job by the name that this gives, so the recipe must never change.
std::uint64_t name_bits(std::uint64_t tokens, std::uint32_t rank) {
  return stable_hash({}, stable_hash({}, tokens) + rank);
}

}  // namespace

std::optional<std::uint32_t> JobNames::find(std::string_view name) const {
  const auto found = claimed_.find(name);
  return found == claimed_.end() ? std::nullopt : std::optional{*found};
}

std::optional<std::string> JobNames::make_up(std::uint32_t position, std::uint64_t tokens, std::uint32_t text) {
  Copies& copies = copies_[tokens];
  if (std::exchange(copies.text, text) != text) copies.in_text = 0;
  const std::uint32_t rank = copies.all++;
  const std::uint32_t rank_alone = copies.in_text++;

  std::string& name = jobs_[position].name = "job-";
  std::uint64_t bits = name_bits(tokens, rank);
  do {  // A name that is taken grows longer.
    name += hex(bits);
    bits = stable_hash({}, bits);
  } while (claim(position) != position);

  if (rank == rank_alone) return std::nullopt;
  return "job-" + hex(name_bits(tokens, rank_alone));
}

}  // namespace sched::plan
