#include "job_names.hpp"

#include <string>

#include "sched/grammar/parse.hpp"

namespace sched::plan {
namespace {

void append_hex(std::string& name, std::uint64_t bits) {
  constexpr std::string_view digits = "0123456789abcdef";
  for (unsigned shift = 32; shift > 0; shift -= 4) name += digits[(bits >> (shift - 4)) & 0xFU];
}

}  // namespace

std::optional<std::uint32_t> JobNames::claim(std::size_t position) {
  const std::string& name = jobs_[position].name;
  const std::uint32_t holder = by_name_.find_or_add(
      hash_name(name), position, [&](std::uint32_t other) { return same_name(jobs_[other].name, name); });
  return holder == position ? std::nullopt : std::optional{holder};
}

void JobNames::leave_unnamed(std::size_t position, std::string_view statement) {
  unnamed_.push_back({grammar::hash_tokens(statement), static_cast<std::uint32_t>(position)});
}

void JobNames::make_up_names() {
  FlatIndex by_tokens;
  for (std::size_t i = 0; i < unnamed_.size(); ++i) {
    const std::uint64_t tokens = unnamed_[i].tokens;
    const std::uint32_t first =
        by_tokens.find_or_add(tokens, i, [&](std::uint32_t other) { return unnamed_[other].tokens == tokens; });
    const std::uint32_t rank = unnamed_[first].copies++;
    jobs_[unnamed_[i].position].unnamed = true;
    std::string& name = jobs_[unnamed_[i].position].name;
    name = "job-";
    // Stored state knows a job by this name, so the recipe must never change. A name that is taken grows longer.
    std::uint64_t bits = stable_hash({}, stable_hash({}, tokens) + rank);
    do {
      append_hex(name, bits);
      bits = stable_hash({}, bits);
    } while (claim(unnamed_[i].position));
  }
}

}  // namespace sched::plan
