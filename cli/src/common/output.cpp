#include "common/output.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "sched/control/client.hpp"
#include "sched/os/descriptor.hpp"

namespace sched::cli {
namespace {

[[noreturn]] void fail_output() { throw_errno("cannot write to standard output"); }

std::string_view environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string report_as_json(const Report& report) {
  JsonLine json;
  json.text("severity", control::severity_word(report.severity)).text("file", report.file);
  const auto placed = [&report](std::size_t number) { return report.line == 0 ? "null" : std::to_string(number); };
  json.raw("line", placed(report.line)).raw("column", placed(report.column));
  json.text("message", report.message);
  return json.text_or_null("hint", report.hint.empty() ? std::nullopt : std::optional{report.hint}).line();
}

}  // namespace

Report remark(Severity severity, std::string message, std::string hint) {
  return {.severity = severity, .file = "sched", .message = std::move(message), .hint = std::move(hint)};
}

void warn(std::string message, std::string hint, bool json) {
  print_reports(Reports{remark(Severity::warning, std::move(message), std::move(hint))}, json);
}

void refuse(std::string message, std::string hint) {
  throw CommandError{{remark(Severity::error, std::move(message), std::move(hint))}};
}

bool use_colour(Destination stream) {
  return environment_value("NO_COLOR").empty() && environment_value("TERM") != "dumb" &&
         isatty(stream == Destination::out ? STDOUT_FILENO : STDERR_FILENO) == 1;
}

bool logs_to_journal() {
  // The variable alone may have been inherited by a process that writes elsewhere.
  struct stat log{};
  return fstat(STDERR_FILENO, &log) == 0 &&
         environment_value("JOURNAL_STREAM") == fmt::format("{}:{}", log.st_dev, log.st_ino);
}

std::string styled(Style style, std::string_view text) {
  static const bool colour = use_colour(Destination::out);
  return colour && !style.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : std::string{text};
}

void print(std::string_view text) {
  if (!text.empty() && std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) fail_output();
}

void print_line(std::string_view text) { print(printable(text) + '\n'); }

void flush_output() {
  if (std::fflush(stdout) != 0) fail_output();
}

void print_error(std::string_view text) {
  flush_output();
  // There is nowhere left to report a failure of standard error.
  if (!text.empty()) static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

void print_reports(std::span<const Report> reports, bool json, Destination stream) {
  if (reports.empty()) return;
  constexpr std::size_t batch_bytes = 1U << 16U;
  const auto write = stream == Destination::out ? print : print_error;
  const bool colour = use_colour(stream);
  std::string batch;
  for (const Report& report : reports) {
    batch += json ? report_as_json(report) : render(report, colour);
    if (batch.size() >= batch_bytes) write(std::exchange(batch, {}));
  }
  write(batch);
}

}  // namespace sched::cli
