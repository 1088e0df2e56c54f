#include <array>

#include "plan/loading.hpp"

namespace sched::plan::testing {
namespace {

/// In Paris, at 09:44 on Thursday 10 June 2027.
std::string moment_read(const std::string& text, Side side, bool end_of_day = false) {
  using namespace std::chrono;
  const Zone zone = settings().zones->find("Europe/Paris").value();
  Reports reports;
  const auto at = read_moment({"m", text}, zone, sys_days{2027y / 6 / 10} + 7h + 44min, end_of_day, reports, side);
  return at ? zone.iso(*at).substr(0, 16) : reports.at(0).message;
}

TEST_CASE("a moment that leaves its day open is on the side that is asked for") {
  for (const auto& [text, past, nearest, future] : std::vector<std::array<std::string, 4>>{
           {"june 9 09:00", "2027-06-09T09:00", "2027-06-09T09:00", "2028-06-09T09:00"},
           {"june 10 23:00", "2027-06-10T23:00", "2027-06-10T23:00", "2027-06-10T23:00"},
           {"june 11", "2026-06-11T00:00", "2027-06-11T00:00", "2027-06-11T00:00"},
           {"dec 25", "2026-12-25T00:00", "2026-12-25T00:00", "2027-12-25T00:00"},
           {"feb 29", "2024-02-29T00:00", "2028-02-29T00:00", "2028-02-29T00:00"},
           {"easter", "2027-03-28T00:00", "2027-03-28T00:00", "2028-04-16T00:00"},
           {"monday 9am", "2027-06-07T09:00", "2027-06-07T09:00", "2027-06-14T09:00"},
           {"thursday", "2027-06-10T00:00", "2027-06-10T00:00", "2027-06-17T00:00"},
           {"friday", "2027-06-04T00:00", "2027-06-11T00:00", "2027-06-11T00:00"},
           {"09:00", "2027-06-10T09:00", "2027-06-10T09:00", "2027-06-11T09:00"},
           {"23:00", "2027-06-09T23:00", "2027-06-10T23:00", "2027-06-10T23:00"}}) {
    CAPTURE(text);
    CHECK(moment_read(text, Side::past) == past);
    CHECK(moment_read(text, Side::nearest) == nearest);
    CHECK(moment_read(text, Side::future) == future);
  }
  CHECK(moment_read("june 9", Side::ahead) == "2028-06-09T00:00");
  CHECK(moment_read("09:00", Side::ahead) == "2027-06-10T09:00");
}

TEST_CASE("any other moment is the same on every side") {
  const Side side = GENERATE(Side::ahead, Side::future, Side::past, Side::nearest);
  for (const auto& [text, first, last] :
       std::vector<std::array<std::string, 3>>{{"Yesterday", "2027-06-09T00:00", "2027-06-09T23:59"},
                                               {"yesterday 9am", "2027-06-09T09:00", "2027-06-09T09:00"},
                                               {"9am yesterday", "2027-06-09T09:00", "2027-06-09T09:00"},
                                               {"0 days ago", "2027-06-10T00:00", "2027-06-10T23:59"},
                                               {"7 days ago", "2027-06-03T00:00", "2027-06-03T23:59"},
                                               {"a week ago", "2027-06-03T00:00", "2027-06-03T23:59"},
                                               {"20 weeks ago at 9am", "2027-01-21T09:00", "2027-01-21T09:00"},
                                               {"24 hours ago", "2027-06-09T09:44", "2027-06-09T09:44"},
                                               {"90mn ago", "2027-06-10T08:14", "2027-06-10T08:14"},
                                               {"Next monday", "2027-06-14T00:00", "2027-06-14T23:59"},
                                               {"2030-06-09", "2030-06-09T00:00", "2030-06-09T23:59"}}) {
    CAPTURE(text);
    CHECK(moment_read(text, side) == first);
    CHECK(moment_read(text, side, true) == last);
  }
  CHECK(moment_read("2 hours ago at 9am", side) == "only whole days ago take more words");
  CHECK(moment_read("30000 days ago", side) == "there is no such date");
}

}  // namespace
}  // namespace sched::plan::testing
