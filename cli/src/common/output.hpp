// Standard output, standard error, and how a command gives up.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "sched/ast/source.hpp"
#include "sched/control/json.hpp"

namespace sched::cli {

/// Bad input or usage. The reports are printed, and the program exits with Exit::bad_input.
struct Refusal : std::exception {
  explicit Refusal(Reports causes) : reports{std::move(causes)} {}
  [[nodiscard]] const char* what() const noexcept override { return "bad input"; }
  Reports reports;
};

/// A report that has no place in a file: `sched: error: …`.
[[nodiscard]] Report remark(Severity severity, std::string message, std::string hint = {});
[[noreturn]] void refuse(std::string message, std::string hint = {});

enum class Stream : std::uint8_t { out, err };

/// On a terminal, unless `NO_COLOR` is set or `TERM` is `dumb`.
[[nodiscard]] bool use_colour(Stream stream);

/// To standard output, buffered. Throws std::system_error if it cannot be written, which ends the command.
void print(std::string_view text);
void flush_output();
/// To standard error, after what was printed so far.
void print_error(std::string_view text);

void print_reports(std::span<const Report> reports, bool json, Stream stream = Stream::err);

using control::json_string;
using control::JsonLine;

}  // namespace sched::cli
