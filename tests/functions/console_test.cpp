#include "sched/functions/console.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <future>

#include "sched/os/descriptor.hpp"
#include "support/catch.hpp"

namespace sched::testing {
namespace {

using namespace std::chrono_literals;
using functions::Console;
using runtime::Cause;
using runtime::Event;
using runtime::Outcome;
using runtime::Stream;

constexpr Instant log_noon = std::chrono::sys_days{std::chrono::year{2027} / 1 / 4} + 12h;

struct TestPipe {
  TestPipe() {
    std::array<int, 2> ends{};
    REQUIRE(pipe2(ends.data(), O_CLOEXEC) == 0);
    reading = Descriptor{ends[0]};
    writing = Descriptor{ends[1]};
  }

  void start_reading() {
    text = std::async(std::launch::async, [this] {
      std::string all;
      std::array<char, 65536> buffer{};
      for (ssize_t size = 0; (size = read(reading.get(), buffer.data(), buffer.size())) > 0;) {
        all.append(buffer.data(), static_cast<std::size_t>(size));
      }
      return all;
    });
  }

  std::string all() {
    if (!text.valid()) start_reading();
    writing = {};
    return text.get();
  }

  Descriptor reading;
  std::future<std::string> text;
  Descriptor writing;
};

struct ConsoleRig {
  TestPipe out;
  TestPipe err;
  std::optional<Console> console{Console::Settings{.out = out.writing.get(), .err = err.writing.get()}};
};

std::string formatted(const Event& event, functions::LogStyle style = {}) {
  std::string line;
  append_event(line, event, style);
  return line;
}

}  // namespace

TEST_CASE_METHOD(ConsoleRig, "names go in front of lines only when asked for") {
  console->write("a", Stream::out, "one\ntw");
  console->write("a", Stream::out, "o");
  CHECK(console->takes_open_lines());
  console->show_names(true);
  CHECK(!console->takes_open_lines());
  console->write("b", Stream::out, "three\n\nfour\n");
  console->write("b", Stream::err, "five\n");
  console.reset();
  CHECK(out.all() == "one\ntwo\nb: three\nb: \nb: four\n");
  CHECK(err.all() == "b: five\n");
}

TEST_CASE("when both streams are one file, lines keep their order and the log starts a line of its own") {
  TestPipe both;
  const Descriptor copy{dup(both.writing.get())};
  {
    Console console{{.out = both.writing.get(), .err = copy.get()}};
    console.write("a", Stream::err, "one\n");
    console.write("a", Stream::out, "two");
    console.log({.at = log_noon, .message = "three"});
  }
  std::array<char, 100> buffer{};
  REQUIRE(read(both.reading.get(), buffer.data(), buffer.size() - 1) > 0);
  CHECK(std::string{buffer.data()} == "one\ntwo\n2027-01-04T12:00:00.000Z three\n");
}

TEST_CASE_METHOD(ConsoleRig, "a stalled reader holds writers back, and each line is either written or counted") {
  const std::string line = std::string(99'999, 'x') + '\n';
  constexpr std::ptrdiff_t lines = 1000;
  std::promise<void> resumed;
  CHECK(!console->hold_back(Stream::out, {}));
  for (int count = 0; count < lines; ++count) console->write("a", Stream::out, line);
  CHECK(console->hold_back(Stream::out, [&] { resumed.set_value(); }));
  CHECK(!console->hold_back(Stream::err, {}));
  CHECK(!console->flush({}));

  out.start_reading();
  resumed.get_future().wait();
  CHECK(console->flush(1min));
  console.reset();
  const auto written = std::ranges::count(out.all(), '\n');
  CHECK(err.all().substr(25) ==
        fmt::format("warning: dropped {} lines of standard output, which could not take them\n", lines - written));
}

TEST_CASE_METHOD(ConsoleRig, "a closed pipe harms nothing") {
  out.reading = {};
  console->write("a", Stream::out, "one\n");
  CHECK(console->flush(1min));
  console->write("a", Stream::out, std::string(2'000'000, '\n'));
  CHECK(!console->hold_back(Stream::out, {}));
  console->write("a", Stream::err, "two\n");
  console.reset();
  CHECK(err.all() == "two\n");
}

TEST_CASE("the log has one line for each event, as text or JSON") {
  const Zone tokyo = ZoneDatabase{}.find("Asia/Tokyo").value();
  runtime::RunRecord run{.job = "sync", .number = 3, .due = log_noon, .last_due = log_noon, .started = log_noon};
  Event event{.kind = Event::Kind::started, .at = log_noon + 1500us, .run = &run, .zone = &tokyo};
  const auto text = [&event] { return formatted(event).substr(25); };
  const auto json = [&event] { return formatted(event, {.json = true}); };
  const std::string due = "2027-01-04T21:00:00+09:00";
  const std::string opening = R"({"time":"2027-01-04T12:00:00.001500+00:00","event":)";
  const std::string ended = opening + R"("ended","job":"sync","run":"sync:3","due":")" + due + "\",";
  CHECK(formatted(event) == "2027-01-04T12:00:00.001Z sync:3 started, due " + due + "\n");

  event.kind = Event::Kind::ended;
  run.result = {.outcome = Outcome::ok, .attempt = 1};
  for (const auto& [taken, words] : std::vector<std::pair<std::chrono::microseconds, std::string>>{
           {1250us, "1.2 ms"}, {2050ms, "2.05 s"}, {61s, "1 mn 1 s"}, {25h + 2min, "25 h 2 mn"}}) {
    run.ended = log_noon + taken;
    CHECK(text() == fmt::format("sync:3 ok in {}, due {}\n", words, due));
  }

  run.ended = log_noon + 2s;
  run.cause = Cause::trigger;
  run.result = {Outcome::failed, 3, 2, "a\n\"b\""};
  CHECK(text() == "sync:3 failed after 2.00 s on attempt 2, due " + due + " (triggered): a \"b\"\n");
  CHECK(json() == ended + R"("cause":"trigger","outcome":"failed","duration":2.000000,"exit":3,"attempt":2,)" +
                      R"("detail":"a\n\"b\""})" + "\n");

  run = {.job = "sync", .number = 3, .due = log_noon, .last_due = log_noon + 1h, .count = 61, .cause = Cause::down};
  run.result.outcome = Outcome::missed;
  CHECK(text() == "sync:3 missed 61 times, due " + due + " to 2027-01-04T22:00:00+09:00 (the scheduler was down)\n");
  CHECK(json() ==
        ended + R"("cause":"down","outcome":"missed","last_due":"2027-01-04T22:00:00+09:00","count":61})" + "\n");

  event = {.kind = Event::Kind::error, .at = event.at, .message = "disk\x1b full\xFF"};
  CHECK(formatted(event, {.colour = true}) ==
        "\x1b[2m2027-01-04T12:00:00.001Z\x1b[0m \x1b[31merror\x1b[0m: disk  full\xFF\n");
  CHECK(json() == opening + R"("error","message":"disk\u001b full)" + "\xEF\xBF\xBD\"}\n");
}

}  // namespace sched::testing
