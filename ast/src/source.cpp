#include "sched/ast/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "sched/text/clip.hpp"
#include "sched/text/utf8.hpp"

namespace sched {
namespace {

bool ends_line(char c) { return c == '\n' || c == '\r'; }

/// Walks forward through a text, so that any number of places costs one pass.
class LineCursor {
 public:
  explicit LineCursor(std::string_view text)
      : text_{text}, at_{text.starts_with("\xEF\xBB\xBF") ? 3U : 0U}, line_start_{at_} {}

  void advance_to(std::size_t offset) {
    offset = std::min(offset, text_.size());
    while (at_ < offset) {
      if (!ends_line(text_[at_])) {
        at_ += utf8::first(text_.substr(at_)).size;
        ++column_;
        continue;
      }
      // What is missing at the end of the text is missing from its last line.
      const std::size_t next = at_ + (text_.substr(at_, 2) == "\r\n" ? 2 : 1);
      if (next > offset || next == text_.size()) return;
      at_ = line_start_ = next;
      ++line_;
      column_ = 1;
    }
  }

  /// Fills in the place and the line, for a fault from here to `fault_end`.
  void describe(std::size_t fault_end, Report& report) const {
    constexpr std::size_t most_shown = 160;
    constexpr std::size_t most_before = 120;
    constexpr std::size_t kept_before = 60;
    report.line = line_;
    report.column = column_;
    std::size_t begin = line_start_;
    if (column_ > most_before) {
      begin = character_start(text_, at_ - kept_before);
      report.source_line = "...";
      report.indent = report.source_line.size();
    }
    std::size_t end = begin;
    for (std::size_t shown = 0; shown < most_shown && !at_line_end(end); ++shown) {
      if (end < at_) {
        ++report.indent;
      } else if (end < fault_end) {
        ++report.width;
      }
      end += utf8::first(text_.substr(end)).size;
    }
    report.width = std::max<std::size_t>(report.width, 1);
    report.source_line += printable(text_.substr(begin, end - begin));
    if (!at_line_end(end)) report.source_line += "...";
  }

 private:
  [[nodiscard]] bool at_line_end(std::size_t offset) const {
    return offset >= text_.size() || ends_line(text_[offset]);
  }

  std::string_view text_;
  std::size_t at_;
  std::size_t line_start_;
  std::size_t line_ = 1;
  std::size_t column_ = 1;
};

/// Takes up to `count` characters off `text`, and returns their cells.
std::size_t take_cells(std::string_view& text, std::size_t count) {
  std::size_t cells = 0;
  for (; count > 0 && !text.empty(); --count) {
    const utf8::Character next = utf8::first(text);
    cells += utf8::cells(next.code);
    text.remove_prefix(next.size);
  }
  return cells;
}

}  // namespace

void locate(const Source& source, Diagnostics diagnostics, Reports& reports) {
  std::ranges::sort(diagnostics, {}, [](const Diagnostic& one) { return std::tie(one.span.begin, one.message); });
  LineCursor cursor{source.text};
  for (Diagnostic& diagnostic : diagnostics) {
    Report report{.severity = diagnostic.severity,
                  .file = source.name,
                  .message = std::move(diagnostic.message),
                  .hint = std::move(diagnostic.hint),
                  .quotes_text = diagnostic.quotes_text};
    cursor.advance_to(diagnostic.span.begin);
    cursor.describe(diagnostic.span.end, report);
    reports.push_back(std::move(report));
  }
}

bool has_errors(std::span<const Report> reports) {
  return std::ranges::any_of(reports, [](const Report& report) { return report.severity == Severity::error; });
}

std::string render(const Report& report, bool colour) {
  const auto paint = [colour](std::string_view style, std::string_view text) {
    return colour ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : std::string{text};
  };
  const bool error = report.severity == Severity::error;
  const std::string_view style = error ? "1;31" : "1;33";

  std::string place = printable(report.file);
  if (report.line != 0) place += fmt::format(":{}:{}", report.line, report.column);
  std::string out = place.empty() ? "" : paint("1", place + ':') + ' ';
  out += fmt::format("{} {}\n", paint(style, error ? "error:" : "warning:"), printable(report.message));
  if (report.line != 0 && !report.source_line.empty()) {
    const std::string number = std::to_string(report.line);
    std::string_view rest = report.source_line;
    const std::size_t before = take_cells(rest, report.indent);
    const std::size_t under = std::max<std::size_t>(take_cells(rest, report.width), 1);
    out += fmt::format("  {} | {}\n  {} | {}{}\n", number, report.source_line, std::string(number.size(), ' '),
                       std::string(before, ' '), paint(style, '^' + std::string(under - 1, '~')));
  }
  std::string label = paint("1;36", "hint:");
  for (std::string_view hint = report.hint; !hint.empty(); label = "     ") {
    const std::string_view line = hint.substr(0, hint.find('\n'));
    out += fmt::format("  {} {}\n", label, printable(line));
    hint.remove_prefix(std::min(line.size() + 1, hint.size()));
  }
  return out;
}

}  // namespace sched
