// The one file that includes CLI11, which is slow to compile.
#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "common/command.hpp"
#include "common/output.hpp"

namespace sched::cli {
namespace {

/// `-` and `-1` are words.
bool looks_like_option(std::string_view word) {
  return word.size() > 1 && word[0] == '-' && (word[1] == '-' || word[1] >= 'A');
}

std::string help_hint(std::string_view command) { return fmt::format("see 'sched {} --help'", command); }

[[noreturn]] void refuse_option(const Subcommand& command, std::string_view word, const std::string& usage_hint) {
  const std::string_view name = word.substr(0, word.find('='));
  std::vector<std::string_view> known{"--help"};
  for (const Option& option : command.options) {
    if (option.name.starts_with("--")) known.push_back(option.name);
  }
  const std::string guess = did_you_mean(name, known);
  refuse(fmt::format("unknown option '{}'", name), guess.empty() ? usage_hint : guess);
}

/// In the order that CLI11 wants, the last first. It would give `--state=` the next word as its value.
std::vector<std::string> words_to_parse(const Subcommand& command, std::span<const std::string> line) {
  std::vector<std::string> words;
  for (const std::string& word : line) {
    const std::string name = word.ends_with('=') ? word.substr(0, word.size() - 1) : "";
    const auto option = std::ranges::find(command.options, name, &Option::name);
    const bool empty_value = option != command.options.end() && !option->value.empty();
    words.push_back(empty_value ? name : word);
    if (empty_value) words.emplace_back();
  }
  return {words.rbegin(), words.rend()};
}

}  // namespace

void refuse_lack(std::string_view command, std::string_view wanted) {
  refuse(fmt::format("'{}' needs {}", command, wanted), help_hint(command));
}

Arguments parse_arguments(const Subcommand& command, std::vector<std::string> line) {
  const std::string usage_hint = help_hint(line.front());
  CLI::App app;
  app.set_help_flag("-h,--help");
  // Words are taken as extras: a positional option would read `[sat, sun]` as a list and split it.
  app.allow_extras();
  for (const Option& option : command.options) {
    const std::string name{option.name};
    CLI::Option* added = option.value.empty() ? app.add_flag(name)->disable_flag_override() : app.add_option(name);
    added->take_all();
  }

  const auto mark = std::ranges::find(line, "--");
  try {
    app.parse(words_to_parse(command, {line.begin() + 1, mark}));
  } catch (const CLI::CallForHelp&) {
    return {.options = {{help_option.name, {}}}};
  } catch (const CLI::ParseError& error) {
    const auto last = std::ranges::find(command.options, mark[-1], &Option::name);
    const bool lacks_value = last != command.options.end() && !last->value.empty();
    refuse(lacks_value ? fmt::format("{} needs a value: {}", last->name, last->value) : error.what(), usage_hint);
  }

  Arguments arguments{.words = app.remaining()};
  for (const std::string& word : arguments.words) {
    if (looks_like_option(word)) refuse_option(command, word, usage_hint);
  }
  if (mark != line.end()) arguments.words.insert(arguments.words.end(), mark + 1, line.end());
  for (const Option& option : command.options) {
    const auto& given = app.get_option(std::string{option.name})->results();
    if (given.size() > 1 && !option.repeats && !option.value.empty()) {
      refuse(fmt::format("{} is given more than once", option.name));
    }
    if (!given.empty()) arguments.options[option.name] = given;
  }
  if (arguments.words.size() < command.words.least) refuse_lack(line.front(), command.usage);
  if (arguments.words.size() > command.words.most) {
    refuse(fmt::format("unexpected argument '{}'", arguments.words[command.words.most]), usage_hint);
  }
  arguments.line = std::move(line);
  return arguments;
}

}  // namespace sched::cli
