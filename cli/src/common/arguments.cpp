// The one file that includes CLI11, which is slow to compile.
#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <iterator>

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

}  // namespace

void refuse_lack(std::string_view command, std::string_view wanted) {
  refuse(fmt::format("'{}' needs {}", command, wanted), help_hint(command));
}

Arguments parse_arguments(const Subcommand& command, std::vector<std::string> line) {
  const std::string usage_hint = help_hint(line.front());
  CLI::App app;
  app.set_help_flag();
  // Words are taken as extras: a positional option would read `[sat, sun]` as a list and split it.
  app.allow_extras();
  for (const Option& option : command.options) {
    const std::string name{option.name};
    CLI::Option* added = option.value.empty() ? app.add_flag(name)->disable_flag_override() : app.add_option(name);
    added->take_all();
  }

  const auto mark = std::ranges::find(line, "--");
  try {
    app.parse(std::vector<std::string>{std::make_reverse_iterator(mark), line.rend() - 1});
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
