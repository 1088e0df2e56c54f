#include "texts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

namespace sched::plan {
namespace {

/// No plan is long enough to need this bit.
constexpr std::uint32_t portable_bit = 1U << 31U;

}  // namespace

Span place(Span span, std::uint32_t base) {
  if ((span.begin & portable_bit) != 0) return {span.begin & ~portable_bit, span.end & ~portable_bit};
  return {span.begin + base, (span.end & ~portable_bit) + base};
}

Span portable(Span place) { return {place.begin | portable_bit, place.end | portable_bit}; }

Texts::Texts(std::vector<Text> texts, Reports reports) : texts_{std::move(texts)}, reports_{std::move(reports)} {
  std::uint32_t base = 0;
  for (Text& text : texts_) {
    text.base = base;
    base += static_cast<std::uint32_t>(text.source.text.size()) + 1;
  }
}

const Text& Texts::at(Span place) const {
  return *std::prev(std::ranges::upper_bound(texts_, place.begin, {}, &Text::base));
}

std::string_view Texts::words(Span place) const {
  const Text& text = at(place);
  return std::string_view{text.source.text}.substr(place.begin - text.base, place.end - place.begin);
}

void Texts::report(Diagnostics diagnostics, std::uint32_t base) {
  for (Diagnostic& diagnostic : diagnostics) {
    diagnostic.span = place(diagnostic.span, base);
    report(std::move(diagnostic));
  }
}

void Texts::warn(Span place, std::string message, std::string hint) {
  report({place, std::move(message), std::move(hint), Severity::warning});
}

void Texts::report_duplicate(std::string_view what, std::string_view name, Span again, Span first) {
  duplicates_.emplace(first.begin, diagnostics_.size());
  report({again, fmt::format("there is already a {} named '{}'", what, name)});
}

bool Texts::define(NameMap<Span>& places, std::string_view what, const std::string& name, Span place) {
  const auto [first, fresh] = places.try_emplace(name, place);
  if (!fresh) report_duplicate(what, name, place, first->second);
  return fresh;
}

void Texts::locate_all(Diagnostics diagnostics, Reports& reports) const {
  for (auto next = diagnostics.begin(); next != diagnostics.end();) {
    const Text& text = at(next->span);
    Diagnostics own;
    for (; next != diagnostics.end() && &at(next->span) == &text; ++next) {
      next->span = {next->span.begin - text.base, next->span.end - text.base};
      own.push_back(std::move(*next));
    }
    locate(text.source, std::move(own), reports);
  }
}

Reports Texts::finish() {
  Diagnostics firsts;
  for (const auto& [begin, diagnostic] : duplicates_) firsts.push_back({{begin, begin}});
  Reports places;
  locate_all(std::move(firsts), places);
  for (auto duplicate = duplicates_.begin(); const Report& first : places)
    diagnostics_[duplicate++->second].hint = fmt::format("the first is at {}:{}", first.file, first.line);

  // Many jobs can meet the same fault in one function or one SHELL line.
  const auto identity = [](const Diagnostic& one) { return std::tie(one.span.begin, one.message); };
  std::ranges::sort(diagnostics_, {}, identity);
  diagnostics_.erase(std::ranges::unique(diagnostics_, {}, identity).begin(), diagnostics_.end());
  locate_all(std::move(diagnostics_), reports_);
  texts_.clear();
  return std::move(reports_);
}

}  // namespace sched::plan
