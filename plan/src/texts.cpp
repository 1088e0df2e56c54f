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

/// The spans are places.
void locate_in(const Text& text, Diagnostics diagnostics, Reports& reports) {
  for (Diagnostic& diagnostic : diagnostics) {
    diagnostic.span = {diagnostic.span.begin - text.base, diagnostic.span.end - text.base};
  }
  // Many jobs can meet the same fault in one function or one SHELL line.
  const auto identity = [](const Diagnostic& one) { return std::tie(one.span.begin, one.message); };
  std::ranges::sort(diagnostics, {}, identity);
  const auto repeats = std::ranges::unique(diagnostics, {}, identity);
  diagnostics.erase(repeats.begin(), repeats.end());
  locate(text.source, std::move(diagnostics), reports);
}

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

void Texts::report(Diagnostic diagnostic) { diagnostics_.push_back(std::move(diagnostic)); }

void Texts::report(Diagnostics diagnostics, std::uint32_t base) {
  for (Diagnostic& diagnostic : diagnostics) {
    diagnostic.span = place(diagnostic.span, base);
    report(std::move(diagnostic));
  }
}

void Texts::report_duplicate(std::string_view what, std::string_view name, Span again, Span first) {
  duplicates_.push_back({diagnostics_.size(), first});
  report({again, fmt::format("there is already a {} named '{}'", what, name)});
}

void Texts::point_duplicates_at_firsts() {
  std::ranges::sort(duplicates_, {}, [](const Duplicate& duplicate) { return duplicate.first.begin; });
  auto next = duplicates_.begin();
  for (const Text& text : texts_) {
    const auto begin = next;
    Diagnostics firsts;
    for (; next != duplicates_.end() && next->first.begin <= text.base + text.source.text.size(); ++next) {
      firsts.push_back({{next->first.begin - text.base, next->first.begin - text.base}});
    }
    Reports places;
    locate(text.source, std::move(firsts), places);
    for (auto duplicate = begin; const Report& first : places) {
      diagnostics_[duplicate++->diagnostic].hint = fmt::format("the first is at {}:{}", first.file, first.line);
    }
  }
}

Reports Texts::finish() {
  point_duplicates_at_firsts();
  std::ranges::sort(diagnostics_, {}, [](const Diagnostic& diagnostic) { return diagnostic.span.begin; });

  auto next = diagnostics_.begin();
  for (const Text& text : texts_) {
    Diagnostics own;
    const bool last = &text == &texts_.back();
    for (; next != diagnostics_.end() && (last || next->span.begin <= text.base + text.source.text.size()); ++next) {
      own.push_back(std::move(*next));
    }
    locate_in(text, std::move(own), reports_);
  }
  texts_.clear();
  return std::move(reports_);
}

}  // namespace sched::plan
