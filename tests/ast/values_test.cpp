#include <array>

#include "sched/ast/time.hpp"
#include "sched/text/clip.hpp"
#include "sched/text/names.hpp"
#include "sched/text/plural.hpp"
#include "support/catch.hpp"

namespace sched {
using namespace std::chrono_literals;

TEST_CASE("Text is clipped between characters") {
  CHECK(clipped("café", 5) == "café");
  CHECK(clipped("café", 4) == "caf…");
  CHECK(clipped("a😀b", 4) == "a…");
  CHECK(clipped("\x80\x80\x80\x80\x80\x80", 5) == "\x80\x80…");
}

TEST_CASE("An instant is spelled in ISO 8601 at its offset") {
  using std::chrono::sys_days;
  const auto [at, offset, text] = GENERATE(table<Instant, std::chrono::seconds, std::string>({
      {Instant{}, 0s, "1970-01-01T00:00:00+00:00"},
      {Instant{}, -5h, "1969-12-31T19:00:00-05:00"},
      {Instant{-1ms}, 0s, "1969-12-31T23:59:59.999+00:00"},
      {Instant{}, -44min - 30s, "1969-12-31T23:15:30-00:44:30"},
      {sys_days{2027y / 3 / 14} + 7h, -4h, "2027-03-14T03:00:00-04:00"},
      {sys_days{2028y / 2 / 29} + 50ms, 5h + 45min, "2028-02-29T05:45:00.050+05:45"},
      {sys_days{9999y / 12 / 31} + 23h, 14h, "10000-01-01T13:00:00+14:00"},
  }));
  CHECK(iso(at, offset) == text);
}

TEST_CASE("A timestamp always has six decimals") {
  CHECK(iso(Timestamp{}) == "1970-01-01T00:00:00.000000+00:00");
  CHECK(iso(Timestamp{1'020'304us}, 1h) == "1970-01-01T01:00:01.020304+01:00");
}

TEST_CASE("A duration takes the largest unit that is exact") {
  const auto [duration, text] = GENERATE(
      table<Duration, std::string>({{0s, "0 s"}, {1500ms, "1500 ms"}, {90s, "90 s"}, {90min, "90 mn"}, {36h, "36 h"}}));
  CHECK(to_string(duration) == text);
}

TEST_CASE("A count takes its noun's plural unless it is one") {
  CHECK(counted(0, "job") == "0 jobs");
  CHECK(counted(1U, "job") == "1 job");
  CHECK(counted(1'440, "run") == "1,440 runs");
}

TEST_CASE("Names ignore letter case in any alphabet") {
  const auto [capitals, small] = GENERATE(table<std::string, std::string>({
      {"Back-Up_2", "back-up_2"},
      {"ÉTÉ-ÇA-ŒUF-Ÿ", "été-ça-œuf-ÿ"},
      {"ŁÓDŹ-ŘÍŠE-ȘȚ", "łódź-říše-șț"},
      {"VIỆT-ƯƠ-ẞ", "việt-ươ-ß"},
      {"ΆΛΦΑ-ΩΣ", "άλφα-ωσ"},
      {"ОТЧЁТ-ЇҐ", "отчёт-їґ"},
      {"E\u0301TE\u0301-VIE\u0323\u0302T", "été-việt"},
      {"İЙ-が", "i\u0307и\u0306-か\u3099"},
      {"A×\xFF日本", "a×\xFF日本"},
  }));
  CHECK(lower_case(capitals) == lower_case(small));
  CHECK(same_name(capitals, small));
  CHECK(hash_name(capitals) == hash_name(small));
  CHECK(NameMap<int>{{capitals, 1}}.contains(small));
}

TEST_CASE("Names that differ stay apart, in one order") {
  CHECK(same_name("ΟΔΟΣ", "οδος"));
  CHECK(same_name("rapportÉté", "rapportété"));
  CHECK_FALSE(same_name("rapportété", "rapportêté"));
  CHECK(lower_case("A-É日") == "a-e\u0301日");
  const auto ordered = std::to_array<std::string_view>({"", "a", "AB", "aÉ", "aéa", "B", "ete", "Été", "f", "я"});
  for (std::size_t i = 0; i < ordered.size(); ++i) {
    for (std::size_t j = 0; j < ordered.size(); ++j) {
      CHECK(NameOrder{}(ordered[i], ordered[j]) == (i < j));
      CHECK(same_name(ordered[i], ordered[j]) == (i == j));
    }
  }
}

TEST_CASE("The stable hash never changes, since stored state depends on it") {
  CHECK(stable_hash("") == 0x48218226FF3CD4BFU);
  CHECK(stable_hash("every day at 9am") == 0xB4AB3578B9B8BA73U);
  CHECK(stable_hash("été", 7) == 0x7132A99222B9EC04U);
}

}  // namespace sched
