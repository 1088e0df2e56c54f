#include <fmt/format.h>

#include "sched/ast/print.hpp"
#include "sched/grammar/parse.hpp"
#include "sched/text/names.hpp"
#include "support/catch.hpp"

namespace sched::grammar {
namespace {

using namespace std::literals;
using Pairs = std::vector<std::pair<std::string, std::string>>;

/// Each sound statement in its canonical form, then each fault as `line:column message`.
std::string read_back(const std::string& text) {
  std::string said;
  Diagnostics diagnostics;
  parse_plan(text, [&](ast::Statement&& statement) { said += ast::print(statement) + "\n"; }, diagnostics);
  Reports reports;
  locate({"p", text}, diagnostics, reports);
  for (const Report& report : reports) said += fmt::format("{}:{} {}\n", report.line, report.column, report.message);
  return said.substr(0, said.size() - (said.empty() ? 0 : 1));
}

void check_all(const Pairs& pairs) {
  for (const auto& [text, expected] : pairs) {
    INFO(text.substr(0, 200));
    CHECK(read_back(text) == expected);
  }
}

std::string repeated(std::string_view part, std::size_t times) {
  std::string text;
  while (times-- > 0) text += part;
  return text;
}

TEST_CASE("each statement has a canonical form, which reads as itself") {
  const Pairs pairs{
      {"ZONE europe/paris", "zone europe/paris"},
      {R"(env Api_Key {a"b})", R"(env Api_Key "a\"b")"},
      {R"(folder "~/jobs")", R"(folder "~/jobs")"},
      {"night:[22:00-06:00, Dec 25th observed]", "night: [22:00 - 06:00 25-Dec observed]"},
      {R"(env-file "my vars")", R"(env-file %"my vars")"},
      {R"(env _JAVA_OPTIONS "-Xmx1g")", R"(env _JAVA_OPTIONS "-Xmx1g")"},
      {"env __ %key", "env __ %key"},
      {"daily with [a: env FUNC] also 0 9 * * * do [%x env _1 env DO]",
       "every day with [a: env FUNC] also 0 9 * * * do %x env _1 env DO"},
      {"env Key %secrets/key", "env Key %secrets/key"},
      {"DEFAULTS overdue 5m retry 0 overlap skip\n  on-failure (a & try b)",
       "defaults overdue 5 minutes retry 0 overlap skip on-failure (a & try b)"},
      {"defaults none", "defaults none"},
      {"POOL db two", "pool db 2"},
      {"defaults uses db", "defaults uses [db]"},
      {"daily do x uses db, api and gpu uses DB overdue 1 h", "every day do x overdue 1 hour uses [db api gpu]"},
      {"daily do uses uses []", "every day do uses uses []"},
      {"after: after after do after", "after: after [after] do after"},
      {"run only after a do x", "after [a] do x"},
      {"after one do x", "after [one] do x"},
      {"after a, b and d do x", "after [a b d] do x"},
      {R"(after [first-day "1 load.sh" A a] do x)", R"(after [first-day "1 load.sh" A] do x)"},
      {"after [one-two twenty-one-day one/two] do x", "after [one-two twenty-one-day one two] do x"},
      {"utc-2: daily do x", "utc-2: every day do x"},
      {"every day at 6 after extract do x", "every day at 06:00 after [extract] do x"},
      {"after a and b, every day at 6 do x", "every day at 06:00 after [a b] do x"},
      {"every day at 6, after a, not sunday do x", "every day not [sun] at 06:00 after [a] do x"},
      {"every 2 days after a do x", "every 2 days after [a] do x"},
      {"0 6 * * * after a do x", "0 6 * * * after [a] do x"},
      {"daily at 6\n  after a do x", "every day at 06:00 after [a] do x"},
      {"Manually do x", "manual do x"},
      {"on demand with [a: 1] do x", "manual with [a: 1] do x"},
      {"manual at 9am do x", "every day on [manual] at 09:00 do x"},
      {"5m after boot also 1 day after the last run ends do x",
       "5 minutes after startup also 24 hours after each run do x"},
      {"half an hour after every start not sunday 3 times do x", "30 minutes after each start not [sun] 3 times do x"},
      {"daily do a: %x >> try b: [y z] >> c: try wait %in/f",
       "every day do a: %x >> try b: [y >> z] >> c: try wait %in/f"},
      {"daily do\n  a: %x >>\n  b: y", "every day do a: %x >> b: y"},
      {R"(daily do a: "date")", R"(every day do a: shell "date")"},
      {"daily do try try [a b] >> try >> notify https://h/a", "every day do try [a >> b] >> try >> notify https://h/a"},
      {"a: []", "a: []"},
      {"f: func [target days: 30] [%x :target print :days]", "f: func [target days: 30] [%x :target >> print :days]"},
      {"f: func [n: 30, days] []", "f: func [n: 30, days] []"},
      {"g: does [a & b]", "g: does [(a & b)]"},
      {"daily: [mon] at 9 do x", "daily: every day on [mon] at 09:00 do x"},
      {R"(daily do %"my job.sh" 0755 -1 1.50 1h30m input "a\tb")",
       R"(every day do %"my job.sh" 0755 -1 1.50 1h30m input "a\tb")"},
      {"daily do {a {b} c} input :text", R"(every day do shell "a {b} c" input :text)"},
      {"daily do [https://h/a(b)]", R"x(every day do get "https://h/a(b)")x"},
      {R"(daily do put env URL "x" header "Key" env KEY)", R"(every day do put env URL "x" header "Key" env KEY)"},
      {"daily with [a: env A] do %x env B input env C >> f env D with [e: env E]",
       "every day with [a: env A] do %x env B input env C >> f env D with [e: env E]"},
      {"f: func [key: env KEY] [print :key]", "f: func [key: env KEY] [print :key]"},
      {"this friday at 9 do x", "every day on [fri] at 09:00 from today for 1 week do x"},
      {"daily do (a >> b & [c d]) >> e", "every day do (a >> b & c >> d) >> e"},
      {"daily do x jitter 1h retry 2 after 5m missed all overlap queue timeout 90 s with [a: 1] on-success y "
       "on-failure z",
       "every day do x with [a: 1] timeout 90 seconds retry 2 after 5 minutes overlap queue missed all jitter 1 hour "
       "on-failure z on-success y"},
  };
  check_all(pairs);
  for (const auto& pair : pairs) CHECK(read_back(pair.second) == pair.second);
}

TEST_CASE("an indented 'env' line is not taken for two arguments") {
  CHECK(read_back("daily do %x\n  env PATH \"/bin\"") ==
        "2:3 this line is ambiguous: it may set a variable, or pass two arguments");
}

TEST_CASE("a variable that is named after a keyword is not taken for a slip") {
  Diagnostics diagnostics;
  CHECK_FALSE(parse_phrase("env every 6", diagnostics));
  CHECK(diagnostics.at(0).hint.empty());
}

TEST_CASE("a plan reads the same however it was saved") {
  const std::string clean = "café: every day on [mon - fri] at 09:00 do %été.sh\nevery hour do shell \"a\\nb\"";
  check_all({
      {"\xef\xbb\xbf"
       "café: weekdays at 9 do %été.sh\r\nhourly do {a\r\nb}\r\n",
       clean},
      {"café:\tWEEKDAYS\tAt 9AM DO %été.sh  \r\rHourly do {a\rb}", clean},
      {"café:\u00a0mon\u2013fri at 9:00\u202fAM do %été.sh ; why\n#1 note\n  # more\nhourly do {a\nb} # end", clean},
      {"  café: weekdays\n    ; when\n\tat 9\n    do %été.sh\n  hourly do {a\nb}", clean},
  });
}

TEST_CASE("a statement goes on over brackets and deeper lines, but not over a whole job") {
  check_all({
      {"edges: [\n#1 ; first\n#-1\n]", "edges: [#1 #-1]"},
      {"daily\n  not sunday do x\n  retry 2", "every day not [sun] do x retry 2"},
      {"j:\n  0 9 * * *\n  also 0 17 * * * do x", "j: 0 9 * * * also 0 17 * * * do x"},
      {"daily do x\n  hourly do y", "every day do x\nevery hour do y"},
      {"zone UTC\n  hourly do y", "zone UTC\nevery hour do y"},
      {"daily\n  at 9 do x", "at 09:00 do x\n1:6 expected 'do' and an action, found the end"},
      {"daily do x\n  not sunday", "2:3 expected an option or the end of the job, found 'not'"},
  });
}

TEST_CASE("a statement does not take over the lines of one that is commented out") {
  const std::string refusal = "5 this line may belong to the statement that is commented out above it";
  for (const char* first : {"; b: every night at 02:30 do {echo b}", "#0 2 * * * do %b.sh", ";; b: payday do pay",
                            "; payday do %b.sh", "# after a do b", "; b: daily do b ; for now", "; defaults",
                            "; defaults retry 1", "; f: does [b]", "; f: func [p] [b]", "; off: [mon]"}) {
    for (const char* above : {"a: daily do x", "defaults jitter 1 s"})
      check_all({{fmt::format("{}\n\n{}\n    timeout 1 h", above, first), "4:" + refusal}});
  }
  check_all({
      {"a: daily do %a.sh\n; b: daily do\n    {echo b}", "3:" + refusal},
      {"a: daily do x\n; b: daily\n;   do y\n    retry 3", "4:" + refusal},
      {"a: daily do x\n; b:\n;   daily\n;   do y\n    retry 3", "5:" + refusal},
      {"a: daily do x\r\n; off\r\n; b: daily do y\r\n  ; why\r\n    retry 3", "5:" + refusal},
      {"a: daily do x\n; f: does [\n    y\n    ]", "3:" + refusal},
      {"a: daily\n;   do x\n; b: every hour\n    do y", "4:" + refusal},
      {"  a: daily do x\n  ; b: daily do y\n    retry 3\nc: daily do z", "c: every day do z\n3:" + refusal},
  });
}

TEST_CASE("other comments may stand between a statement's lines") {
  for (const char* comment :
       {";", "; flaky", "; note: we do this twice", "; failures do happen", "; note: does it work?",
        "; TODO:", "; was: every hour", "; defaults are too low", "; it's [so {", ";   retry 1", "#   do %old.sh",
        "; old version\n;   do %old.sh", "; on-failure y", "  ; b: daily do y"}) {
    check_all(
        {{fmt::format("daily do x\n{}\n  retry 3\nhourly do y", comment), "every day do x retry 3\nevery hour do y"}});
  }
  for (const char* comment : {"; important", "; TODO: weekdays only", ";   at 9", ";   do y", ";   after a do y"})
    check_all({{fmt::format("daily\n{}\n  do x", comment), "every day do x"}});
  check_all({{"daily do x\n; b: daily do y\n  hourly do z", "every day do x\nevery hour do z"}});

  Diagnostics diagnostics;
  parse_plan(
      "daily do x\n; daily do y\n  retry 3", [](ast::Statement&&) {}, diagnostics, Actions::required, Holds::one_job);
  CHECK(diagnostics.empty());
}

TEST_CASE("every faulty statement is reported, and the sound ones are kept") {
  check_all({
      {"every [mon tue do x\ndaily do a\nq: [mon\nhourly do b\ndaily do \"x\ndaily do {y\nweekly do c\n61 * * * * do d",
       "every day do a\nevery hour do b\nevery week do c\n1:7 this '[' is never closed\n3:4 this '[' is never closed\n"
       "5:10 this string has no closing '\"'\n6:10 this '{' is never closed\n"
       "8:1 expected a number from 0 to 59 in cron's minute field, found '61'"},
      {"retry: daily do x", "1:1 'retry' reads as a keyword, so it cannot name anything"},
      {"mon-fri: [mon]", "1:1 'mon-fri' reads as a keyword, so it cannot name anything"},
      {"weekend: [fri sat]", "1:1 'weekend' reads as a keyword, so it cannot name a set"},
      {"post: does [x]", "1:1 'post' reads as a keyword, so it cannot name a function"},
      {"f: func [a A] []", "1:12 the param 'A' is named twice"},
      {"zone", "1:5 expected a zone such as 'Europe/Paris', found the end"},
      {"env A b", "1:7 expected its value in quotes, found 'b'"},
  });
}

TEST_CASE("text that is not plain UTF-8 is refused with the cause") {
  check_all({
      {"\xff\xfe"
       "d\0a\0"s,
       "1:1 this text is UTF-16"},
      {"d\0a\0i\0"s, "1:1 this text is UTF-16"},
      {"daily do %caf\xe9.sh", "1:14 the byte 0xE9 is not valid UTF-8"},
      {"daily do x\n\0\0\0\0"s, "every day do x\n2:1 found a NUL byte"},
      {"; note\0"s, "1:7 found a NUL byte"},
  });
}

TEST_CASE("limits are refused by name, and large input below them is read") {
  check_all({
      {"daily do " + repeated("[", 100'000), "1:42 brackets nest deeper than the limit of 32"},
      {"daily do " + repeated("[", 32) + "x" + repeated("]", 32), "every day do x"},
      {"daily " + repeated("mon ", 20'000) + "do x", "1:1 this rule is longer than the limit of 64 KiB"},
      {"big: [" + repeated("25-Dec ", 20'000) + "mon]", "big: [" + repeated("25-Dec ", 20'000) + "mon]"},
      {"daily do " + repeated("x >> ", 50'000) + "x", "every day do " + repeated("x >> ", 50'000) + "x"},
  });
  Diagnostics diagnostics;
  parse_plan(repeated("daily do {\n", 20'000), [](ast::Statement&&) {}, diagnostics);
  CHECK(diagnostics.size() == 10'001);
  CHECK(diagnostics.back().message == "that is the limit of 10000 errors, and the rest is not read");
}

TEST_CASE("many 'uses' options add up to one list") {
  std::string options;
  std::string names;
  for (int pool = 0; pool < 10'000; ++pool) {
    options += fmt::format(" uses p{}", pool);
    names += fmt::format(" p{}", pool);
  }
  check_all({{"daily do x" + options + " uses P0", "every day do x uses [" + names.substr(1) + "]"}});
}

TEST_CASE("whatever is read as a zone alone is also read after 'zone'") {
  check_all({
      {"daily e.d/x do x", "every day zone e.d/x do x"},
      {"daily zone e.d/x do x", "every day zone e.d/x do x"},
      {"daily zone Amérique/Lima do x", "every day zone Amérique/Lima do x"},
  });
}

TEST_CASE("only a whole offset is read as a fixed zone") {
  check_all({
      {"zone utc+5:30\nzone GMT\u22128\nzone GMT-0", "zone UTC+05:30\nzone UTC-08:00\nzone GMT-0"},
      {"zone UTC+123\nzone UTC/Area51", "zone UTC+123\nzone UTC/Area51"},
  });
}

TEST_CASE("spans cover exactly their text") {
  const std::string text = " j: cron \"0 9 * * *\"  also set schedule \"at 9\"  do  x 1 retry 2  ; note";
  Diagnostics diagnostics;
  const auto job = parse_phrase(text, diagnostics);
  REQUIRE(job);
  const auto covered = [&](Span span) { return text.substr(span.begin, span.end - span.begin); };
  CHECK(covered(job->span) == "j: cron \"0 9 * * *\"  also set schedule \"at 9\"  do  x 1 retry 2");
  CHECK(covered(job->schedule.span) == "cron \"0 9 * * *\"  also set schedule \"at 9\"");
  CHECK(covered(job->action->span) == "x 1 retry 2");
  CHECK(covered(std::get<ast::Cron>(job->schedule.rules[0].head).hour.span()) == "9");
}

TEST_CASE("a job takes nothing over from the statement before it") {
  CHECK(read_back("a: daily also hourly do x retry 2\nweekly do y\nb: [mon]\nc: daily also do z\nmonthly do z") ==
        "a: every day also every hour do x retry 2\nevery week do y\nb: [mon]\nevery month do z\n"
        "4:15 expected a schedule such as 'every day at 9am', found 'do'");
}

TEST_CASE("nothing past the end of a phrase is read") {
  const std::string_view phrase = "daily not aug 20 and 30";
  const std::vector<char> bytes{phrase.begin(), phrase.end()};
  Diagnostics diagnostics;
  CHECK(ast::print(parse_phrase({bytes.data(), bytes.size()}, diagnostics).value().schedule) ==
        "every day not [20-Aug 30-Aug]");
}

TEST_CASE("a schedule holds no spare capacity") {
  Diagnostics diagnostics;
  const auto job = parse_phrase("daily not mon not tue not wed fri sun also hourly also weekly", diagnostics);
  const auto& rules = job.value().schedule.rules;
  CHECK(rules.capacity() == 3);
  CHECK(rules[0].forbidden.capacity() == 3);
  CHECK(rules[0].forbidden[2].items.capacity() == 3);
}

TEST_CASE("moments, durations and names are read on their own") {
  Diagnostics diagnostics;
  for (const auto& [text, expected] : Pairs{{"2027-01-08T16:20:30.5-05:00", "8-Jan-2027/16:20:30.500-05:00"},
                                            {"2027-01-08 16:20Z", "8-Jan-2027/16:20Z"},
                                            {"tomorrow at 9am", "tomorrow 09:00"},
                                            {"5pm on dec 25th", "25-Dec/17:00"},
                                            {"now", "now"}}) {
    CHECK(ast::print(parse_moment(text, diagnostics).value()) == expected);
  }
  CHECK(parse_duration("1m30s", diagnostics) == 90s);
  CHECK(parse_duration("half an hour", diagnostics) == 30min);
  CHECK(parse_duration("1/3 hour", diagnostics) == 20min);
  CHECK(parse_duration("1 5/6 days", diagnostics) == 44h);
  CHECK(parse_duration("2/7 week", diagnostics) == 48h);
  CHECK(diagnostics.empty());
  CHECK_FALSE(parse_duration("1/3 second", diagnostics));
  for (const char* name : {"backup", "a", "nightly", "db.dump", "été_2", "month-end"}) CHECK(is_name(name));
  for (const char* name : {"", "2nd", "a b", "mon-fri", "Retry", "a:", "a;b", "a/b"}) CHECK_FALSE(is_name(name));
}

TEST_CASE("a statement's hash ignores its layout and nothing else") {
  CHECK(hash_tokens("every 5mn do {a\r\nb}") == hash_tokens("Every  5 mn ; why\r\n\tdo {a\nb}"));
  CHECK(hash_tokens("0 9 * * * do x") == hash_tokens("0\t9  * * *  do x"));
  CHECK(hash_tokens("daily do \"a b\"") != hash_tokens("daily do \"a  b\""));
  CHECK(hash_tokens("daily do %A") != hash_tokens("daily do %a"));
  CHECK(hash_tokens("1 15 * * * do x") != hash_tokens("11 5 * * * do x"));
  // Stored state knows unnamed jobs by this value.
  CHECK(hash_tokens("every day do x") == stable_hash("every\0day\0do\0x\0"sv));
}

TEST_CASE("a job's span hashes as the job does, whatever comments stand in it") {
  const std::string text = "Every Sep. 10 ; why\n#1 note\n  do shell {a\r\nb} >> %É\n0 9\u201317 * * MON do x # end\n";
  Diagnostics diagnostics;
  std::vector<std::uint64_t> hashes;
  const auto take = [&](ast::Statement&& statement) {
    const Span span = std::get<ast::Job>(statement).span;
    hashes.push_back(hash_tokens(text.substr(span.begin, span.end - span.begin)));
  };
  parse_plan(text, take, diagnostics);
  CHECK(hashes ==
        std::vector{hash_tokens("every sep 10 do shell {a\nb} >> %É"), hash_tokens("0 9\u201317 * * mon do x")});
}

TEST_CASE("a redacted step shows no secret") {
  Diagnostics diagnostics;
  const auto job = parse_phrase(
      R"(daily do post https://me:pw@h.example:8/t?k=1 "body" header "K" "v" >> get env URL >>
         shell "curl 'http://h/t' -s" input "pw" >> plan "in 1 s do http://h/t")",
      diagnostics);
  CHECK(ast::print_redacted(job.value().action->step) ==
        R"(post https://h.example:8 >> get env URL >> shell "curl 'http://h' -s" >> plan)");
}

}  // namespace
}  // namespace sched::grammar
