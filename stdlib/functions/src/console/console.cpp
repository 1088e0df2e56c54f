#include "sched/functions/console.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "console/async_writer.hpp"
#include "sched/text/plural.hpp"

namespace sched::functions {
namespace {

constexpr Duration final_flush_timeout = std::chrono::seconds{5};
constexpr Duration last_line_timeout{500};

bool same_file(int a, int b) {
  struct stat first{};
  struct stat second{};
  return fstat(a, &first) == 0 && fstat(b, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

void write_event(AsyncWriter& writer, const runtime::Event& event, LogStyle style) {
  std::string line;
  line.reserve(256);
  append_event(line, event, style);
  writer.write({}, false, line);
}

void report_dropped(AsyncWriter& log, LogStyle style, std::string_view stream, std::uint64_t lines) {
  const std::string message =
      fmt::format("dropped {} {} of {}, which could not take them", lines, plural(lines, "line"), stream);
  const auto now = std::chrono::floor<Timestamp::duration>(std::chrono::system_clock::now());
  write_event(log, {.kind = runtime::Event::Kind::warning, .at = now, .message = message}, style);
}

}  // namespace

Console::Console(Settings settings)
    : settings_(settings), err_(std::make_shared<AsyncWriter>(settings.err)), out_(err_) {
  const auto reporter = [log = std::weak_ptr{err_}, style = settings.style](std::string_view stream) {
    return [=](std::uint64_t lines) {
      if (const auto alive = log.lock()) report_dropped(*alive, style, stream, lines);
    };
  };
  const bool joined = same_file(settings.out, settings.err);
  err_->start(reporter(joined ? "standard output" : "standard error"));
  if (joined) return;
  out_ = std::make_shared<AsyncWriter>(settings.out);
  out_->start(reporter("standard output"));
}

// NOLINTNEXTLINE(bugprone-exception-escape): only for want of memory for one line.
Console::~Console() {
  if (isatty(settings_.out) != 0) out_->end_line();
  if (!gave_up_) flush(final_flush_timeout);
  if (const std::uint64_t lost = out_->lost_lines(); lost > 0 && out_ != err_) {
    report_dropped(*err_, settings_.style, "standard output", lost);
  }
  err_->flush(AsyncWriter::TimePoint::clock::now(), last_line_timeout);
  out_->close();
  err_->close();
}

void Console::log(const runtime::Event& event) { write_event(*err_, event, settings_.style); }

bool Console::flush(Duration timeout) {
  const auto since = AsyncWriter::TimePoint::clock::now();
  const bool out_done = out_->flush(since, timeout);
  const bool done = err_->flush(since, timeout) && out_done;
  gave_up_ = !done;
  return done;
}

void Console::write(std::string_view job, runtime::Stream stream, std::string_view lines) {
  writer(stream).write(job, named_, lines);
}

bool Console::hold_back(runtime::Stream stream, const std::function<void()>& resume) {
  return writer(stream).hold_back(resume);
}

}  // namespace sched::functions
