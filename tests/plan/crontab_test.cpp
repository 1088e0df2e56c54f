#include "loading.hpp"

namespace sched::plan::testing {
namespace {

Settings crontab_settings(CrontabOptions options = {}, Purpose purpose = Purpose::preview) {
  Settings with = settings(purpose);
  with.crontab = std::move(options);
  return with;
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
  CHECK(plan.jobs.at(0).spec->task->scope->env.entries() == Variables::Entries{{"A", value}});
}

TEST_CASE("A crontab converts line by line, however it was saved") {
  const std::string end = GENERATE("\n", "\r\n", "\r");
  std::string crontab = "\xEF\xBB\xBF";
  for (const char* line : {"#15 is a comment", "", " 09,39\t*  * * MON-fri\ta", "SHELL=/bin/bash", "CRON_TZ=Asia/Tokyo",
                           "HOME=/srv", "LOGNAME=x", "@reboot b%c", "CRON_TZ="}) {
    crontab += line + end;
  }
  const Conversion conversion = convert(text(crontab), settings());
  CHECK(said(conversion.reports).empty());
  CHECK(conversion.text == R"(folder "~"
;15 is a comment

09,39 * * * MON-fri do shell "a" overlap allow
env SHELL "/bin/bash"
zone Asia/Tokyo
env HOME "/srv"
folder "/srv"
@reboot do %/bin/bash "-c" "b" input "c\n" overlap allow
zone UTC
)");
  CHECK(names(sound(crontab, crontab_settings())) == names(sound(conversion.text, settings(Purpose::preview))));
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
       "p:2:11: error: unknown time zone 'Europe/Pariss'\n  hint: did you mean 'Europe/Paris'?\n"},
      {"CRON_TZ=UTC do x", "p:1:9: error: unknown time zone 'UTC do x'\n"},
      {"@daily root true",
       "p:1:8: warning: 'root' is run as a command\n  hint: if this crontab has a user column, add --system\n"},
      {"0 0 3 * * * true",
       "p:1:11: warning: '*' is run as a command\n"
       "  hint: a crontab's line has five time fields; for seconds, write a plan\n"},
      {"@every 5m true",
       "p:1:1: error: cron has no '@every'\n  hint: in a plan, write it as in: @every 5m do \"command\"\n"},
      {"@daily date +%F",
       "p:1:8: warning: this command ends at its first '%', and the rest is its standard input\n"
       "  hint: to pass a '%' on, write '\\%'\n"},
      {"A.B=1", "p:1:1: warning: the variable 'A.B' is left out: a shell cannot read that name\n"},
      {std::string{"\xFF\xFE#\0", 4},
       "p:1:4: error: this is UTF-16 or binary data, not UTF-8 text\n  hint: save the file as UTF-8\n"},
  }));
  CHECK(said(convert(text(crontab), settings()).reports) == reports);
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

TEST_CASE("Another user's job is taken only when asked for") {
  const std::string crontab = "@daily first-user a\n@hourly second-user b";
  CHECK(sound(crontab, crontab_settings({.system = true, .all_users = true})).jobs.size() == 2);
  CHECK(convert(text(crontab), crontab_settings({.system = true, .user = "second-user"})).text ==
        "folder \"~\"\n; left out: a job of the user first-user\n@hourly do shell \"b\" overlap allow\n");
  CHECK(said(convert(text("@daily first-user a"), crontab_settings({.system = true})).reports) ==
        "p:1:8: error: this job is for the user 'first-user', and sched never switches user\n"
        "  hint: take that user's jobs with --user first-user, and run them as first-user\n");
  CHECK(said(convert(text("@daily /bin/a b"), crontab_settings({.system = true})).reports) ==
        "p:1:8: error: '/bin/a' is not a user name\n  hint: if this crontab has no user column, leave out --system\n");
}

}  // namespace sched::plan::testing
