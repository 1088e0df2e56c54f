#include "sched/prelude/prelude.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "embedded/prelude_sets.hpp"

namespace sched::prelude {
namespace {

using Takes = Signature::Takes;
constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

constexpr auto signatures = std::to_array<Signature>({
    {"print", Takes::anything, 0, unlimited, R"(print "text")"},
    {"prin", Takes::anything, 0, unlimited, R"(prin "text")"},
    {"wait", Takes::duration, 1, 1, "wait 5 s"},
    {"fail", Takes::text, 0, 1, R"(fail "message")"},
    {"plan", Takes::job, 1, 1, R"(plan "in 10 mn do %job.sh")"},
    {"cancel", Takes::text, 1, 1, R"(cancel "name")"},
    {"trigger", Takes::text, 1, 1, R"(trigger "name")"},
    {"notify", Takes::url, 1, 1, "notify env SLACK_URL"},
    {"mail", Takes::addresses, 1, 1, R"(mail "ops@example.org")"},
});

}  // namespace

/// Each file is named after its set, so that a plan parses only the sets that it uses.
const NameMap<std::string_view>& sets() {
  static const auto texts = [] {
    NameMap<std::string_view> all;
    for (const auto& [file, content] : embedded::prelude_sets) all.emplace(file.substr(0, file.rfind('.')), content);
    return all;
  }();
  return texts;
}

std::span<const Signature> functions() { return signatures; }

const Signature* find_function(std::string_view name) {
  const auto* found =
      std::ranges::find_if(signatures, [name](const Signature& signature) { return same_name(signature.name, name); });
  return found == signatures.end() ? nullptr : found;
}

}  // namespace sched::prelude
