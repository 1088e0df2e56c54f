// Whatever parses prints in a form that parses back to an equal value.
#include <rapidcheck.h>

#include <cstdlib>
#include <sstream>

#include "sched/ast/print.hpp"
#include "sched/grammar/parse.hpp"
#include "support/catch.hpp"

namespace sched::grammar {
namespace {

using Choices = std::vector<std::string>;

Choices choices(const std::string& text) {
  Choices all;
  std::istringstream in{text};
  for (std::string one; std::getline(in, one, '|');) all.push_back(one);
  return all;
}

std::size_t below(std::size_t count) { return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, count)); }
std::string one_of(const Choices& all) { return all[below(all.size())]; }

std::string some_of(const Choices& all, std::size_t most, const Choices& between = {" "}) {
  std::string text = one_of(all);
  for (std::size_t count = below(most); count > 0; --count) text += one_of(between) + one_of(all);
  return text;
}

const Choices& items() {
  static const Choices all = choices(
      "08:00|9:30:15.250|noon|22:00 - 02:00|9am - 24:00|#15|#-1|#25 - #-2|15th|last day|2nd last day|1st - 7th|"
      "nearest weekday to #-1|3rd business day|last weekday|mon|fri - mon|2nd tue|2nd last fri|1st and 3rd wed|jan|"
      "nov - feb|2027-12-24|25-Dec|dec 21 and 31|24-Dec - 2-Jan|3rd mon of jan|last fri of may 2030|easter|easter - 2|"
      "easter + 1 - 1-Jun|4-Jul observed|26-Dec substituted|100th day of the year|last day of 2028|today|tomorrow|"
      "today + 9|next tue|may 2031|[mon 09:00 - 17:00]|[#13 fri]|quiet|a|night|business hours|last day of feb");
  return all;
}

std::string any_set() { return below(2) == 0 ? "[" + some_of(items(), 4) + "]" : some_of(items(), 2, {" ", " and "}); }

std::string any_rule() {
  static const Choices heads = choices(
      "every second|every 90 mn|every 250 ms|hourly|daily|every 3 days|every other week|every 18 months|quarterly|"
      "yearly|every|at|in 1 year 2 weeks 5 s|at startup|0 9 * * 1-5|@every 1h30m");
  static const Choices clauses = choices(
      "at 9:15 and 17:30|at 6|at :15|at second 10 and 40|from now|from 02:00|from easter - 2|from 2027-01-31/09:00Z|"
      "from next fri 08:00|until 17:00|until 25-Dec at 9am|until 3rd mon of jan|for 3 days|1 time|2000 times|"
      "else next|zone Etc/GMT+5|UTC|with [a: 1 b: \"x\"]|from 9 to 17|after 6pm");
  std::string text = one_of(heads);
  for (std::size_t count = below(4); count > 0; --count) {
    text += below(2) == 0 ? " " + one_of(clauses) : one_of({" ", " on ", " not "}) + any_set();
  }
  return text;
}

std::string any_cron() {
  static const Choices terms = choices("*|*/2|*/5|*/90|1|2|5|1-5|5-2|2-6/2|6-3/2|3/2");
  const auto field = [&](const std::string& special) {
    return some_of(terms, 3, {","}) + (special.empty() || below(2) == 0 ? "" : "," + one_of(choices(special)));
  };
  const std::string five = field("0|59") + " " + field("23") + " " + field("L|L-3|LW|15W") + " " +
                           field("dec|Nov-feb") + " " + field("7|0-7|5L|mon#2|sat-sun");
  return below(2) == 0 ? five : field("") + " " + five + one_of(choices("| *| 2030| 2028-2040/4,2099| */2"));
}

std::string any_step(int depth) {
  static const Choices steps = choices(
      "x|s|print 5|wait 1 s|f \"a\\\"\" :p -1.5 2h|%a.sh 0755|%\"a b\" input {x\ny}|%a(b)|shell :c|https://h/a?b=[1]|"
      "post env U \"b\" header \"K\" :v|delete \"HTTP://h\"|[]|try x|try [x s]|try (x & s)|notify https://h/a");
  if (depth == 0 || below(2) == 0) return one_of(steps);
  const std::string first = any_step(depth - 1);
  const std::string joint = one_of({" ", " >> ", " & "});
  const std::string both = first + joint + any_step(depth - 1);
  return joint == " " || below(2) == 0 ? "[" + both + "]" : "(" + both + ")";
}

std::string any_job() {
  static const Choices options = choices(
      "with [n: 3 d: 5m]|timeout 90 s|retry 0 after 1 h|retry 3|overlap replace|missed skip|jitter 1500 ms|overdue 5m");
  return "daily do " + any_step(3) + " " + some_of(options, 2) + (below(2) == 0 ? "" : " on-failure " + any_step(1));
}

/// Returns whether `text` parses.
bool check_round_trip(const std::string& text) {
  Diagnostics diagnostics;
  const auto job = parse_phrase(text, diagnostics);
  RC_ASSERT(job.has_value() == diagnostics.empty());
  if (!job) return false;
  const std::string printed = ast::print(ast::Statement{*job});
  if (parse_phrase(printed, diagnostics) != job) RC_FAIL(text + "\nprints as\n" + printed);
  return true;
}

/// Returns how many of the texts parsed, which the seed settles.
int check_round_trips(std::string (*make)(), int cases) {
  setenv("RC_PARAMS", "seed=2027 max_success=1000", 1);
  int parsed = 0;
  const auto some_trips = [&] {
    for (int turn = 0; turn < cases / 1000; ++turn) parsed += check_round_trip(make()) ? 1 : 0;
  };
  CHECK(rc::check(some_trips));
  return parsed;
}

TEST_CASE("rules print and parse back") { CHECK(check_round_trips(any_rule, 6000) > 2000); }
TEST_CASE("cron expressions print and parse back") { CHECK(check_round_trips(any_cron, 1000) == 1000); }
TEST_CASE("actions print and parse back") { CHECK(check_round_trips(any_job, 1000) > 800); }

}  // namespace
}  // namespace sched::grammar
