// The texts of one plan, laid end to end so that one number names a place in any of them, and what is wrong there.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "sched/ast/source.hpp"
#include "sched/text/names.hpp"

namespace sched::plan {

struct Text {
  Source source;
  std::filesystem::path folder;
  bool fills_file = false;                                                     ///< It is that of a file, and not blank.
  enum class Kind : std::uint8_t { plan, script, crontab } kind = Kind::plan;  ///< Of a script, it is only the top.
  std::uint32_t base = 0;                                                      ///< The place of its first byte.
  std::filesystem::path file;  ///< Absolute. Empty unless it is on disk.
};

/// A tree's spans are offsets into the text that it was parsed from; adding that text's base makes them places.
/// A span that was made `portable` is a place already, and stays as it is.
[[nodiscard]] Span place(Span span, std::uint32_t base);
[[nodiscard]] Span portable(Span place);

/// Turns a tree's spans to places. A tree of an earlier text has none here, so one place stands for all of it.
struct Site {
  std::uint32_t base = 0;
  std::optional<Span> stand_in;
  [[nodiscard]] Span operator()(Span span) const { return stand_in ? *stand_in : place(span, base); }
};

class Texts {
 public:
  /// `reports` are about files as a whole.
  explicit Texts(std::vector<Text> texts, Reports reports = {});
  /// One text, which is no crontab.
  Texts(Source source, const std::filesystem::path& folder) { texts_.push_back({std::move(source), folder}); }

  [[nodiscard]] const std::vector<Text>& all() const { return texts_; }
  /// The text that holds a place, and the words there.
  [[nodiscard]] const Text& at(Span place) const;
  [[nodiscard]] std::string_view words(Span place) const;

  /// The span is a place.
  void report(Diagnostic diagnostic) { diagnostics_.push_back(std::move(diagnostic)); }
  void report(Diagnostics diagnostics, std::uint32_t base);
  void warn(Span place, std::string message, std::string hint = {});
  /// Reports that `name` was defined before, at `first`.
  void report_duplicate(std::string_view what, std::string_view name, Span again, Span first);
  /// Notes the place of a definition among those of its kind. False, with a report, if the name is there already.
  bool define(NameMap<Span>& places, std::string_view what, const std::string& name, Span place);
  /// As did_you_mean, until so many names have been compared that the time would be quadratic.
  [[nodiscard]] std::string suggest(std::string_view name, const auto& known) {
    constexpr std::size_t most_compared = 2'000'000;
    names_compared_ += std::size(known);
    if (names_compared_ > most_compared) return {};
    return did_you_mean(name, std::vector<std::string_view>(known.begin(), known.end()));
  }

  /// Those so far. Their spans are places.
  [[nodiscard]] std::span<Diagnostic> diagnostics() { return diagnostics_; }
  /// Every report once, in the order of the texts. Takes the texts apart.
  [[nodiscard]] Reports finish();

 private:
  /// The spans are places, in order.
  void locate_all(Diagnostics diagnostics, Reports& reports) const;

  std::vector<Text> texts_;
  Reports reports_;
  Diagnostics diagnostics_;
  std::multimap<std::uint32_t, std::size_t> duplicates_;  ///< Positions in those, by where the first definition is.
  std::size_t names_compared_ = 0;
};

}  // namespace sched::plan
