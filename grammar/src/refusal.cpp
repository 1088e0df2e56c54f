#include "refusal.hpp"

#include <string>
#include <utility>

namespace sched::grammar {

void refuse(Span span, std::string_view message, std::string_view hint) {
  throw Refusal{{span, std::string{message}, std::string{hint}}};
}

void note_error(Diagnostic error, Diagnostics& diagnostics) {
  constexpr std::size_t most = 10'000;
  const std::uint32_t end = error.span.end;
  diagnostics.push_back(std::move(error));
  if (diagnostics.size() < most) return;
  refuse({end, end}, "that is the limit of " + std::to_string(most) + " errors, and the rest is not read");
}

}  // namespace sched::grammar
