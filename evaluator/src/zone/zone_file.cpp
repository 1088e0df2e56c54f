// date/tz reads the transitions. It trusts a file blindly and ignores the closing rule, so the file's layout
// (RFC 8536) is checked here first, which also finds that rule.
#include "zone/zone_file.hpp"

#include <date/tz.h>
#include <fmt/format.h>

#include <fstream>
#include <map>
#include <mutex>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "sched/ast/names.hpp"

namespace sched::evaluation {
namespace {

constexpr std::uintmax_t largest_zone_file = 1 << 20;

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

void check_types(const DataBlock& block) {
  require(!block.types.empty(), "it has no offsets");
  for (std::string_view rest = block.types; !rest.empty();) {
    require(std::chrono::abs(std::chrono::seconds{take_number(rest, 4)}) < offset_limit, "an offset is out of range");
    const auto abbreviation = static_cast<unsigned char>(take_bytes(rest, 2)[1]);
    require(abbreviation < block.abbreviations.size(), "an abbreviation is missing");
  }
  for (const char index : block.indices) {
    require(static_cast<unsigned char>(index) < block.types.size() / 6, "a transition has no offset");
  }
}

/// Where the closing rule takes over. date/tz drops this transition if it changes nothing, as in some slim files.
Instant last_transition(const DataBlock& block) {
  std::optional<std::int64_t> last;
  for (std::string_view rest = block.times; !rest.empty();) {
    const std::int64_t time = take_number(rest, block.time_width);
    require(!last || time > *last, "its transitions are out of order");
    last = time;
  }
  const auto seconds = [](Instant at) { return at.time_since_epoch() / std::chrono::seconds{1}; };
  return last ? Instant{std::chrono::seconds{std::clamp(*last, seconds(dawn), seconds(dusk))}} : dawn;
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

/// date::locate_zone reads a file once in a process, from its own folder; a zone made directly reads any file anew.
/// Only a header that date does not always install can destroy one, so each version of a file is kept for good.
const date::time_zone& library_zone(const std::filesystem::path& path, std::string_view bytes) {
  static std::mutex mutex;
  static auto& zones = *new std::map<std::pair<std::string, std::uint64_t>, const date::time_zone*>;
  const std::lock_guard lock{mutex};
  const std::string absolute = std::filesystem::absolute(path).string();
  const date::time_zone*& zone = zones[{absolute, stable_hash(bytes)}];
  if (zone == nullptr) {
    // The name is taken from the library's folder, so climb from there to the root.
    std::string name;
    for (int level = 0; level < 32; ++level) name += "../";
    zone = new date::time_zone{name + absolute, date::detail::undocumented{}};
  }
  return *zone;
}

void read_transitions(const date::time_zone& zone, Instant last, ZoneHistory& history) {
  date::sys_info info = zone.get_info(dawn);
  history.first_offset = info.offset;
  // In seconds: a file may hold times that would overflow as milliseconds.
  while (info.end <= std::chrono::floor<std::chrono::seconds>(last)) {
    info = zone.get_info(info.end);
    history.transitions.push_back({info.begin, info.offset});
  }
  history.transitions.push_back({last, info.offset});
}

std::string read_bytes(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw std::runtime_error(error.message());
  require(size <= largest_zone_file, "it is too large");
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
  check_types(block);
  const Instant last = last_transition(block);
  // date/tz lists the whole database before it reads its first file: spare that where the rule says everything.
  if (last > dawn || !history.rule) read_transitions(library_zone(path, bytes), last, history);
  return history;
} catch (const std::exception& fault) {
  throw std::runtime_error(fmt::format("the zone file {} cannot be used: {}", path.string(), fault.what()));
}

}  // namespace sched::evaluation
