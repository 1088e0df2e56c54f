// The format is that of RFC 8536. date/tz does not serve here: it trusts a file blindly, ignores its closing rule, and
// reads it only once in a process.
#include <fmt/format.h>

#include <fstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "sched/ast/limits.hpp"
#include "zone/zone_table.hpp"

namespace sched::evaluation {
namespace {

void require(bool sound, const char* fault) {
  if (!sound) throw std::runtime_error(fault);
}

std::string_view take_bytes(std::string_view& rest, std::uint64_t count) {
  require(count <= rest.size(), "it is cut short");
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

/// Big-endian and signed.
std::int64_t take_number(std::string_view& rest, std::size_t width) {
  std::uint64_t value = 0;
  for (const char byte : take_bytes(rest, width)) value = value << 8 | static_cast<unsigned char>(byte);
  return width == 4 ? static_cast<std::int32_t>(value) : static_cast<std::int64_t>(value);
}

/// A header and its data. A file of version 2 or later has two, the second with wider times.
struct DataBlock {
  char version = 0;
  std::size_t time_width = 4;
  std::string_view times;
  std::string_view indices;
  std::string_view types;
  std::string_view abbreviations;
};

DataBlock take_block(std::string_view& rest, std::size_t time_width) {
  require(std::string_view{"TZif"}.starts_with(rest.substr(0, 4)), "it is not in the TZif format");
  DataBlock block{take_bytes(rest, 20)[4], time_width};
  const auto count = [&rest] { return std::uint64_t{static_cast<std::uint32_t>(take_number(rest, 4))}; };
  const std::uint64_t utc_flags = count();
  const std::uint64_t standard_flags = count();
  require(count() == 0, "it counts leap seconds");
  const std::uint64_t times = count();
  const std::uint64_t types = count();
  const std::uint64_t letters = count();
  block.times = take_bytes(rest, times * time_width);
  block.indices = take_bytes(rest, times);
  block.types = take_bytes(rest, types * 6);
  block.abbreviations = take_bytes(rest, letters);
  take_bytes(rest, utc_flags + standard_flags);
  return block;
}

/// One for each of the block's types of local time.
std::vector<Transition> types_of(const DataBlock& block) {
  require(!block.types.empty(), "it has no offsets");
  std::vector<Transition> types;
  for (std::string_view rest = block.types; !rest.empty();) {
    const std::chrono::seconds offset{take_number(rest, 4)};
    require(std::chrono::abs(offset) < offset_limit, "an offset is out of range");
    const bool daylight = take_number(rest, 1) != 0;
    const auto place = static_cast<std::size_t>(take_number(rest, 1));
    require(place < block.abbreviations.size(), "an abbreviation is missing");
    const std::string_view letters = block.abbreviations.substr(place);
    types.push_back({min_instant, offset, {letters.substr(0, letters.find('\0')), daylight}});
  }
  return types;
}

void read_transitions(const DataBlock& block, ZoneHistory& history) {
  const std::vector<Transition> types = types_of(block);
  history.first = types.front();
  std::string_view times = block.times;
  std::optional<std::chrono::sys_seconds> previous;
  for (const char byte : block.indices) {
    const auto type = static_cast<unsigned char>(byte);
    require(type < types.size(), "a transition has no offset");
    // In seconds: a file may hold times that would overflow as milliseconds.
    const std::chrono::sys_seconds at{std::chrono::seconds{take_number(times, block.time_width)}};
    require(previous < at, "its transitions are out of order");
    previous = at;
    if (at <= std::chrono::floor<std::chrono::seconds>(min_instant)) {
      history.first = types[type];
    } else {
      history.transitions.push_back(
          {std::min(at, std::chrono::floor<std::chrono::seconds>(max_instant)), types[type].offset, types[type].name});
    }
  }
}

std::optional<PosixRule> closing_rule(std::string_view footer) {
  require(footer.size() >= 2 && footer.front() == '\n' && footer.find('\n', 1) != std::string_view::npos,
          "it is cut short");
  const std::string_view text = footer.substr(1, footer.find('\n', 1) - 1);
  if (text.empty()) return std::nullopt;
  std::optional<PosixRule> rule = parse_posix_rule(text);
  require(rule.has_value(), "its closing rule is not valid");
  return rule;
}

std::string read_bytes(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw std::runtime_error(error.message());
  if (size > limits::zone_file_bytes)
    throw std::runtime_error(fmt::format("it is over the limit of {} MiB", limits::zone_file_bytes >> 20U));
  std::string bytes(size, '\0');
  require(std::ifstream{path, std::ios::binary}.read(bytes.data(), std::ssize(bytes)).good(), "it cannot be read");
  return bytes;
}

}  // namespace

ZoneHistory read_zone_file(const std::filesystem::path& path) try {
  const std::string bytes = read_bytes(path);
  std::string_view rest = bytes;
  ZoneHistory history;
  DataBlock block = take_block(rest, 4);
  if (const char version = block.version; version != 0) {
    block = take_block(rest, 8);
    require(block.version == version, "its headers disagree");
    history.rule = closing_rule(rest);
  }
  read_transitions(block, history);
  return history;
} catch (const std::exception& fault) {
  throw std::runtime_error(fmt::format("the zone file {} cannot be used: {}", path.string(), fault.what()));
}

}  // namespace sched::evaluation
