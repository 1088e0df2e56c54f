// Text as the user gave it, places in it, and what is wrong at those places.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sched/text/printable.hpp"
#include "sched/text/suggestion.hpp"

namespace sched {

/// Byte offsets into a Source. A node's `==` leaves its span out, so trees compare by what they say.
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

struct Source {
  std::string name;  ///< A path, or `<phrase>`, `<stdin>`, `<-e>`.
  std::string text;
};

enum class Severity : std::uint8_t { error, warning };

struct Diagnostic {
  Span span;
  std::string message;
  std::string hint;  ///< The fix, if one is known.
  Severity severity = Severity::error;
  bool quotes_text = false;  ///< The message or the hint may quote text that did not parse, and so any secret.
};
using Diagnostics = std::vector<Diagnostic>;

/// A diagnostic that no longer needs its source. Lines and columns count from 1, columns in characters;
/// line 0 means the file as a whole.
struct Report {
  Severity severity = Severity::error;
  std::string file;
  std::size_t line = 0;
  std::size_t column = 0;
  std::size_t width = 0;    ///< Of the fault, in characters of `source_line`.
  std::string source_line;  ///< Printable, and clipped around the fault if it is long.
  std::string message;
  std::string hint;
  std::size_t indent = 0;  ///< The characters of `source_line` before the fault.
  bool quotes_text = false;
};
using Reports = std::vector<Report>;

/// Appends the diagnostics to `reports` in source order, in one pass over the text.
void locate(const Source& source, Diagnostics diagnostics, Reports& reports);
[[nodiscard]] bool has_errors(std::span<const Report> reports);
/// For a log, which may show no secret: the place and the cause, without the line or any text that did not parse.
[[nodiscard]] Report redacted(Report report);
/// `file:4:7: cause (hint)`, redacted.
[[nodiscard]] std::string log_line(const Report& report);
/// `file:4:7: error: …`, the line, a caret and the hint; ends with a line break.
[[nodiscard]] std::string render(const Report& report, bool colour = false);

}  // namespace sched
