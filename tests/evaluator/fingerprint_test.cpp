// What a schedule tells the runtime about its rules, without their syntax.
#include <map>

#include "phrases.hpp"

namespace sched::test {
namespace {

std::shared_ptr<const Schedule> compiled(const Setting& setting, const std::string& phrase) {
  return setting.timeline(phrase, "2027-01-01").schedule();
}

// A plan of cron jobs keeps one for each distinct rule, and nothing else for it.
static_assert(sizeof(Schedule) <= 152);

constexpr const char* days_off = "off: [sat sun feasts]\nfeasts: [25-Dec 1-Jan]\nrest: [1-Jan sun 25-Dec sat]";

TEST_CASE("spellings of one meaning have one fingerprint, and other meanings have others") {
  const Setting setting{"Europe/Paris", days_off};
  std::map<std::uint64_t, std::string> known;
  for (const std::vector<std::string>& alike : std::initializer_list<std::vector<std::string>>{
           {"in 1 s", "in 1 sec", "in 1000 ms zone Asia/Tokyo"},
           {"in 1 day"},
           {"in 24 hours"},
           {"at startup", "@reboot"},
           {"every day not off", "every day not rest", "daily except [sat - sun 1-Jan 25-Dec]"},
           {"every day on off"},
           {"every day not [[off]]"},
           {"every day not feasts not [sat sun]", "every day not [sun sat] not feasts"},
           {"every day on [mon - wed] at 9:00 and 17:00", "every [wed mon tue] at 5pm and 9am"},
           {"every day on [#30 - #2 nov - jan]", "every day on [#1 #2 #30 #31 jan nov dec]"},
           {"0 9 * * 1-5", "0 9 * * mon-fri", "0 9 * * 1,2,3,4,5 zone europe/paris"},
           {"0 9 * * 1-5 zone UTC"},
           {"0 * * * *", R"(kubernetes "@hourly")", R"(spring "0 0 * * * ?")"},
           {R"(oncalendar "hourly")", R"(oncalendar "*-*-* 0..23:0")"},
           {R"(quartz "0 0 * * * ?")"},
           {R"(oncalendar "*:0:0.5")"},
           {R"(oncalendar "hourly CEST")"},
           {R"(quartz "0 0 0 LW * ?")"},
           {R"(quartz "0 0 0 L-1W * ?")"},
           {R"(jenkins "H * * * *")", "~ * * * *", "0~59 * * * *"},
           {"0~58 * * * *"},
           {"rate(2 hours)", "@every 2h"},
           {"0 0-23 * * *"},
           {"every day with [a: 1 b: 2]", "every day with [B: 2 a: 1]"},
           {"every day with [a: 2 b: 1]"},
           {"every day"},
           {"every day 3 times"},
           {"every day for 3 days"},
           {"every day from 2027-02-01"},
           {"every day until 2027-02-01"},
           {"every day also at startup"},
           {"every hour at :15"},
           {"every hour"},
       }) {
    CAPTURE(alike.front());
    const std::uint64_t fingerprint = compiled(setting, alike.front())->fingerprint();
    CHECK(known.emplace(fingerprint, alike.front()).first->second == alike.front());
    for (const std::string& phrase : alike) {
      CAPTURE(phrase);
      const auto schedule = compiled(setting, phrase);
      CHECK(schedule->fingerprint() == fingerprint);
      const ScheduleText text = schedule->text();
      CHECK(compiled(Setting{text.zone, text.sets}, text.rules)->fingerprint() == fingerprint);
    }
  }
}

TEST_CASE("fingerprints are stored, so they never change") {
  const Setting setting{"Europe/Paris", days_off};
  CHECK(compiled(setting, "0 9 * * 1-5")->fingerprint() == 0x133d20549d1c1170U);
  const auto schedule =
      compiled(setting, "every 2 weeks not off else next at 9am from 2027-01-04 with [a: 1] also in 1 s");
  CHECK(schedule->fingerprint() == 0x36833fcb9d89c41eU);
  CHECK(schedule->own_fingerprint() == 0x2a83e83e208cb535U);
}

TEST_CASE("the default zone and named sets count only where they bear on a run") {
  const Setting one{"Europe/Paris", "off: [sun]"};
  const Setting other{"Asia/Tokyo", "off: [sat]"};
  for (const auto& [phrase, same] :
       std::initializer_list<std::pair<const char*, bool>>{{"in 1 s", true},
                                                           {"at 2027-06-01T09:00:00Z", true},
                                                           {"at startup", true},
                                                           {"every 7 mn from now for 1 h", true},
                                                           {"0 9 * * * zone UTC", true},
                                                           {"in 1 day", false},
                                                           {"at 2027-06-01 09:00", false},
                                                           {"0 9 * * *", false},
                                                           {"every 7 mn", false},
                                                           {"every day not off zone UTC", false}}) {
    CAPTURE(phrase);
    CHECK((compiled(one, phrase)->fingerprint() == compiled(other, phrase)->fingerprint()) == same);
    CHECK(compiled(one, phrase)->own_fingerprint() == compiled(other, phrase)->own_fingerprint());
  }
  CHECK(compiled(one, "at 9am zone UTC")->own_fingerprint() != compiled(one, "at 9am")->own_fingerprint());
}

TEST_CASE("a schedule's text keeps a hidden set apart from the one that hides it") {
  Diagnostics diagnostics;
  Setting setting{"UTC", "inner: [mon]\nouter: [inner]"};
  setting.vocabulary.sets = library_of("inner: [tue]", diagnostics, setting.vocabulary.sets);
  const auto schedule = compiled(setting, "every day on outer not inner");
  const ScheduleText text = schedule->text();
  CHECK(text.sets == "inner: [tue]\ninner.2: [mon]\nouter: [inner.2]\n");
  CHECK(compiled(Setting{text.zone, text.sets}, text.rules)->fingerprint() == schedule->fingerprint());
}

TEST_CASE("a rule is for a single day, or at a fixed time") {
  const Setting setting;
  for (const auto& [phrase, single_day, fixed_time] :
       std::initializer_list<std::tuple<const char*, bool, bool>>{{"in 1 s", true, true},
                                                                  {"this friday at 9am", true, true},
                                                                  {"thursday, february 18th at 9am", true, true},
                                                                  {"every friday for 1 week", false, true},
                                                                  {"every hour this saturday", false, false},
                                                                  {"every 2 hours", false, true},
                                                                  {"30 2 * * *", false, true},
                                                                  {"*/30 2 * * *", false, false}}) {
    CAPTURE(phrase);
    const auto schedule = compiled(setting, compiled(setting, phrase)->canonical());
    CHECK(schedule->is_single_day(0) == single_day);
    CHECK(schedule->is_fixed_time(0) == fixed_time);
  }
  const Timeline friday = setting.timeline("this friday at 9am and 5pm", "2027-01-06");
  CHECK(friday.latest_one_off({}, setting.at("2027-02-01"))->at == setting.at("2027-01-08 17:00"));
}

TEST_CASE("what a far search found does not hide an earlier occurrence") {
  const Setting setting;
  const auto schedule = compiled(setting, "every day on [2100-01-01 3000-01-01 5000-01-01] also at startup");
  for (const auto& [after, next] : {std::pair{"3500-01-01", "5000-01-01"},
                                    {"2027-01-01", "2100-01-01"},
                                    {"2200-01-01", "3000-01-01"},
                                    {"3100-01-01", "5000-01-01"},
                                    {"4000-01-01", "5000-01-01"}}) {
    CHECK(Timeline{schedule, setting.at("2027-01-01")}.next_after(setting.at(after))->at == setting.at(next));
  }
}

}  // namespace
}  // namespace sched::test
