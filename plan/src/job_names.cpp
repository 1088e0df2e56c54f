#include "job_names.hpp"

#include <string>

namespace sched::plan {
namespace {

void append_hex(std::string& name, std::uint64_t bits) {
  constexpr std::string_view digits = "0123456789abcdef";
  for (unsigned shift = 32; shift > 0; shift -= 4) name += digits[(bits >> (shift - 4)) & 0xFU];
}

}  // namespace

JobNames::JobNames(Jobs& jobs) : jobs_{jobs} { by_name_.reserve(jobs.size()); }

std::size_t JobNames::claim(std::size_t position) {
  const std::string_view name = jobs_[position].name;
  return by_name_.find_or_add(hash_name(name), position,
                              [&](std::uint32_t other) { return same_name(jobs_[other].name, name); });
}

std::vector<JobNames::Clash> JobNames::claim_given() {
  std::vector<Clash> clashes;
  for (std::size_t position = 0, count = jobs_.size(); position < count; ++position) {
    if (const std::size_t soon = position + FlatIndex::lookahead; soon < count) {
      by_name_.expect(hash_name(jobs_[soon].name));
    }
    if (jobs_[position].unnamed) continue;
    if (const std::size_t first = claim(position); first != position) clashes.push_back({position, first});
  }
  return clashes;
}

void JobNames::make_up(std::size_t position, std::uint64_t tokens) {
  const std::uint32_t known = by_tokens_.find_or_add(
      tokens, statements_.size(), [&](std::uint32_t other) { return statements_[other].tokens == tokens; });
  if (known == statements_.size()) statements_.push_back({tokens});
  const std::uint32_t rank = statements_[known].copies++;
  // Stored state knows a job by this name, so the recipe must never change. A name that is taken grows longer.
  std::string name = "job-";
  std::uint64_t bits = stable_hash({}, stable_hash({}, tokens) + rank);
  do {
    append_hex(name, bits);
    jobs_[position].name = SmallText{name};
    bits = stable_hash({}, bits);
  } while (claim(position) != position);
}

}  // namespace sched::plan
