// Standard output, standard error, and how a command gives up.
#pragma once

#include <cstdint>
#include <exception>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "sched/ast/source.hpp"
#include "sched/json/json.hpp"

namespace sched::cli {

/// Bad input or usage. The reports are printed, and the program exits with Exit::bad_input.
struct CommandError : std::exception {
  explicit CommandError(Reports causes) : reports{std::move(causes)} {}
  [[nodiscard]] const char* what() const noexcept override { return "bad input"; }
  Reports reports;
};

/// A report that has no place in a file: `sched: error: …`.
[[nodiscard]] Report remark(Severity severity, std::string message, std::string hint = {});
void warn(std::string message, std::string hint, bool json);
[[noreturn]] void refuse(std::string message, std::string hint = {});

enum class Destination : std::uint8_t { out, err };

/// On a terminal, unless `NO_COLOR` is set or `TERM` is `dumb`.
[[nodiscard]] bool use_colour(Destination stream);
/// Whether standard error is systemd's journal.
[[nodiscard]] bool logs_to_journal();

/// A terminal's code for a look; empty for none.
using Style = std::string_view;
namespace style {
inline constexpr Style bold = "1";
inline constexpr Style faint = "2";
inline constexpr Style red = "31";
inline constexpr Style green = "32";
inline constexpr Style yellow = "33";
inline constexpr Style cyan = "36";
inline constexpr Style bold_cyan = "1;36";
}  // namespace style

/// For standard output: as it is, unless that takes colour.
[[nodiscard]] std::string styled(Style style, std::string_view text);

/// To standard output, buffered. Throws std::system_error if it cannot be written, which ends the command.
void print(std::string_view text);
/// Makes it `printable`, and ends the line.
void print_line(std::string_view text);
void flush_output();
/// To standard error, after what was printed so far.
void print_error(std::string_view text);

void print_reports(std::span<const Report> reports, bool json, Destination stream = Destination::err);

}  // namespace sched::cli
