#include "loading.hpp"
#include "sched/os/account.hpp"

namespace sched::plan::testing {
namespace {

Settings crontab_settings(CrontabOptions options = {}, Purpose purpose = Purpose::preview) {
  Settings with = settings(purpose);
  with.crontab = std::move(options);
  return with;
}

/// What a converted crontab starts with.
std::string preamble(const std::string& user = user_name()) {
  return fmt::format("folder \"~\"\nenv LOGNAME \"{}\"\nenv SHELL \"/bin/sh\"\n", user);
}

}  // namespace

TEST_CASE("A crontab's command and input reach the shell as cron would pass them") {
  const auto [written, command, input] = GENERATE(table<std::string, std::string, std::string>({
      {R"(echo "a  b" '{' # c; d)", R"(echo "a  b" '{' # c; d)", ""},
      {R"(date +\%F \! \\ \n)", R"(date +%F \! \ \n)", ""},
      {R"(cat%one%%two\%\n)", "cat", "one\n\ntwo%\\n\n"},
      {R"(cat\\%a\\%)", R"(cat\)", "a\\\\\n"},
      {"cat %", "cat ", ""},
      {"echo a \t ", "echo a", ""},
      {"echo a\\  ", "echo a\\ ", ""},
      {"7z a A=b\\", "7z a A=b\\", ""},
  }));
  const Plan plan = sound("0 3 * * * " + written, crontab_settings());
  const ast::Action action = *plan.jobs.at(0).spec->task->action();
  const auto& shell = std::get<ast::Shell>(action.step.value);
  CHECK(shell.command.text == command);
  CHECK(shell.input.value_or(ast::Value{}).text == input);
  CHECK(action.options.overlap == ast::Overlap::allow);
}

TEST_CASE("A crontab's variables lose their quotes and nothing else") {
  const auto [line, value] = GENERATE(table<std::string, std::string>({
      {"A=b", "b"},
      {"  A = b  c \t", "b  c"},
      {"A=\" b \" ", " b "},
      {"'A'='say \"$B\"'", "say \"$B\""},
      {"A=b # c%d\\", "b # c%d\\"},
      {"A=\"\"", ""},
      {"A=", ""},
  }));
  const Plan plan = sound(line + "\n@daily true", crontab_settings());
  CHECK(plan.jobs.at(0).spec->task->scope->env.entries() ==
        Variables::Entries{{"A", value}, {"LOGNAME", user_name()}, {"SHELL", "/bin/sh"}});
}

TEST_CASE("A crontab converts line by line, however it was saved") {
  const std::string end = GENERATE("\n", "\r\n", "\r");
  std::string crontab = "\xEF\xBB\xBF";
  for (const char* line : {"#15 is a comment", "", " 09,39\t*  * * MON-fri\ta", "SHELL=/bin/bash", "CRON_TZ=Asia/Tokyo",
                           "HOME=/srv", "LOGNAME=x", "@reboot b%c", "CRON_TZ="}) {
    crontab += line + end;
  }
  const Conversion conversion = convert({text(crontab)}, settings());
  CHECK(said(conversion.reports) ==
        "p:5:1: warning: Debian's cron ignores CRON_TZ; sched follows it, as cronie does\n");
  CHECK(conversion.text == preamble() + R"(;15 is a comment

09,39 * * * MON-fri do shell "a" overlap allow
env SHELL "/bin/bash"
zone Asia/Tokyo
env HOME "/srv"
folder "/srv"
@reboot do %/bin/bash "-c" "b" input "c\n" overlap allow
zone UTC
)");
  CHECK(names(load({text(crontab)}, crontab_settings())) == names(sound(conversion.text, settings(Purpose::preview))));
}

TEST_CASE("What is wrong with a crontab is reported in the crontab") {
  const auto [crontab, reports] = GENERATE(table<std::string, std::string>({
      {"# x\n0 3 * *", "p:2:1: error: expected five time fields and a command, or NAME=value\n"},
      {"a b c d e f", "p:1:1: error: expected five time fields and a command, or NAME=value\n"},
      {"0 3\u200b * * * a",
       "p:1:4: error: expected a time field, found a zero-width space (U+200B)\n  hint: delete it\n"},
      {"0 3 * * *\n", "p:1:10: error: expected a command\n"},
      {"A=\"b\" # c",
       "p:1:3: error: a value that starts with a quote must end with it\n"
       "  hint: cron allows nothing after the closing quote, not even a comment\n"},
      {"\nCRON_TZ = Europe/Pariss",
       "p:2:1: warning: Debian's cron ignores CRON_TZ; sched follows it, as cronie does\n"
       "p:2:11: error: unknown time zone 'Europe/Pariss'\n  hint: did you mean 'Europe/Paris'?\n"},
      {"CRON_TZ=UTC do x",
       "p:1:1: warning: Debian's cron ignores CRON_TZ; sched follows it, as cronie does\n"
       "p:1:9: error: unknown time zone 'UTC do x'\n  hint: zones have IANA names, such as 'Europe/Paris'\n"},
      {"@daily root true",
       "p:1:8: warning: 'root' is run as a command\n  hint: if this crontab has a user column, add --system\n"},
      {"@daily -x true", "p:1:8: error: expected a command, or one of the flags -n, -q and -s before it\n"},
      {"RANDOM_DELAY=1h", "p:1:14: error: RANDOM_DELAY takes minutes, from 0 to 1440\n"},
      {"@daily echo \xE9t\xE9", "p:1:13: error: the byte 0xE9 is not valid UTF-8\n  hint: save the text as UTF-8\n"},
      {"@every 5m true",
       "p:1:1: error: cron has no '@every'\n  hint: in a plan, write it as in: @every 5m do \"command\"\n"},
      {"@daily date +%F",
       "p:1:8: warning: this command ends at its first '%', and the rest is its standard input\n"
       "  hint: to pass a '%' on, write '\\%'\n"},
      {"A.B=1", "p:1:1: warning: the variable 'A.B' is left out: a shell cannot read that name\n"},
      {std::string{"\xFF\xFE#\0", 4},
       "p:1:4: error: this is UTF-16 or binary data, not UTF-8 text\n  hint: save the file as UTF-8\n"},
  }));
  CHECK(said(convert({text(crontab)}, settings()).reports) == reports);
}

TEST_CASE("Errors and warnings about cron fields point at the crontab's field") {
  const Reports reports =
      load({text("A=1\n0\t\t25 * * * a\n  0   */7 * * * b\nevery day at 9 am c")}, crontab_settings({}, Purpose::check))
          .reports;
  REQUIRE(reports.size() >= 3);
  CHECK(std::pair{reports[0].line, reports[0].column} == std::pair<std::size_t, std::size_t>{2, 4});
  CHECK(std::pair{reports[1].line, reports[1].column} == std::pair<std::size_t, std::size_t>{3, 7});
  CHECK(reports[1].severity == Severity::warning);
  CHECK(reports[2].line == 4);
}

TEST_CASE("A shell that cannot run is reported once, where it is set") {
  CHECK(said(load({text("SHELL=/no/such\n@daily a\n@hourly b")}, crontab_settings({}, Purpose::run)).reports) ==
        "p:1:7: warning: cannot run '/no/such': no such file or directory\n");
}

TEST_CASE("The lines of other schedulers are refused by name") {
  const auto [line, name] = GENERATE(table<std::string, std::string>({
      {"@monthly 45 cron.monthly run-parts /etc/cron.monthly", "anacrontab"},
      {"1\t5\tcron.daily\trun-parts --report /etc/cron.daily", "anacrontab"},
      {"7 10 logs rotate", "anacrontab"},
      {"*/5 * * * * * * tick", "supercronic"},
      {"0 30 9 * * 1-5 2030 report", "supercronic"},
      {"0 0 9 1 JAN MON-FRI * report", "supercronic"},
      {"0 0 9 * * mon * report", "supercronic"},
      {"0 9 * * * 2030 report", "supercronic"},
      {"0 0 3 * * * true", "supercronic"},
      {"0 0 3 * * SUN true", "supercronic"},
  }));
  const Reports reports =
      load({text(line)}, crontab_settings({.system = GENERATE(false, true), .all_users = true})).reports;
  REQUIRE(reports.size() == 1);
  CHECK(reports[0].severity == Severity::error);
  CHECK(reports[0].message.find(name) != std::string::npos);
}

TEST_CASE("A command that only looks like a field is a command") {
  const std::string command = GENERATE("7z a x", "mon -f", "sunset", "2>&1 x", "sat-solver 5", "2to3");
  CHECK(sound("0 3 * * * " + command, crontab_settings()).jobs.size() == 1);
}

TEST_CASE("Flags and RANDOM_DELAY become options") {
  const std::string crontab =
      "@daily -n a\n@daily -q -s a\n@daily -ns -q b\nRANDOM_DELAY=30\n@daily -n a\nRANDOM_DELAY=0\n@daily c";
  CHECK(convert({text(crontab)}, settings()).text == preamble() + R"(@daily do shell "a" overlap allow
@daily do shell "a"
@daily do shell "b"
env RANDOM_DELAY "30"
@daily do shell "a" overlap allow jitter 30 minutes
env RANDOM_DELAY "0"
@daily do shell "c" overlap allow
)");
  const Jobs jobs = load({text(crontab)}, crontab_settings()).jobs;
  CHECK(jobs.at(0).spec->task->overlap == ast::Overlap::allow);
  CHECK(jobs.at(1).spec->task->overlap == ast::Overlap::skip);
  CHECK(jobs.at(3).spec->jitter() == std::chrono::minutes{30});
  CHECK(names(load({text("RANDOM_DELAY=5\n@daily a")}, crontab_settings())) ==
        names(sound("@daily a", crontab_settings())));
}

TEST_CASE("What Debian's cron reads otherwise is warned of") {
  const auto [fields, column] = GENERATE(table<std::string, std::size_t>({
      {"0 22-2 * * *", 3},
      {"0 1,22-2/2 * * *", 5},
      {"0 0 * * fri-sun", 9},
      {"0 0 * Nov-Feb *", 7},
      {"5/15 * * * *", 1},
      {"0 0 L * *", 5},
      {"0 0 15W * *", 5},
      {"0 0 ? * 1", 5},
      {"0 0 * * 5L", 9},
      {"0 0 * * 5#2", 9},
      {"@DAILY", 1},
      {"0 1–2 * * *", 3},
      {"@daily -n", 8},
      {"*/5 2-22/3 1,15 jul 5-7", 0},
      {"0 0 * jan-JUL Wed", 0},
      {"0 0 * 2-dec sun-sat", 0},
      {"@weekly", 0},
  }));
  const Plan plan = load({text(fields + " true")}, crontab_settings());
  CHECK(plan.jobs.size() == 1);
  REQUIRE(plan.reports.size() == (column == 0 ? 0U : 1U));
  if (column > 0) CHECK(plan.reports[0].column == column);
}

TEST_CASE("Only root runs another user's jobs") {
  const Plan plan = load({text("@daily nobody a\n@daily root b")}, crontab_settings({.system = true}, Purpose::run));
  REQUIRE(has_errors(plan.reports) != is_root());
  if (is_root()) CHECK((plan.jobs.at(0).spec->user() == "nobody" && plan.jobs.at(1).spec->user() == "root"));
}

TEST_CASE("A system crontab's jobs keep their users, and one user's can be picked") {
  const std::string crontab = "@daily first-user a\n@hourly second-user b";
  const Jobs jobs = sound(crontab, crontab_settings({.system = true, .all_users = true})).jobs;
  CHECK((jobs.at(0).spec->user() == "first-user" && jobs.at(1).spec->user() == "second-user"));
  CHECK(convert({text(crontab)}, crontab_settings({.system = true, .user = "second-user"})).text ==
        "user second-user\n" + preamble("second-user") +
            "; left out: a job of the user first-user\n@hourly do shell \"b\" overlap allow\n");
  CHECK(said(convert({text("@daily /bin/a b")}, crontab_settings({.system = true})).reports) ==
        "p:1:8: error: '/bin/a' is not a user name\n  hint: if this crontab has no user column, leave out --system\n");
}

}  // namespace sched::plan::testing
