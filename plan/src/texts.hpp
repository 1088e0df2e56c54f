// The texts of one plan, laid end to end so that one number names a place in any of them, and what is wrong there.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "sched/ast/source.hpp"

namespace sched::plan {

/// For hints. Many unknown names among many known ones would take quadratic time.
inline constexpr std::size_t most_names_compared = 2'000'000;

struct Text {
  Source source;
  std::filesystem::path folder;
  bool fills_file = false;                                                     ///< It is that of a file, and not blank.
  enum class Kind : std::uint8_t { plan, script, crontab } kind = Kind::plan;  ///< Of a script, it is only the top.
  std::uint32_t base = 0;                                                      ///< The place of its first byte.
  std::filesystem::path file;                                                  ///< As in Scope.
};

/// A tree's spans are offsets into the text that it was parsed from; adding that text's base makes them places.
/// A span that was made `portable` is a place already, and stays as it is.
[[nodiscard]] Span place(Span span, std::uint32_t base);
[[nodiscard]] Span portable(Span place);

class Texts {
 public:
  /// `reports` are about files as a whole.
  Texts(std::vector<Text> texts, Reports reports);

  [[nodiscard]] const std::vector<Text>& all() const { return texts_; }
  /// The text that holds a place, and the words there.
  [[nodiscard]] const Text& at(Span place) const;
  [[nodiscard]] std::string_view words(Span place) const;

  /// The span is a place.
  void report(Diagnostic diagnostic);
  void report(Diagnostics diagnostics, std::uint32_t base);
  /// Reports that `name` was defined before, at `first`.
  void report_duplicate(std::string_view what, std::string_view name, Span again, Span first);

  /// Those so far. Their spans are places.
  [[nodiscard]] std::span<Diagnostic> diagnostics() { return diagnostics_; }
  /// Every report once, in the order of the texts. Takes the texts apart.
  [[nodiscard]] Reports finish();

 private:
  struct Duplicate {
    std::size_t diagnostic;
    Span first;
  };

  void point_duplicates_at_firsts();

  std::vector<Text> texts_;
  Reports reports_;
  Diagnostics diagnostics_;
  std::vector<Duplicate> duplicates_;
};

}  // namespace sched::plan
