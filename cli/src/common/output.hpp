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

/// A JSON string with its quotes. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string json_string(std::string_view text);

/// One JSON object, with its members in the order given: `print(JsonLine{}.text("job", name).number("n", 1).line())`.
class JsonLine {
 public:
  JsonLine& text(std::string_view key, std::string_view value) { return raw(key, json_string(value)); }
  JsonLine& text_or_null(std::string_view key, const std::optional<std::string>& value) {
    return value ? text(key, *value) : raw(key, "null");
  }
  JsonLine& number(std::string_view key, std::int64_t value) { return raw(key, std::to_string(value)); }
  JsonLine& boolean(std::string_view key, bool value) { return raw(key, value ? "true" : "false"); }
  JsonLine& texts(std::string_view key, std::span<const std::string> values);
  /// `json` is already JSON. Keys need no escapes.
  JsonLine& raw(std::string_view key, std::string_view json);

  [[nodiscard]] std::string object() const { return '{' + members_ + '}'; }
  [[nodiscard]] std::string line() const { return object() + '\n'; }

 private:
  std::string members_;
};

}  // namespace sched::cli
