// Reports as a log may show them.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "sched/ast/print.hpp"
#include "sched/ast/source.hpp"
#include "sched/text/names.hpp"

namespace sched {
namespace {

/// What was expected is the grammar's own words. Any other quotation may be the user's.
std::string without_quotations(std::string message) {
  message.resize(std::min(message.find(", found "), message.size()));
  const std::size_t open = (' ' + message).find(" '");
  if (open == std::string::npos || message.starts_with("expected ")) return message;
  return message.replace(open, message.rfind('\'') + 1 - open, "'…'");
}

/// Whether `hint` has a word of `line`. The shortest words are in every hint.
bool repeats_word(std::string_view hint, std::string_view line) {
  constexpr std::ptrdiff_t shortest = 4;
  const auto in_word = [](unsigned char c) { return c > '~' || std::isalnum(c) != 0; };
  for (auto begin = line.begin(); (begin = std::find_if(begin, line.end(), in_word)) != line.end();) {
    const std::string_view word{begin, std::find_if_not(begin, line.end(), in_word)};
    if (std::ssize(word) >= shortest && hint.find(word) != std::string_view::npos) return true;
    begin += std::ssize(word);
  }
  return false;
}

/// Whether the fault lies in a job's schedule, and that holds no string, param or URL.
bool is_in_plain_schedule(const Report& report) {
  const std::size_t end = report.source_line.find(" do ");
  if (end == std::string::npos || report.indent + report.width > end || report.indent + 1 != report.column)
    return false;
  const std::string schedule = lower_case(report.source_line.substr(0, end));
  const auto is_plain = [](unsigned char c) { return c <= '~' && c != '"' && c != '{'; };
  return !schedule.starts_with(' ') && std::ranges::all_of(schedule, is_plain) &&
         std::ranges::none_of(std::array{"with", "://", "env ", "func", "does"},
                              [&](const char* word) { return schedule.find(word) != std::string::npos; });
}

}  // namespace

Report redacted(Report report) {
  if (report.quotes_text && !is_in_plain_schedule(report)) {
    report.message = without_quotations(std::move(report.message));
    if (report.hint.empty() || repeats_word(report.hint, report.source_line))
      report.hint = "'sched check' shows the line";
  }
  report.message = ast::cut_urls(report.message);
  report.hint = ast::cut_urls(report.hint);
  report.source_line.clear();
  report.quotes_text = false;
  return report;
}

std::string log_line(const Report& report) {
  const Report shown = redacted(report);
  const std::string place = shown.line > 0 ? fmt::format(":{}:{}", shown.line, shown.column) : "";
  return fmt::format("{}{}: {}{}", shown.file, place, shown.message, shown.hint.empty() ? "" : " (" + shown.hint + ")");
}

}  // namespace sched
