#include "job_names.hpp"

#include <string>

namespace sched::plan {
namespace {

void append_hex(std::string& name, std::uint64_t bits) {
  constexpr std::string_view digits = "0123456789abcdef";
  for (unsigned shift = 32; shift > 0; shift -= 4) name += digits[(bits >> (shift - 4)) & 0xFU];
}

}  // namespace

JobNames::JobNames(Jobs& jobs) : jobs_{jobs}, claimed_{jobs.size(), ByName{&jobs}, ByName{&jobs}} {}

std::size_t JobNames::claim(std::size_t position) {
  return *claimed_.insert(static_cast<std::uint32_t>(position)).first;
}

std::vector<JobNames::Clash> JobNames::claim_given() {
  std::vector<Clash> clashes;
  for (std::size_t position = 0, count = jobs_.size(); position < count; ++position) {
    if (jobs_[position].unnamed) continue;
    if (const std::size_t first = claim(position); first != position) clashes.push_back({position, first});
  }
  return clashes;
}

void JobNames::make_up(std::size_t position, std::uint64_t tokens) {
  const std::uint32_t rank = copies_[tokens]++;
  // Stored state knows a job by this name, so the recipe must never change. A name that is taken grows longer.
  std::string name = "job-";
  std::uint64_t bits = stable_hash({}, stable_hash({}, tokens) + rank);
  do {
    append_hex(name, bits);
    jobs_[position].name = name;
    bits = stable_hash({}, bits);
  } while (claim(position) != position);
}

}  // namespace sched::plan
