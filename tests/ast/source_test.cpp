#include "sched/ast/source.hpp"

#include <array>

#include "support/catch.hpp"

namespace sched {
namespace {

/// The report of an error at the first `word` of `text`.
Report report_at(const std::string& text, const std::string& word) {
  const auto begin = static_cast<std::uint32_t>(text.find(word));
  Reports reports;
  locate({"p", text}, {{{begin, begin + static_cast<std::uint32_t>(word.size())}, "bad"}}, reports);
  return reports.at(0);
}

}  // namespace

TEST_CASE("A report shows the place, the line and a caret, however the file was saved") {
  const auto [text, word, shown] = GENERATE(table<std::string, std::string, std::string>({
      {"a\nb oops c\n", "oops", "p:2:3: error: bad\n  2 | b oops c\n    |   ^~~~\n"},
      {"a\r\nb oops c\r\n", "oops", "p:2:3: error: bad\n  2 | b oops c\n    |   ^~~~\n"},
      {"a\rb oops c\r", "oops", "p:2:3: error: bad\n  2 | b oops c\n    |   ^~~~\n"},
      {"\xEF\xBB\xBFoops", "oops", "p:1:1: error: bad\n  1 | oops\n    | ^~~~\n"},
      {"\t\toops", "oops", "p:1:3: error: bad\n  1 |   oops\n    |   ^~~~\n"},
      {"été là", "là", "p:1:5: error: bad\n  1 | été là\n    |     ^~\n"},
      {"日本 語", "語", "p:1:4: error: bad\n  1 | 日本 語\n    |      ^~\n"},
      {"\x1b[2J\xFF oops", "oops", "p:1:7: error: bad\n  1 | ␛[2J� oops\n    |       ^~~~\n"},
      {"a [b\nc]", "[b\nc]", "p:1:3: error: bad\n  1 | a [b\n    |   ^~\n"},
      {"a\r\nb", "\n", "p:1:2: error: bad\n  1 | a\n    |  ^\n"},
  }));
  CHECK(render(report_at(text, word)) == shown);
}

TEST_CASE("What is missing at the end of a text is shown on its last line") {
  Reports reports;
  locate({"p", "every\n"}, {{{6, 6}, "more", "add it", Severity::warning}}, reports);
  CHECK(render(reports.at(0)) == "p:1:6: warning: more\n  1 | every\n    |      ^\n  hint: add it\n");
  CHECK_FALSE(has_errors(reports));
}

TEST_CASE("A wide line is clipped around the fault") {
  const Report report = report_at(std::string(500, 'a') + "oops" + std::string(500, 'z'), "oops");
  CHECK(render(report) == "p:1:501: error: bad\n  1 | ..." + std::string(60, 'a') + "oops" + std::string(96, 'z') +
                              "...\n    | " + std::string(63, ' ') + "^~~~\n");
}

TEST_CASE("Many faults in one line come out in order") {
  constexpr std::uint32_t count = 100'000;
  Diagnostics diagnostics;
  for (std::uint32_t n = count; n-- > 0;) diagnostics.push_back({{n * 10, n * 10}, "bad"});
  Reports reports;
  locate({"p", std::string(std::size_t{count} * 10, 'x')}, std::move(diagnostics), reports);
  REQUIRE(reports.size() == count);
  CHECK(reports.front().column == 1);
  CHECK(reports.back().column == 999'991);
}

TEST_CASE("A report about a whole file has no line, and users' text cannot steer the terminal") {
  CHECK(render({.file = "a\nb", .message = "no '\x1b[1m'"}) == "a␊b: error: no '␛[1m'\n");
  CHECK(render({.file = "p", .message = "no", .hint = "a\nb\r"}) == "p: error: no\n  hint: a\n        b␍\n");
  CHECK(render({.file = "p", .message = "no"}, true) == "\x1b[1mp:\x1b[0m \x1b[1;31merror:\x1b[0m no\n");
}

TEST_CASE("Only a near word is suggested") {
  const auto words = std::to_array<std::string_view>({"tuesday", "thursday", "list", "next"});
  const auto [typed, hint] = GENERATE(table<std::string, std::string>({
      {"tusday", "did you mean 'tuesday'?"},
      {"THRUSDAY", "did you mean 'thursday'?"},
      {"nxet", "did you mean 'next'?"},
      {"banana", ""},
      {"l", ""},
      {std::string(1000, 'x'), ""},
  }));
  CHECK(did_you_mean(typed, words) == hint);
}

}  // namespace sched
