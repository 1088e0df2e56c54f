#include "common/command.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "common/output.hpp"

namespace sched::cli {
namespace {

std::vector<Subcommand>& registered() {
  static std::vector<Subcommand> commands;
  return commands;
}

}  // namespace

Registration::Registration(Subcommand command) { registered().push_back(std::move(command)); }

const Subcommand* Registration::find(std::string_view name) {
  const auto found = std::ranges::find(registered(), name, &Subcommand::name);
  return found == registered().end() ? nullptr : &*found;
}

std::span<const std::string> Arguments::values(const Option& option) const {
  const auto found = options.find(option.name);
  return found == options.end() ? std::span<const std::string>{} : found->second;
}

std::optional<std::string> Arguments::value(const Option& option) const {
  const auto given = values(option);
  return given.empty() ? std::nullopt : std::optional{given.back()};
}

std::optional<std::uint64_t> Arguments::number(const Option& option, std::uint64_t least, std::uint64_t most) const {
  const auto text = value(option);
  if (!text) return std::nullopt;
  std::uint64_t parsed = 0;
  const char* end = text->data() + text->size();
  const auto [stop, error] = std::from_chars(text->data(), end, parsed);
  const bool too_large = error == std::errc::result_out_of_range || parsed > most;
  if (too_large) refuse(fmt::format("{} can be {} at most, found '{}'", option.name, most, *text));
  if (error != std::errc{} || stop != end || parsed < least) {
    refuse(fmt::format("{} takes a whole number of {} or more, found '{}'", option.name, least, *text));
  }
  return parsed;
}

std::string Arguments::phrase() const { return fmt::format("{}", fmt::join(words, " ")); }

}  // namespace sched::cli
