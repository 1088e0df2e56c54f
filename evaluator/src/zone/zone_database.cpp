#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <set>
#include <sstream>
#include <stdexcept>
#include <tuple>

#include "sched/ast/source.hpp"
#include "sched/evaluator/zone.hpp"
#include "sched/text/names.hpp"
#include "zone/zone_table.hpp"

namespace sched {
namespace {

constexpr std::string_view system_zone_file = "/etc/localtime";
/// The name of the system's zone where its file is a copy.
constexpr std::string_view system_zone_name = "localtime";

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? std::nullopt : std::optional<std::string>{value};
}

/// With no dot and no leading slash, such a name cannot leave the database's folder.
bool could_be_zone(std::string_view name) {
  const auto belongs = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           std::string_view{"/_+-"}.find(c) != std::string_view::npos;
  };
  return !name.empty() && name.front() != '/' && name.find("//") == std::string_view::npos &&
         std::ranges::all_of(name, belongs);
}

bool is_zone_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

/// `Europe/Paris` for a path to, or a link to, `…/zoneinfo/Europe/Paris`; else nothing.
std::string name_in_path(const std::filesystem::path& path) {
  constexpr std::string_view folder = "zoneinfo/";
  std::error_code ignored;
  for (const std::string& text : {path.string(), std::filesystem::read_symlink(path, ignored).string(),
                                  std::filesystem::canonical(path, ignored).string()}) {
    if (const std::size_t at = text.rfind(folder); at != std::string::npos) return text.substr(at + folder.size());
  }
  return {};
}

std::string_view city_of(std::string_view name) { return name.substr(name.rfind('/') + 1); }

/// The file of such a name is not trusted: where `/etc/localtime` links to it, a container mounts its host's zone
/// there.
bool names_utc(std::string_view name) {
  if (same_name(name.substr(0, 4), "Etc/")) name.remove_prefix(4);
  const auto is_it = [name](std::string_view utc) { return same_name(name, utc); };
  return std::ranges::any_of(std::array{"UTC", "UCT", "Universal", "Zulu"}, is_it);
}

/// For `UTC+05:30`, which is east of UTC, where a POSIX rule counts westwards.
std::optional<evaluation::PosixRule> fixed_offset(std::string_view name) {
  const bool east = name.starts_with("UTC+");
  if (name.size() != std::string_view{"UTC+05:30"}.size() || name[6] != ':' || !(east || name.starts_with("UTC-")))
    return std::nullopt;
  return evaluation::parse_posix_rule(
      fmt::format("<{}{}>{}{}", name.substr(3, 3), name.substr(7), east ? '-' : '+', name.substr(4)));
}

bool is_utc(const evaluation::ZoneHistory& history) {
  return history.first.offset == Duration{} && history.transitions.empty() &&
         (!history.rule || (history.rule->offset == Duration{} && !history.rule->daylight));
}

}  // namespace

struct ZoneDatabase::State {
  std::filesystem::path folder;
  std::optional<std::string> tz = environment_variable("TZ");

  std::mutex mutex;
  NameMap<Zone> zones;
  std::optional<Zone> local;
  std::set<std::string> files;
  std::optional<NameMap<std::string>> listing;

  /// Each name, and that of its file. Listed only when a name is not spelled as a file is.
  const NameMap<std::string>& names() {
    if (listing) return *listing;
    listing.emplace();
    std::error_code error;
    for (std::filesystem::recursive_directory_iterator entry{folder, error}, end; !error && entry != end;
         entry.increment(error)) {
      const std::string name = entry->path().lexically_relative(folder).string();
      // Zones begin with a capital; the rest are tables and the `posix` and `right` copies.
      if (name.front() < 'A' || name.front() > 'Z') {
        entry.disable_recursion_pending();
      } else if (could_be_zone(name) && is_zone_file(entry->path())) {
        listing->emplace(name, name);
      }
    }
    add_links(*listing);
    return *listing;
  }

  /// Some systems install no file for an old name such as `US/Eastern`, but list it as `L America/New_York US/Eastern`.
  void add_links(NameMap<std::string>& known) const {
    std::ifstream source{folder / "tzdata.zi"};
    for (std::string line; std::getline(source, line);) {
      if (!line.starts_with("L ")) continue;
      std::string target;
      std::string link;
      std::istringstream{line.substr(2)} >> target >> link;
      if (const auto file = known.find(target); file != known.end() && could_be_zone(link))
        known.emplace(link, file->second);
    }
  }

  static Zone make(std::string name, const evaluation::ZoneHistory& history) {
    return Zone{std::make_shared<const evaluation::ZoneTable>(std::move(name), history)};
  }

  Zone read(std::string name, const std::filesystem::path& path) {
    files.insert(path.string());
    return make(std::move(name), evaluation::read_zone_file(path));
  }

  /// Throws if the zone's file is damaged.
  std::optional<Zone> named(std::string_view name) {
    if (const auto known = zones.find(name); known != zones.end()) return known->second;
    if (same_name(name, "UTC") || same_name(name, "Etc/UTC")) return Zone{};
    if (name == system_zone_name) return system();
    if (const auto rule = fixed_offset(name))
      return zones.emplace(name, make(std::string{name}, {.rule = rule})).first->second;
    if (!could_be_zone(name)) return std::nullopt;
    std::string spelled{name};
    std::string file = spelled;
    if (!is_zone_file(folder / file)) {
      const auto listed = names().find(name);
      if (listed == names().end()) return std::nullopt;
      std::tie(spelled, file) = *listed;
    }
    return zones.emplace(spelled, names_utc(spelled) ? make(spelled, {}) : read(spelled, folder / file)).first->second;
  }

  /// The zone that the file holds: under the name that its path or link gives if that finds the same zone, and
  /// otherwise under `fallback_name`.
  Zone at_path(const std::filesystem::path& path, std::string_view fallback_name) {
    const std::string name = name_in_path(path);
    std::error_code ignored;
    const bool in_database = could_be_zone(name) && std::filesystem::equivalent(path, folder / name, ignored);
    if (in_database && name != system_zone_name && (!names_utc(name) || is_utc(evaluation::read_zone_file(path)))) {
      files.insert(path.string());
      if (std::optional<Zone> zone = named(name)) return *zone;
    }
    return read(std::string{fallback_name}, path);
  }

  /// A system with no zone set keeps UTC.
  Zone system() { return is_zone_file(system_zone_file) ? at_path(system_zone_file, system_zone_name) : Zone{}; }

  [[nodiscard]] std::string_view tz_value() const { return std::string_view{*tz}.substr(tz->starts_with(':') ? 1 : 0); }

  Zone from_environment() {
    if (!tz) return system();
    const std::string_view value = tz_value();
    if (value.empty()) return {};
    if (value.starts_with('/')) return at_path(value, value);
    if (std::optional<Zone> zone = named(value)) return *zone;
    if (const auto rule = evaluation::parse_posix_rule(value)) return make(std::string{value}, {.rule = rule});
    const std::string hint = nearest(value);
    throw std::runtime_error(
        fmt::format("TZ is '{}', which names no zone{}{}", printable(*tz), hint.empty() ? "" : ": ", hint));
  }

  const Zone& local_zone() {
    if (!local) local = from_environment();
    return *local;
  }

  std::optional<std::string_view> named_after(std::string_view place) {
    std::string city{place};
    std::ranges::replace(city, ' ', '_');
    for (const auto& [known, file] : names()) {
      if (same_name(city_of(known), city)) return known;
    }
    return std::nullopt;
  }

  std::string nearest(std::string_view name) {
    if (names().empty()) return fmt::format("{} holds no zones: install tzdata", folder.string());
    std::vector<std::string_view> all;
    for (const auto& [known, file] : names()) all.emplace_back(known);
    if (const auto found = named_after(city_of(name))) return fmt::format("did you mean '{}'?", *found);
    return did_you_mean(name, all);
  }
};

ZoneDatabase::ZoneDatabase() : state_(std::make_unique<State>()) {
  const std::string folder = environment_variable("TZDIR").value_or("");
  state_->folder = folder.empty() ? "/usr/share/zoneinfo" : folder;
}

ZoneDatabase::~ZoneDatabase() = default;

std::optional<Zone> ZoneDatabase::find(std::string_view name) const try {
  const std::lock_guard lock{state_->mutex};
  // A zone that `TZ` gives as a path or a rule has that text as its name.
  if (state_->tz && !name.empty() && name == state_->tz_value()) return state_->local_zone();
  return state_->named(name);
} catch (const std::runtime_error&) {
  return std::nullopt;  // `suggest` gives the cause.
}

std::optional<Zone> ZoneDatabase::find_city(std::string_view city) const {
  std::unique_lock lock{state_->mutex};
  const auto name = state_->named_after(city);
  lock.unlock();
  return name ? find(*name) : std::nullopt;
}

Zone ZoneDatabase::local() const {
  const std::lock_guard lock{state_->mutex};
  return state_->local_zone();
}

std::string ZoneDatabase::suggest(std::string_view name) const try {
  const std::lock_guard lock{state_->mutex};
  if (state_->named(name)) return {};
  const std::string hint = state_->nearest(name);
  return hint.empty() ? "zones have IANA names, such as 'Europe/Paris'" : hint;
} catch (const std::runtime_error& damage) {
  return damage.what();
}

std::vector<std::string> ZoneDatabase::files() const {
  const std::lock_guard lock{state_->mutex};
  return {state_->files.begin(), state_->files.end()};
}

std::size_t ZoneDatabase::file_count() const {
  const std::lock_guard lock{state_->mutex};
  return state_->files.size();
}

}  // namespace sched
