// What the model leaves out: named sets, relative dates, offsets, one-offs, far dates, and what is refused.
#include <fmt/format.h>

#include <algorithm>

#include "phrases.hpp"

namespace sched::test {
namespace {

constexpr const char* friday = "2027-01-08 16:20:30";
constexpr const char* definitions = R"(
office: [[mon - fri 09:00 - 17:00]]
nights: [[mon - fri 22:00 - 10:00]]
off: [sat sun]
xmas: [25-Dec substituted 26-Dec substituted]
break: [24-Dec - 2-Jan]
soon: [tomorrow]
summer: [jun - aug]
)";

void check_rows(const char* zone, std::initializer_list<std::pair<const char*, std::string>> rows) {
  const Setting setting{zone, definitions};
  for (const auto& [phrase, expected] : rows) {
    CAPTURE(phrase);
    const auto count = static_cast<int>(std::ranges::count(expected, ' ')) + 1;
    CHECK(setting.first(setting.timeline(phrase, friday), count) == expected);
  }
}

TEST_CASE("a name stands for its items") {
  check_rows(
      "UTC",
      {
          {"every [off #1 - #10]", "2027-01-09T00:00 2027-01-10T00:00 2027-02-06T00:00"},
          {"every year on xmas",
           "2027-12-25T00:00 2027-12-26T00:00 2027-12-27T00:00 2027-12-28T00:00 2028-12-25T00:00"},
          {"every year on [xmas 27-Dec] from 2027-12-28", "2027-12-28T00:00 2027-12-29T00:00 2028-12-25T00:00"},
          {"every 6 hours not [office off]", "2027-01-08T18:00 2027-01-11T00:00 2027-01-11T06:00 2027-01-11T18:00"},
          {"every day not [off break] from 2027-12-23", "2027-12-23T00:00 2028-01-03T00:00"},
          {"every summer", "2027-06-01T00:00 2027-07-01T00:00"},
          {"every day in summer", "2027-06-01T00:00 2027-06-02T00:00"},
          {"every day not soon", "2027-01-10T00:00"},
          {"every month on last business day not break from 2027-12-01", "2027-12-23T00:00 2028-01-31T00:00"},
      });
}

TEST_CASE("windows of several clauses meet") {
  check_rows(
      "UTC",
      {
          {"every 30 mn during office from 10:15 to 11:00", "2027-01-11T10:15 2027-01-11T10:45 2027-01-12T10:15"},
          {"every 30 mn from 10:15 to 11:00 during office", "2027-01-11T10:15 2027-01-11T10:45 2027-01-12T10:15"},
          {"every hour during office during nights", "2027-01-12T09:00 2027-01-12T10:00 2027-01-13T09:00"},
          {"every hour on [fri 22:00 - 02:00] during [sat 01:00 - 03:00]",
           "2027-01-09T01:00 2027-01-09T02:00 2027-01-16T01:00"},
          {"every 2 hours from 22:00 to 02:00 on friday",
           "2027-01-08T22:00 2027-01-09T00:00 2027-01-09T02:00 2027-01-15T22:00"},
          {"every 2 hours [office [sat] 16:00 - 19:00]",
           "2027-01-09T16:00 2027-01-09T18:00 2027-01-11T16:00 2027-01-12T16:00"},
          {"every [fri 22:00 - 02:00] at 01:00", "2027-01-09T01:00 2027-01-16T01:00"},
      });
}

TEST_CASE("ranges of days and dates") {
  check_rows("UTC", {
                        {"every day on [#30 - #-1] from 2027-01-31", "2027-01-31T00:00 2027-03-30T00:00"},
                        {"every day on [#-1 - #1]", "2027-01-31T00:00 2027-02-01T00:00 2027-02-28T00:00"},
                        {"every day on [29-Feb - 1-Mar]", "2027-03-01T00:00 2028-02-29T00:00 2028-03-01T00:00"},
                        {"every day on [31-Dec-2027 - 1-Jan]", "2027-12-31T00:00 2028-01-01T00:00 end"},
                        {"every day not [25-Dec - easter]", "2027-03-29T00:00"},
                        {"every day on [15-Apr - easter]", "2028-04-15T00:00 2028-04-16T00:00 2030-04-15T00:00"},
                        {"every day on [next sunday]", "2027-01-10T00:00 end"},
                    });
}

TEST_CASE("offsets, anchors and ends") {
  check_rows("UTC", {
                        {"every hour at minute 10 and 40", "2027-01-08T16:40 2027-01-08T17:10"},
                        {"every minute at second 10 and 40", "2027-01-08T16:20:40 2027-01-08T16:21:10"},
                        {"every hour at :15 from 09:30 to 11:00", "2027-01-09T10:15 2027-01-10T10:15"},
                        {"every 5 hours at :15", "2027-01-08T20:15 2027-01-09T01:15"},
                        {"every 2 hours at :15 from now", "2027-01-08T18:15 2027-01-08T20:15"},
                        {"every 6 hours at 19:00", "2027-01-08T19:00 2027-01-09T01:00"},
                        {"every hour from now for 2 hours", "2027-01-08T17:20:30 end"},
                        {"every 4 hours until 01:00", "2027-01-08T20:00 2027-01-09T00:00 end"},
                        {"every month from 1-Dec until 15-Jan", "2027-12-01T00:00 2028-01-01T00:00 end"},
                        {"every day from 1970-01-01 20828 times", "2027-01-09T00:00 end"},
                        {"every 2 s from 2026-12-16 1000000 times until 2027-01-08", "end"},
                    });
}

TEST_CASE("a rare rule is found, and one that never fires ends") {
  check_rows("America/New_York", {
                                     {"every [feb #29 sun] from 2089-01-01", "2128-02-29T00:00"},
                                     {"every day on easter on 22-Mar", "2285-03-22T00:00 2353-03-22T00:00"},
                                     {"every day not [2027-01-01 - 9000-01-01]", "9000-01-02T00:00"},
                                     {"every hour on [mon 09:00 - 10:00] not [[2027-01-01 - 3000-01-01 08:00 - 11:00]]",
                                      "3000-01-06T09:00"},
                                     {"every 2 hours [11:00 - 11:30] from 2027-01-08 00:00", "end"},
                                     {"every 48 hours [01:00 - 01:30] from 00:00", "2027-03-15T01:00"},
                                     {"every 48 hours [jan 01:00 - 01:30] from 00:00", "end"},
                                     {"every 48 hours [11:00 - 11:30] from 00:00", "end"},
                                     {"every 1009 s not [[mon - sun 00:00 - 24:00]] from now", "end"},
                                     {"every hour on [mon 09:00 - 10:00] not [[mon 08:00 - 11:00] easter]", "end"},
                                     {"every 2 months on [feb #30]", "end"},
                                     {"every day not [jan - dec] else next", "end"},
                                     {"* 2 8-14 3 */7", "end"},
                                     {"0 0 0 1 1 * 9999", "9999-01-01T00:00 end"},
                                 });
}

TEST_CASE("ticks that drift slowly are found where they first meet a window") {
  const Setting utc;
  const Instant anchor = utc.at("2027-01-08 00:00");
  for (const int period : {86'399, 86'401, 43'201, 10'007, 604'801, 1'000'003}) {
    Instant expected = anchor;
    const auto meets = [](Instant at) {
      const auto day = std::chrono::floor<std::chrono::days>(at - std::chrono::hours{1});
      const Duration since_midnight = at - day - std::chrono::days{1};
      return std::chrono::weekday{day}.iso_encoding() <= 5 && abs(since_midnight) <= std::chrono::seconds{1};
    };
    do expected += std::chrono::seconds{period};
    while (!meets(expected) || expected < anchor + std::chrono::days{30});
    const std::string phrase =
        fmt::format("every {} s on [[mon - fri 23:59:59 - 00:00:01]] from 2027-01-08 00:00", period);
    CAPTURE(phrase);
    CHECK(iso(utc.timeline(phrase, "2027-02-07").next_after({}).value().at) == iso(expected));
  }
}

TEST_CASE("the calendar ends with the year 9999") {
  for (const char* zone : {"Pacific/Kiritimati", "Pacific/Pago_Pago"}) {
    check_rows(zone, {
                         {"every second from 9999-12-31 23:59:58", "9999-12-31T23:59:58 9999-12-31T23:59:59 end"},
                         {"every 7 s from 9999-12-31 23:59:50", "9999-12-31T23:59:50 9999-12-31T23:59:57 end"},
                         {"every 7972 years from 2027-12-31", "2027-12-31T00:00 9999-12-31T00:00 end"},
                         {"every 7973 years from 2027-12-31", "2027-12-31T00:00 end"},
                         {"every 400000 weeks from 2027-01-09", "2027-01-09T00:00 9693-02-28T00:00 end"},
                         {"in 7973 years", "end"},
                     });
  }
}

TEST_CASE("clauses that do not fit are refused") {
  const auto [phrase, expected] = GENERATE(table<std::string, std::string>({
      {"every day not ofice", "ofice: unknown set 'ofice' (did you mean 'office'?)"},
      {"every day not strikes", "strikes: unknown set 'strikes' (define it in the plan, as in 'strikes: [sat sun]')"},
      {"every tusday", "tusday: expected a unit, a weekday or a month, found 'tusday' (did you mean 'tuesday'?)"},
      {"every day zone Europe/Pari", "Europe/Pari: unknown time zone 'Europe/Pari' (did you mean 'Europe/Paris'?)"},
      {"every year on off",
       "off: a yearly rule names a day but no month (name the month, as in 'in december', or write 'every month')"},
      {"every [off break]",
       "[off break]: a range of dates beside weekdays in one block is ambiguous (for the weekdays within the range, "
       "write '[WEEKDAYS] during [RANGE]'; for the weekdays as well as the range, '[[WEEKDAYS] RANGE]')"},
      {"every hour not [[office dec]]",
       "[[office dec]]: a group cannot hold both a group and other items (groups are one level deep: write each as "
       "a clause of its own)"},
  }));
  Diagnostics diagnostics;
  CHECK_FALSE(Setting{"UTC", definitions}.compile(phrase, diagnostics));
  CHECK(spell_out(diagnostics, phrase) == expected + "\n");
}

TEST_CASE("a tree that the grammar would refuse is refused") {
  const ast::Every hourly{std::chrono::hours{1}};
  for (const ast::Rule& rule : {ast::Rule{ast::Every{Duration{}}}, ast::Rule{.head = hourly, .at = {{}}},
                                ast::Rule{.head = hourly, .offsets = ast::Offsets{.values = {64}}},
                                ast::Rule{.head = ast::AtStartup{}, .from = ast::Moment{}}}) {
    Diagnostics diagnostics;
    CHECK_FALSE(Schedule::compile({{rule}}, {}, diagnostics));
    CHECK(spell_out(diagnostics, "") == ": the clauses of this rule do not fit together\n");
  }
}

/// `s0: [s1 s1]`, `s1: [s2 s2]` and so on, each twice the size of the next if it were written out.
std::string doubling_names(int levels) {
  std::string text;
  for (int level = 0; level + 1 < levels; ++level) text += fmt::format("s{}: [s{} s{}]\n", level, level + 1, level + 1);
  return text + fmt::format("s{}: [[mon 09:00] 1-May]\n", levels - 1);
}

TEST_CASE("faults among named sets are reported once") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"own: [mon OWN]", "OWN: the set 'own' contains itself (give the new set a name of its own)"},
      {"aa: [bb]\nbb: [[cc]]\ncc: [aa]\ndd: [bb]",
       "aa: the set 'aa' contains itself (aa contains bb contains cc contains aa)"},
      {"quiet: [sun]\nall: [quite]", "quite: unknown set 'quite' (did you mean 'quiet'?)"},
      {doubling_names(33), "s32: sets are nested more than 32 deep, which is the limit"},
  }));
  Diagnostics diagnostics;
  static_cast<void>(library_of(text, diagnostics));
  CHECK(spell_out(diagnostics, text) == expected + "\n");
}

TEST_CASE("large and deeply shared sets work") {
  std::string text = doubling_names(32) + "dates: [";
  for (int index = 0; index < 10'000; ++index) text += fmt::format("{}-01-{:02} ", 2027 + index / 20, 1 + index % 20);
  text += "]\nseconds-of-day: [";
  for (int index = 0; index < 10'000; ++index)
    text += fmt::format("{:02}:{:02}:{:02} ", index / 600, index / 10 % 60, index % 10);
  const Setting setting{"UTC", text + "]\n"};
  CHECK(setting.first(setting.timeline("every day on s0", friday), 2) == "2027-01-11T09:00 2027-01-18T09:00");
  CHECK(setting.first(setting.timeline("every day not dates", friday), 1) == "2027-01-21T00:00");
  CHECK(setting.first(setting.timeline("every [jan #5] not dates", friday), 1) == "2527-01-05T00:00");
  const Timeline dense = setting.timeline("every day on seconds-of-day", friday);
  CHECK(dense.count(setting.at("2027-02-01"), setting.at("2027-03-01")) == 280'000);
}

TEST_CASE("names that repeat sets which are nearly alike do not multiply them") {
  std::string text = "aa: [5th monday of feb]\nbb: [5th tuesday of feb]\ns0: [aa bb]\n";
  for (int level = 1; level < 30; ++level) text += fmt::format("s{0}: [s{1} s{1} s{1} s{1}]\n", level, level - 1);
  const Setting setting{"UTC", text};
  CHECK(setting.first(setting.timeline("every day on s29", friday), 2) == "2028-02-29T00:00 2044-02-29T00:00");
}

TEST_CASE("among very many groups and names, those of a day are found") {
  std::string text;
  std::string dated;
  std::string yearly;
  std::string names;
  for (int index = 0; index < 3'000; ++index) {
    const std::string date = fmt::format("{}-12-{:02}", 2027 + index / 2, 25 + index % 2);
    text += fmt::format("d{}: [{} substituted]\n", index, date);
    names += fmt::format("d{} ", index);
    dated += fmt::format("[{} 09:{:02}] ", date, index % 60);
    yearly += fmt::format("[{}-{} 10:{:02}] ", 1 + index % 28, index % 2 == 0 ? "Mar" : "Oct", index / 28 % 60);
  }
  const Setting setting{"UTC",
                        fmt::format("{}dated: [{}]\nyearly-times: [{}]\nnames: [{}]", text, dated, yearly, names)};
  for (const auto& [phrase, count, expected] : std::initializer_list<std::tuple<const char*, int, const char*>>{
           {"every day on dated from 3526-01-01", 3, "3526-12-25T09:58 3526-12-26T09:59 end"},
           {"every day on names", 5,
            "2027-12-25T00:00 2027-12-26T00:00 2027-12-27T00:00 2027-12-28T00:00 2028-12-25T00:00"},
           {"every day on yearly-times from 2027-03-27 10:59", 2, "2027-03-27T10:59 2027-10-02T10:00"},
           {"every day on dated not dated", 1, "end"},
           {"every day on yearly-times not yearly-times", 1, "end"},
           {"every day on names not names", 1, "end"},
       }) {
    CAPTURE(phrase);
    CHECK(setting.first(setting.timeline(phrase, friday), count) == expected);
  }
}

TEST_CASE("sets that are nearly alike keep their own meanings") {
  const Setting setting;
  for (const auto& [set, expected] : std::initializer_list<std::pair<const char*, const char*>>{
           {"[[mon 09:00] 1-May]", "2027-01-11T09:00"},
           {"[[mon 10:00] 1-May]", "2027-01-11T10:00"},
           {"[[mon 09:00] 9-Jan]", "2027-01-09T00:00"},
           {"[[mon 09:00] 10-Jan]", "2027-01-10T00:00"},
           {"[1-May [mon 09:00]]", "2027-01-11T09:00"},
       }) {
    CAPTURE(set);
    CHECK(setting.first(setting.timeline(std::string{"every day on "} + set, friday), 1) == expected);
  }
}

TEST_CASE("a plan's set hides an outer one only from the plan") {
  Diagnostics diagnostics;
  Setting setting{"UTC", "inner: [mon]\nouter: [inner]"};
  setting.vocabulary.sets = library_of("inner: [tue]", diagnostics, setting.vocabulary.sets);
  CHECK(setting.first(setting.timeline("every day on inner", friday), 1) == "2027-01-12T00:00");
  CHECK(setting.first(setting.timeline("every day on outer", friday), 1) == "2027-01-11T00:00");
}

}  // namespace
}  // namespace sched::test
