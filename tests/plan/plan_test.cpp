#include <fstream>

#include "loading.hpp"
#include "sched/grammar/parse.hpp"

#include "support/temporary_folder.hpp"

namespace sched::plan::testing {

TEST_CASE("What is wrong with a plan is reported in place") {
  const auto [plan, reports] = GENERATE(table<std::string, std::string>({
      {"a: daily do print\nA: hourly do print",
       "p:2:1: error: there is already a job named 'A'\n  hint: the first is at p:1\n"},
      {"off: [mon]\n\nOFF: [tue]", "p:3:1: error: there is already a set named 'OFF'\n  hint: the first is at p:1\n"},
      {"f: does [print]\nf: does [prin]",
       "p:2:1: error: there is already a function named 'f'\n  hint: the first is at p:1\n"},
      {"daily do pritn 1", "p:1:10: error: unknown function 'pritn'\n  hint: did you mean 'print'?\n"},
      {"daily do print on-failure alret\nalert: does [print]",
       "p:1:27: error: unknown function 'alret'\n  hint: did you mean 'alert'?\n"},
      {"unused: does [rsync]",
       "p:1:15: error: unknown function 'rsync'\n  hint: to run a file write %rsync, and for a shell command "
       "\"rsync\"\n"},
      {"daily do wait", "p:1:10: error: 'wait' takes 1 argument, found 0\n  hint: for example: wait 5 s\n"},
      {"daily do wait 5", "p:1:15: error: 'wait' takes a duration\n  hint: for example: wait 5 s\n"},
      {"daily do cancel 5", "p:1:17: error: 'cancel' takes a string\n  hint: for example: cancel \"name\"\n"},
      {"daily do plan \"in 5 mn\"", "p:1:15: error: in the job to plan: expected 'do' and an action\n"},
      {"f: func [a] [print :a]\ndaily do f 1 2", "p:2:10: error: 'f' takes at most 1 argument, found 2\n"},
      {"f: does [print]\ndaily do f 1", "p:2:10: error: 'f' takes no arguments, found 1\n"},
      {"daily do print :nmae with [name: 1]", "p:1:16: error: unknown param ':nmae'\n  hint: did you mean 'name'?\n"},
      {"f: func [target] [print :taget]\ndaily do f 1\nhourly do f 2",
       "p:1:25: error: unknown param ':taget'\n  hint: did you mean 'target'?\n"},
      {"f: func [a b] [print]\ng: does [f 1]\ndaily do g",
       "p:3:10: error: 'f' needs the param 'b'\n  hint: pass it as an argument, or add to the job: with [b: "
       "\"value\"]\n"},
      {"f: func [a] [print]\ndaily with [a: 1] also hourly do f",
       "p:2:34: error: 'f' needs the param 'a'\n  hint: only some of the job's rules preset it\n"},
      {"f: does [g]\ng: does [f]",
       "p:2:10: error: 'f' is recursive: f -> g -> f\n"
       "  hint: a function cannot call itself; to repeat it, use a schedule or 'retry'\n"},
      {"daily do get env NO_SUCH_URL\nenv NO_SUCH_URL \"too late\"",
       "p:1:14: error: the environment variable NO_SUCH_URL is not set\n"
       "  hint: export it, or add above the job: env NO_SUCH_URL \"value\"\n"},
      {"daily do %no-such-file",
       "p:1:10: error: cannot run 'no-such-file': no such file or directory\n  hint: it is looked for in /\n"},
      {"daily do print on-failure [x: (print & print)]",
       "p:1:28: error: steps that run at once have no last line to keep\n  hint: name one of them, as in '(x: %a & "
       "%b)'\n"},
      {"daily do %/", "p:1:10: error: cannot run '/': it is not a file\n"},
      {"folder \"/no/such\"", "p:1:8: error: cannot work in '/no/such': no such file or directory\n"},
      {"daily do pritn\nsecond: hourly do pritn",
       "p:1:10: error: unknown function 'pritn'\n  hint: did you mean 'print'?\n"
       "p:2:19: error: unknown function 'pritn'\n  hint: did you mean 'print'?\n"},
  }));
  const Plan loaded = load({text(plan)}, settings(Purpose::check));
  CHECK(said(loaded.reports) == reports);
  CHECK(loaded.jobs.empty());
}

TEST_CASE("Params are filled by arguments, defaults, callers, `with` or every rule's preset") {
  const std::string job = GENERATE("daily do f 1", "daily do f 1 2", "daily do f with [A: 1]", "daily do g 1",
                                   "daily with [a: 1] also hourly with [a: 2] do f", "daily do h with [c: 1]");
  CHECK(sound(job + "\nf: func [a b: 2] [print :a :b]\ng: func [a] [f]\nh: does [print :c]").jobs.size() == 1);
}

TEST_CASE("A host's function takes any arguments, and a plan may redefine what is built in") {
  Settings host = settings();
  host.host_functions = {"Notify"};
  CHECK(sound("daily do notify 1 \"two\" 3 s\nwait: does [print]\ndaily do wait", host).jobs.size() == 2);
  CHECK(first_run(sound("every day on us-holidays do print\nUS-Holidays: [3-Jan]").jobs[0]) ==
        "2027-01-03T00:00:00+00:00");
}

TEST_CASE("Calls that nest too deep or multiply are refused") {
  const auto chain = [](int length, const std::string& body) {
    std::string plan = "f0: does [print]\n";
    for (int n = 1; n < length; ++n) plan += fmt::format(fmt::runtime("f{1}: does [" + body + "]\n"), n - 1, n);
    return said(load({text(plan)}, settings()).reports);
  };
  CHECK(chain(32, "f{0}").empty());
  CHECK(chain(33, "f{0}") == "p:33:1: error: calls can nest 32 deep at most\n");
  CHECK(chain(17, "f{0} f{0}") == "p:17:1: error: 'f16' comes to more than the limit of 100000 steps a run\n");
}

TEST_CASE("What lies outside the text matters by purpose") {
  const std::string plan = "daily do %/no/such\ndaily do get env NO_SUCH_URL";
  CHECK(load({text(plan)}, settings(Purpose::preview)).jobs.size() == 2);
  const Reports reports = load({text(plan)}, settings(Purpose::run)).reports;
  REQUIRE(reports.size() == 2);
  CHECK(reports[0].severity == Severity::warning);
  CHECK(reports[1].severity == Severity::error);
}

TEST_CASE("Zone, env and folder lines hold for the jobs below, in their own text") {
  const Plan plan =
      load({text("daily do print\nzone Asia/Tokyo\nenv A \"1\"\nenv A \"2\"\nfolder \"tmp\"\ndaily do print"),
            text("daily do print")},
           settings());
  REQUIRE(plan.jobs.size() == 3);
  CHECK(first_run(plan.jobs[1]) == "2027-01-02T00:00:00+09:00");
  const Scope& below = *plan.jobs[1].spec->task->scope;
  CHECK(below.folder == "/tmp");
  CHECK(below.env.entries() == Variables::Entries{{"A", "2"}});
  for (const Job& job : {plan.jobs[0], plan.jobs[2]}) {
    CHECK(first_run(job) == "2027-01-02T00:00:00+00:00");
    CHECK(job.spec->task->scope->folder == "/");
    CHECK(job.spec->task->scope->env.entries().empty());
  }
}

TEST_CASE("A job keeps the variables of its line, whatever is set below or in a copy") {
  const Plan plan = load({text("env B \"1\"\ndaily do print\nenv A \"2\"\nenv B \"3\"\ndaily do print")}, settings());
  const Variables& first = plan.jobs.at(0).spec->task->scope->env;
  Variables copy = first;
  copy.set("C", "4");
  CHECK(first.find("A") == nullptr);
  CHECK(first.entries() == Variables::Entries{{"B", "1"}});
  CHECK(copy.entries() == Variables::Entries{{"B", "1"}, {"C", "4"}});
  CHECK(plan.jobs.at(1).spec->task->scope->env.entries() == Variables::Entries{{"A", "2"}, {"B", "3"}});
}

TEST_CASE("Jobs share a spec exactly when they have the same schedule and action") {
  std::string all;
  for (int job = 0; job < 24; ++job) {
    all += "every day at " + std::to_string(job % 3) + ":00 not workday do print " + std::to_string(job % 4) + '\n';
  }
  const Plan plan = load({text(all)}, settings());
  REQUIRE(plan.jobs.size() == 24);
  for (std::size_t a = 0; a < 24; ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      const JobSpec& one = *plan.jobs[a].spec;
      const JobSpec& other = *plan.jobs[b].spec;
      CAPTURE(a, b);
      CHECK(std::tuple{&one == &other, one.schedule == other.schedule, one.task == other.task} ==
            std::tuple{a % 12 == b % 12, a % 3 == b % 3, a % 4 == b % 4});
    }
  }
}

TEST_CASE("Rules that share their clauses each fire as they do alone") {
  const std::vector<std::string> rules{
      "every day at 9am on [sat]",   "every day at 8am on [sat]",        "every day at 9am not [sat]",
      "every day at 9am on [sun]",   "every day at 9am on [#5]",         "every day at 9am on [5-Mar]",
      "every day at 9am on [6-Mar]", "every day [[sat 11:00]]",          "every day [11:00]",
      "every day [11:00 - 13:00]",   "every day at 9am not [[sat jan]]", "every day at 9am not [sat jan]"};
  std::string all;
  for (const std::string& rule : rules) all += rule + " do print\n";
  const Plan plan = load({text(all)}, settings());
  REQUIRE(plan.jobs.size() == rules.size());
  const auto next = [](const Job& job) { return job.timeline(settings().now).next_after(settings().now); };
  for (std::size_t i = 0; i < rules.size(); ++i) {
    CAPTURE(rules[i]);
    CHECK(next(plan.jobs[i]) == next(load({text(rules[i] + " do print")}, settings()).jobs.at(0)));
  }
}

TEST_CASE("Several inputs share their names, and each error is in its own input") {
  const Plan plan = load({text("every day on payday do pay"), text("payday: [#25]\npay: does [print]")}, settings());
  CHECK(first_run(plan.jobs.at(0)) == "2027-01-25T00:00:00+00:00");
  CHECK(said(load({text("a: daily do f", "one"), text("\nq: [us-holiday]\nf: does [pritn]\na: daily do f", "two")},
                  settings())
                 .reports) ==
        "two:2:5: error: unknown set 'us-holiday'\n  hint: did you mean 'us-holidays'?\n"
        "two:3:10: error: unknown function 'pritn'\n  hint: did you mean 'print'?\n"
        "two:4:1: error: there is already a job named 'a'\n  hint: the first is at one:1\n");
}

TEST_CASE("A faulty definition is one error, not one more for each use") {
  const Reports reports =
      load({text("off: [25:99]\nf: does [%]\ndaily not off do f")}, settings(Purpose::check)).reports;
  REQUIRE(reports.size() == 2);
  CHECK(reports[0].line == 1);
  CHECK(reports[1].line == 2);
}

TEST_CASE("A plan names the files that had text when it read them") {
  const sched::testing::TemporaryFolder folder;
  std::ofstream{folder.path / "full.sched"} << "daily do print 1";
  std::ofstream{folder.path / "blank.sched"} << " \n";
  const Plan plan = load({{.name = folder.path}, text("hourly do print 2")}, settings());
  CHECK(plan.files == std::vector{folder.path / "full.sched"});
}

TEST_CASE("A faulty definition is one error, whatever it swallows and however often it is used") {
  const std::string slip = GENERATE("a: [mon\nb: [tue]\nevery day on b do print 1\nevery day on a do print 1",
                                    "a: does [print 1\nb: does [print 2]\ndaily do a\ndaily do b",
                                    "f: function [] [print 1]\nevery day do f");
  CHECK(load({text(slip)}, settings()).reports.size() == 1);
}

TEST_CASE("Jobs share what they say alike") {
  const Plan plan = sound(
      "a: daily do print\nb: daily do print\nc: daily do prin\nd: hourly do print\n"
      "set schedule \"at 9am\" do print\nat 9am do print");
  CHECK(plan.jobs[0].spec == plan.jobs[1].spec);
  CHECK(plan.jobs[0].spec->schedule == plan.jobs[2].spec->schedule);
  CHECK(plan.jobs[0].spec->task == plan.jobs[3].spec->task);
  CHECK(plan.jobs[4].spec->schedule != plan.jobs[5].spec->schedule);
}

TEST_CASE("A shared action takes nothing from the schedule of its first job") {
  const Plan plan = sound("a: this friday at 9am do print \"x\"\nb: every hour do print \"x\"");
  CHECK(plan.jobs[0].spec->schedule->is_single_day(0));
  CHECK_FALSE(plan.jobs[1].spec->task->missed);
}

TEST_CASE("An action that is kept as text comes back as it was read") {
  const std::string action =
      GENERATE("print 1", "\"ls ; x\" timeout 1 h, retry 2 missed all jitter 3 s on-failure print :a",
               "[ ; first\r\n  print {two\n lines}\n  get http://a/b;c\n]\n  overlap queue");
  const std::string job = "daily with [a: 1] do " + action + " ; the end\n";
  Diagnostics none;
  const ast::Action read = *grammar::parse_phrase(job, none).value().action;
  const Plan alone = sound("hourly do prin\n" + job);
  const Plan shared = sound(job + job);
  CHECK_FALSE(alone.jobs[1].spec->task->has_tree());
  CHECK(*alone.jobs[1].spec->task->action() == read);
  CHECK(shared.jobs[1].spec->task->has_tree());
  CHECK(*shared.jobs[1].spec->task->action() == read);
}

TEST_CASE("A function that hides a built-in one governs the calls above it") {
  CHECK(said(load({text("daily do print 1\nprint: does []")}, settings()).reports) ==
        "p:1:10: error: 'print' takes no arguments, found 1\n");
}

TEST_CASE("A plan says which file gave which jobs, and what a twin is named alone") {
  const sched::testing::TemporaryFolder folder;
  std::ofstream{folder.path / "a.sched"} << "daily do print 1\nx: daily do print 1";
  std::ofstream{folder.path / "b.sched"} << "daily do print 1";
  const Plan plan = load({{.name = folder.path}, text("hourly do print 2")}, settings());
  REQUIRE(plan.job_sources.size() == 2);
  CHECK(plan.job_sources[1].path == folder.path / "b.sched");
  CHECK(std::pair{plan.job_sources[1].first, plan.job_sources[1].count} == std::pair<std::size_t, std::size_t>{2, 1});
  CHECK(plan.names_alone == decltype(plan.names_alone){{2, plan.jobs[0].name}});
}

TEST_CASE("A report for a log has the place, and nothing that did not parse") {
  const std::string slip =
      GENERATE("env TOKEN hunter2", "env TOKEN \"a\" hunter2", "TOKEN=hunter2", "hunter2",
               "daily do get http://a/hunter2 header", "daily do get http://a header \"K\" hunter2",
               "daily do get http://a header \"K\" “hunter2”", "env A \"hunter2",
               "daily do post https://me:hunter2@a/b \"x\" retry", "daily do get ftp://a/hunter2",
               "daily with [a: hunter2] do print", "daily do get \"hunter2\"", "daily do print \"\\hunter2\"",
               "daily do plan \"daily do get http://a hunter2\"", "daily do %https://a/hunter2",
               "daily https://a/hunter2", "env TOKEN 'hunter2'", "daily do get http://a overlap hunter2");
  CAPTURE(slip);
  const Reports reports = load({text("\n" + slip)}, settings()).reports;
  REQUIRE_FALSE(reports.empty());
  for (const Report& report : reports) {
    CHECK(log_line(report).starts_with("p:2:"));
    CHECK((log_line(report) + render(redacted(report))).find("hunter2") == std::string::npos);
  }
}

TEST_CASE("An unnamed job keeps its name until it is edited") {
  const auto before = names(sound("daily do print 1\ndaily do print 1\ndaily do print 2"));
  const auto after = names(sound("hourly do print\n\ndaily   do print 1 ; same\r\ndaily do print 3\ndaily do print 1"));
  CHECK(before[0].size() == std::string_view{"job-12345678"}.size());
  CHECK(before[0] != before[1]);
  CHECK(after[1] == before[0]);
  CHECK(after[2] != before[2]);
  CHECK(after[3] == before[1]);

  const auto taken = names(sound("daily do print 1\n" + before[0] + ": hourly do print"));
  CHECK(taken[0].starts_with(before[0]));
  CHECK(taken[0].size() == before[0].size() + 8);
}

TEST_CASE("An added job sees the plan's definitions, in its own zone and folder") {
  const Definitions outer =
      sound("payday: [#25]\nf: func [who] [print :who]\nenv URL \"http://localhost\"").definitions;
  const Plan plan = load_added({"every day on payday not us-holidays do f >> get env URL with [Who: 1]",
                                "Asia/Tokyo",
                                "/tmp",
                                {{"who", "$(x) \"y\""}}},
                               settings(), outer);
  REQUIRE(said(plan.reports).empty());
  const Job& job = plan.jobs.at(0);
  CHECK(job.name.empty());
  CHECK(first_run(job) == "2027-01-25T00:00:00+09:00");
  CHECK(job.spec->task->scope->folder == "/tmp");
  CHECK(job.spec->task->action()->options.params == ast::Params{{"who", {.text = "$(x) \"y\""}}});

  CHECK(said(load_added({"daily do f"}, settings(), outer).reports) ==
        "<job>:1:10: error: 'f' needs the param 'who'\n"
        "  hint: pass it as an argument, or add to the job: with [who: \"value\"]\n");
  const std::string not_one = GENERATE("", "daily do print\ndaily do prin", "env A \"1\"\ndaily do print");
  CHECK(said(load_added({not_one}, settings(), outer).reports) ==
        "<job>:1:1: error: expected exactly one job: a schedule, 'do' and an action\n");
}

TEST_CASE("A schedule is restored from its text with no plan at hand") {
  const Plan plan = sound("zone Europe/Paris\noff: [sat sun fr-holidays]\nevery day not off at 9am do print");
  ScheduleText stored = plan.jobs[0].spec->schedule->text();
  const auto restored = restore(stored, settings().zones);
  REQUIRE(restored);
  CHECK(first_run({"", std::make_shared<const JobSpec>(restored)}) == "2027-01-04T09:00:00+01:00");
  stored.zone = "No/Where";
  CHECK_FALSE(restore(stored, settings().zones));
}

}  // namespace sched::plan::testing
