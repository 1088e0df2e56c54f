#include "job_names.hpp"

#include <string>
#include <utility>

namespace sched::plan {
namespace {

void append_hex(std::string& name, std::uint64_t bits) {
  constexpr std::string_view digits = "0123456789abcdef";
  for (unsigned shift = 32; shift > 0; shift -= 4) name += digits[(bits >> (shift - 4)) & 0xFU];
}

/// Stored state knows a job by the name that this gives, so the recipe must never change.
std::uint64_t name_bits(std::uint64_t tokens, std::uint32_t rank) {
  return stable_hash({}, stable_hash({}, tokens) + rank);
}

}  // namespace

JobNames::JobNames(Jobs& jobs) : jobs_{jobs}, claimed_{jobs.size(), ByName{&jobs}, ByName{&jobs}} {}

std::size_t JobNames::claim(std::size_t position) {
  return *claimed_.insert(static_cast<std::uint32_t>(position)).first;
}

std::optional<std::uint32_t> JobNames::find(std::string_view name) const {
  const auto found = claimed_.find(name);
  return found == claimed_.end() ? std::nullopt : std::optional{*found};
}

std::vector<JobNames::Clash> JobNames::claim_given() {
  std::vector<Clash> clashes;
  for (std::size_t position = 0, count = jobs_.size(); position < count; ++position) {
    if (jobs_[position].unnamed) continue;
    if (const std::size_t first = claim(position); first != position) clashes.push_back({position, first});
  }
  return clashes;
}

std::optional<std::string> JobNames::make_up(std::size_t position, std::uint64_t tokens, std::uint32_t text) {
  Copies& copies = copies_[tokens];
  if (std::exchange(copies.text, text) != text) copies.in_text = 0;
  const std::uint32_t rank = copies.all++;
  const std::uint32_t rank_alone = copies.in_text++;

  std::string& name = jobs_[position].name = "job-";
  std::uint64_t bits = name_bits(tokens, rank);
  do {  // A name that is taken grows longer.
    append_hex(name, bits);
    bits = stable_hash({}, bits);
  } while (claim(position) != position);

  if (rank == rank_alone) return std::nullopt;
  std::string alone = "job-";
  append_hex(alone, name_bits(tokens, rank_alone));
  return alone;
}

}  // namespace sched::plan
