#include "sched/evaluator/zone.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "support/catch.hpp"
#include "support/temporary_folder.hpp"

namespace sched::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

const fs::path system_zones = "/usr/share/zoneinfo";

/// Sets an environment variable for one scope.
class Variable {
 public:
  Variable(const char* name, const std::optional<std::string>& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    assign(value);
  }
  Variable(const Variable&) = delete;
  ~Variable() { assign(old_); }

 private:
  void assign(const std::optional<std::string>& value) const {
    static_cast<void>(value ? setenv(name_, value->c_str(), 1) : unsetenv(name_));
    tzset();
  }

  const char* name_;
  std::optional<std::string> old_;
};

/// An empty folder that is the zone database for one scope.
struct OwnDatabase {
  testing::TemporaryFolder temporary;
  const fs::path& folder = temporary.path;
  Variable variable{"TZDIR", folder.string()};

  void write(const char* name, const std::string& bytes) const {
    std::ofstream{folder / name, std::ios::binary} << bytes;
  }
};

std::string bytes_of(const char* zone) {
  std::ifstream file{system_zones / zone, std::ios::binary};
  return {std::istreambuf_iterator<char>{file}, {}};
}

Instant utc(std::chrono::year_month_day date, Duration time = {}) { return std::chrono::sys_days{date} + time; }

/// The first instant, in the years given, at which the zone and the C library under `TZ=tz` differ.
std::string first_disagreement(const Zone& zone, const std::string& tz, int first_year, int last_year) {
  const Variable variable{"TZ", tz};
  const Instant end = utc(std::chrono::year{last_year} / 12 / 31);
  for (Instant at = utc(std::chrono::year{first_year} / 1 / 1); at < end;) {
    const Zone::Interval interval = zone.interval_at(at);
    const Instant next = std::min(interval.end, at + std::chrono::days{150});
    for (const Instant probe : {at, next - 1s}) {
      const std::time_t time = probe.time_since_epoch() / 1s;
      std::tm parts{};
      if (localtime_r(&time, &parts)->tm_gmtoff != interval.offset.count()) return tz + " at " + iso(probe);
    }
    at = next;
  }
  return {};
}

void check_every_zone(const fs::path& folder) {
  const ZoneDatabase zones;
  std::vector<std::string> faults;
  int checked = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator{folder}) {
    const std::string name = entry.path().lexically_relative(folder).string();
    if (entry.is_symlink() || !entry.is_regular_file() || std::isupper(name[0]) == 0) continue;
    const std::optional<Zone> zone = zones.find(name);
    if (!zone) FAIL(zones.suggest(name));
    // The third span holds the years in which most tables begin to repeat.
    for (const auto& [first, last] : {std::pair{1970, 2045}, {2086, 2089}, {2436, 2443}, {9998, 9999}}) {
      std::string fault = first_disagreement(*zone, ":" + entry.path().string(), first, last);
      if (!fault.empty()) faults.push_back(std::move(fault));
    }
    ++checked;
  }
  CHECK(checked > 300);
  CAPTURE(faults);
  CHECK(faults.empty());
}

TEST_CASE("every zone agrees with the C library") {
  SECTION("as installed") {
    const Variable folder{"TZDIR", std::nullopt};
    check_every_zone(system_zones);
  }
  SECTION("in slim files") {
    const OwnDatabase slim;
    const std::string command = fmt::format("PATH=$PATH:/usr/sbin zic -b slim -d '{}' {}/tzdata.zi",
                                            slim.folder.string(), system_zones.string());
    REQUIRE(std::system(command.c_str()) == 0);
    check_every_zone(slim.folder);
  }
}

TEST_CASE("a wall time is unique, skipped or repeated") {
  using Resolved = Zone::Resolution::Kind;
  const auto [name, wall, kind, first, second] =
      GENERATE(table<const char*, Instant, Resolved, std::string, std::string>({
          {"America/New_York", utc(2027y / 3 / 14, 1h), Resolved::unique, "2027-03-14T01:00:00-05:00",
           "2027-03-14T01:00:00-05:00"},
          {"America/New_York", utc(2027y / 3 / 14, 2h), Resolved::gap, "2027-03-14T03:00:00-04:00",
           "2027-03-14T03:00:00-04:00"},
          {"America/New_York", utc(2027y / 3 / 14, 3h), Resolved::unique, "2027-03-14T03:00:00-04:00",
           "2027-03-14T03:00:00-04:00"},
          {"America/New_York", utc(9999y / 11 / 7, 1h), Resolved::fold, "9999-11-07T01:00:00-04:00",
           "9999-11-07T01:00:00-05:00"},
          {"Europe/Dublin", utc(2040y / 10 / 28, 90min), Resolved::fold, "2040-10-28T01:30:00+01:00",
           "2040-10-28T01:30:00+00:00"},
          {"Pacific/Apia", utc(2011y / 12 / 30, 12h), Resolved::gap, "2011-12-31T00:00:00+14:00",
           "2011-12-31T00:00:00+14:00"},
      }));
  const Zone zone = *ZoneDatabase{}.find(name);
  const Zone::Resolution resolution = zone.resolve(WallTime{wall.time_since_epoch()});
  CHECK(resolution.kind == kind);
  CHECK(zone.iso(resolution.first) == first);
  CHECK(zone.iso(resolution.second) == second);
}

TEST_CASE("a zone's name ignores letter case and is never a path") {
  const ZoneDatabase zones;
  CHECK(zones.find("aMERICA/new_york")->name() == "America/New_York");
  CHECK(zones.find("utc")->name() == "UTC");
  for (const char* name : {"", "Europe", "Europe/", "Mars/Olympus", "../zoneinfo/UTC", "Europe/../UTC",
                           "/etc/localtime", "zone.tab", "leapseconds", "UTC+3", "right/UTC"}) {
    CAPTURE(name);
    CHECK_FALSE(zones.find(name).has_value());
  }
  CHECK(zones.suggest("Europe/Pari") == "did you mean 'Europe/Paris'?");
  CHECK(zones.suggest("new york") == "did you mean 'America/New_York'?");
  CHECK(zones.suggest("Mars/Olympus") == "zones have IANA names, such as 'Europe/Paris'");
}

TEST_CASE("TZ names the local zone") {
  const auto [value, name, summer] = GENERATE(table<std::string, std::string, std::string>({
      {"", "UTC", "2050-07-01T00:00:00+00:00"},
      {":", "UTC", "2050-07-01T00:00:00+00:00"},
      {"europe/paris", "Europe/Paris", "2050-07-01T02:00:00+02:00"},
      {":Asia/Tokyo", "Asia/Tokyo", "2050-07-01T09:00:00+09:00"},
      {":/usr/share/zoneinfo/Asia/Tokyo", "Asia/Tokyo", "2050-07-01T09:00:00+09:00"},
      {"UTC+3", "UTC+3", "2050-06-30T21:00:00-03:00"},
      {"AAA5BBB", "AAA5BBB", "2050-06-30T20:00:00-04:00"},
      {"AAA5BBB,0/0,J365/25", "AAA5BBB,0/0,J365/25", "2050-06-30T20:00:00-04:00"},
  }));
  const Variable tz{"TZ", value};
  const ZoneDatabase zones;
  CHECK(zones.local().name() == name);
  CHECK(zones.local().iso(utc(2050y / 7 / 1)) == summer);
  CHECK(zones.find(name)->iso(utc(2050y / 7 / 1)) == summer);
}

TEST_CASE("a POSIX rule in TZ agrees with the C library") {
  const std::string rule =
      GENERATE("CET-1CEST,M3.5.0,M10.5.0/3", "<-02>2<-01>,M3.5.0/-1,M10.5.0/0", "AAA3BBB,J60,300/50",
               "IST-1GMT0,M10.5.0,M3.5.0/1", "<+1030>-10:30<+11>-11,M10.1.0,M4.1.0");
  const Variable tz{"TZ", rule};
  const Zone zone = ZoneDatabase{}.local();
  CHECK(first_disagreement(zone, rule, 1970, 2500).empty());
}

TEST_CASE("a TZ that names no zone is an error") {
  const auto [value, error] = GENERATE(table<std::string, std::string>({
      {"Europe/Pari", "TZ is 'Europe/Pari', which names no zone: did you mean 'Europe/Paris'?"},
      {"AAA5BBB,M13.1.0,M1.1.0", "TZ is 'AAA5BBB,M13.1.0,M1.1.0', which names no zone"},
      {"/no/such/file", "the zone file /no/such/file cannot be used: No such file or directory"},
  }));
  const Variable tz{"TZ", value};
  CHECK_THROWS_WITH(ZoneDatabase{}.local(), error);
}

TEST_CASE("a new database sees upgraded files") {
  const OwnDatabase own;
  own.write("Here", bytes_of("America/New_York"));
  const ZoneDatabase before;
  CHECK(before.find("here")->iso(utc(2000y / 7 / 1)) == "2000-06-30T20:00:00-04:00");
  own.write("Here", bytes_of("Europe/Paris"));
  CHECK(before.find("Here")->iso(utc(2000y / 7 / 1)) == "2000-06-30T20:00:00-04:00");
  CHECK(ZoneDatabase{}.find("Here")->iso(utc(2000y / 7 / 1)) == "2000-07-01T02:00:00+02:00");
  CHECK(before.files() == std::vector{(own.folder / "Here").string()});
}

TEST_CASE("the contents of the local zone's file count, not the name that it links to") {
  const testing::TemporaryFolder root;
  const fs::path folder = root.path / "zoneinfo";
  fs::create_directories(folder / "Etc");
  fs::copy_file(system_zones / "Asia/Tokyo", folder / "Etc/UTC");
  fs::create_symlink("Etc/UTC", folder / "Zulu");
  fs::create_symlink(folder / "Etc/UTC", root.path / "localtime");
  const Variable database{"TZDIR", folder.string()};
  const Variable tz{"TZ", (root.path / "localtime").string()};
  const Zone local = ZoneDatabase{}.local();
  CHECK(local.interval_at({}).offset == 9h);
  CHECK(ZoneDatabase{}.find(local.name()).value().interval_at({}).offset == 9h);
  for (const char* name : {"UTC", "Etc/UTC", "Zulu"})
    CHECK(ZoneDatabase{}.find(name).value().interval_at({}).offset == 0h);
}

TEST_CASE("an old name with no file is found through tzdata.zi") {
  const OwnDatabase database;
  database.write("Kyiv", bytes_of("Europe/Kyiv"));
  database.write("tzdata.zi", "# version\nZ Kyiv 2 - EET\nL Kyiv Europe/Kiev\nL Nowhere Lost\nL Kyiv ../Out\n");
  const ZoneDatabase zones;
  CHECK(zones.find("europe/kiev").value().name() == "Europe/Kiev");
  CHECK(zones.find("Europe/Kiev").value().iso(utc(2027y / 1 / 1)) == "2027-01-01T02:00:00+02:00");
  CHECK_FALSE(zones.find("Lost"));
  CHECK(zones.suggest("Europe/Kieev") == "did you mean 'Europe/Kiev'?");
}

TEST_CASE("UTC needs no zone files") {
  const OwnDatabase empty;
  const Variable tz{"TZ", "UTC"};
  const ZoneDatabase zones;
  CHECK(zones.local().name() == "UTC");
  CHECK(zones.suggest("Europe/Paris") == empty.folder.string() + " holds no zones: install tzdata");
}

TEST_CASE("a transition too far off for milliseconds never comes") {
  const OwnDatabase own;
  std::string bytes = bytes_of("Asia/Kathmandu");
  // The change to +05:45 in 1986, and the one in 2038 that a fat file adds.
  for (const auto* time : {"\0\0\0\0\x1e\x18\x30\xa8", "\0\0\0\0\x7f\xff\xff\xff"}) {
    if (const auto at = bytes.rfind(std::string_view{time, 8}); at != std::string::npos) bytes[at] = 0x20;
  }
  own.write("Here", bytes);
  CHECK(ZoneDatabase{}.find("Here").value().interval_at(utc(2027y / 1 / 1)).offset == 5h + 30min);
}

/// In the first version of the format, which has no closing rule. A transition is a time and the index of an offset.
std::string zone_file(const std::vector<std::pair<int, char>>& transitions, const std::vector<int>& offsets) {
  const auto number = [](auto value) {
    const auto bits = static_cast<std::uint32_t>(value);
    std::string bytes;
    for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(bits >> shift);
    return bytes;
  };
  std::string bytes = "TZif" + std::string(28, '\0') + number(transitions.size()) + number(offsets.size()) + number(1);
  for (const auto& transition : transitions) bytes += number(transition.first);
  for (const auto& transition : transitions) bytes += transition.second;
  for (const int offset : offsets) bytes += number(offset) + std::string(2, '\0');
  return bytes + '\0';
}

TEST_CASE("a zone file of the first version is read") {
  const OwnDatabase own;
  own.write("Here", zone_file({{-1'000'000, 1}, {86'400, 2}}, {60, 3600, -7200}));
  const Zone zone = ZoneDatabase{}.find("Here").value();
  CHECK(zone.iso(utc(1970y / 1 / 1)) == "1970-01-01T01:00:00+01:00");
  CHECK(zone.iso(utc(1970y / 1 / 2)) == "1970-01-01T22:00:00-02:00");
}

TEST_CASE("a zone file that contradicts itself is refused with the cause") {
  const OwnDatabase own;
  for (const auto& [bytes, cause] : std::initializer_list<std::pair<std::string, std::string>>{
           {"# a table", "it is not in the TZif format"},
           {zone_file({}, {}), "it has no offsets"},
           {zone_file({}, {100'000}), "an offset is out of range"},
           {zone_file({{5, 1}}, {0}), "a transition has no offset"},
           {zone_file({{5, 0}, {5, 0}}, {0}), "its transitions are out of order"},
       }) {
    own.write("Here", bytes);
    CHECK(ZoneDatabase{}.suggest("Here") ==
          fmt::format("the zone file {} cannot be used: {}", (own.folder / "Here").string(), cause));
  }
}

TEST_CASE("a time that the clocks skip and then go back to is in no gap") {
  // On 5 March they go from 02:00 to 12:00, and an hour later back to 03:00.
  const Variable tz{"TZ", "AAA0BBB-10,J64/2,J64/13"};
  const Zone zone = ZoneDatabase{}.local();
  const auto at = [&](Duration time) { return zone.resolve(std::chrono::local_days{2027y / 3 / 5} + time); };
  CHECK(at(150min).kind == Zone::Resolution::Kind::gap);
  CHECK(at(5h).kind == Zone::Resolution::Kind::unique);
  CHECK(at(5h).first == utc(2027y / 3 / 5, 5h));
  CHECK(at(750min).kind == Zone::Resolution::Kind::fold);
  CHECK(at(750min).first == utc(2027y / 3 / 5, 150min));
  CHECK(at(750min).second == utc(2027y / 3 / 5, 750min));
}

TEST_CASE("a damaged zone file is an error") {
  const OwnDatabase own;
  const std::string sound = bytes_of("Asia/Kathmandu");
  const std::string refusal = "the zone file " + (own.folder / "Here").string() + " cannot be used: ";
  for (std::size_t length = 0; length < sound.size(); ++length) {
    own.write("Here", sound.substr(0, length));
    REQUIRE(ZoneDatabase{}.suggest("Here") == refusal + "it is cut short");
  }
  // A changed byte may leave a valid file; then its offsets must be usable.
  for (std::size_t at = 0; at < sound.size(); ++at) {
    std::string changed = sound;
    changed[at] = static_cast<char>(~changed[at]);
    own.write("Here", changed);
    const ZoneDatabase zones;
    const std::optional<Zone> zone = zones.find("Here");
    REQUIRE(
        (zone ? abs(zone->interval_at(utc(1980y / 1 / 1)).offset) < 26h : zones.suggest("Here").starts_with(refusal)));
  }
}

}  // namespace
}  // namespace sched::test
