// What a command is. To add one, give it a line in catalogue.cpp and a file in front/ or runner/:
//
//   Exit run_greet(const Arguments& arguments) { ... }
//   const Registration greet_command{{.name = "greet", .usage = "NAME", .words = {1, 1}, .run = run_greet}};
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sched::cli {

enum class Exit : std::uint8_t {
  fine = 0,
  failed = 1,     ///< A run failed, or no occurrence exists.
  bad_input = 2,  ///< Nothing was run or changed.
};

struct Option {
  std::string_view name;   ///< `--zone` or `-n`.
  std::string_view value;  ///< As help shows it: `ZONE`. Empty for a flag.
  std::string_view help;
  bool repeats = false;
};

inline constexpr Option help_option{"--help", "", "Show this"};
inline constexpr Option json_option{"--json", "", "Print JSON, one object a line"};

/// A command line, parsed. An option that the command does not declare reads as not given.
struct Arguments {
  std::vector<std::string> words;  ///< All that is not an option, as typed.
  std::map<std::string_view, std::vector<std::string>> options;
  std::vector<std::string> line;  ///< Everything after the program's name, starting with the command's.

  [[nodiscard]] bool has(const Option& option) const { return options.contains(option.name); }
  [[nodiscard]] bool json() const { return has(json_option); }
  [[nodiscard]] std::span<const std::string> values(const Option& option) const;
  [[nodiscard]] std::optional<std::string> value(const Option& option) const;
  /// Refuses anything but a whole number from `least` to `most`.
  [[nodiscard]] std::optional<std::uint64_t> number(
      const Option& option, std::uint64_t least = 1,
      std::uint64_t most = std::numeric_limits<std::int64_t>::max()) const;
  /// The words with a space between them: a phrase may be typed with or without quotes.
  [[nodiscard]] std::string phrase() const;
};

struct WordCount {
  std::size_t least = 0;
  std::size_t most = 0;
};
inline constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

struct Subcommand {
  std::string_view name;
  std::string_view usage;  ///< The words that it takes: `PHRASE|PLAN`.
  WordCount words;
  std::string_view details;  ///< Follows the summary in help.
  std::vector<Option> options;
  std::vector<std::string_view> examples;
  /// May throw a CommandError, which exits with `bad_input`. Any other exception is printed and exits with `failed`.
  Exit (*run)(const Arguments&) = nullptr;
};

/// Makes a command part of the program that links this object.
struct Registration {
  explicit Registration(Subcommand command);
  /// Null if this program does not hold it.
  [[nodiscard]] static const Subcommand* find(std::string_view name);
};

/// Refuses a line that lacks something: `'add' needs JOB`.
[[noreturn]] void refuse_lack(std::string_view command, std::string_view wanted);

/// Parses `line`, whose first word names the command. Refuses what the command does not take, unless help is asked for.
[[nodiscard]] Arguments parse_arguments(const Subcommand& command, std::vector<std::string> line);

}  // namespace sched::cli
