// An input is the file of an `env-file`, of an `env NAME %file` and of a service's `EnvironmentFile`.
#include <optional>
#include <stdexcept>

#include "checks.hpp"
#include "convert/timer.hpp"
#include "sched/job/env_file.hpp"

namespace sched::fuzz {
namespace {

std::optional<Variables::Entries> read_as(const std::string& name, std::string_view bytes) try {
  return read_env_file({.name = name, .path = as_file(bytes)}, nullptr);
} catch (const std::runtime_error& error) {
  const std::string_view message = error.what();
  require(message.find("hunter2") == std::string_view::npos, "a refusal shows nothing of the file", message);
  return std::nullopt;
}

std::string in_quotes(std::string_view value) {
  std::string text = "\"";
  for (const char c : value) {
    if (c == '"' || c == '\\' || c == '\r') text += '\\';
    text += c == '\r' ? 'r' : c;
  }
  return text + '"';
}

void check_service(std::string_view input) {
  const Source source{
      "unit", "[Timer]\nOnBootSec=1\n[Service]\nExecStart=/bin/a $A ${B}\nEnvironmentFile=" + as_file(input) + '\n'};
  const auto find = [&](const plan::UnitName& name) { return std::optional{plan::SystemdUnit{name, {{source}}}}; };
  const plan::Section section = convert_timer(*find(plan::UnitName{"a.timer"}), find, nullptr, settings_for(input));
  for (const auto& line : section.lines) {
    require(line.text.find("hunter2") == std::string::npos, "a converted plan shows nothing of the file", line.text);
  }
}

}  // namespace

void try_input(std::string_view input) {
  const bool is_text = read_as("NAME", input).has_value();
  const auto entries = read_as("", input);
  if (!entries) return;
  require(is_text, "a file of variables can be one variable");
  std::string written;
  for (const auto& [name, value] : *entries) {
    require(!name.empty() && name.find('=') == std::string::npos && (name + value).find('\0') == std::string::npos,
            "a process can be given each variable", name);
    written += name + '=' + in_quotes(value) + '\n';
  }
  require(read_as("", written) == entries, "variables read back equal from quotes", written);
  check_service(input);
}

}  // namespace sched::fuzz
