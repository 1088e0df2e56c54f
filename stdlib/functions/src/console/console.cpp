#include "sched/functions/console.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>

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

struct Console::State {
  [[nodiscard]] AsyncWriter& writer(runtime::Stream stream) const {
    return stream == runtime::Stream::out ? *out : *err;
  }

  Settings settings;
  std::shared_ptr<AsyncWriter> out;  ///< The same as `err` if both lead to one file, so that their lines stay in order.
  std::shared_ptr<AsyncWriter> err;
  std::atomic<bool> named = false;
  std::atomic<bool> gave_up = false;
};

Console::Console(Settings settings) : state_(std::make_unique<State>()) {
  state_->settings = settings;
  state_->out = state_->err = std::make_shared<AsyncWriter>(settings.err);
  const auto reporter = [log = std::weak_ptr{state_->err}, style = settings.style](std::string_view stream) {
    return [=](std::uint64_t lines) {
      if (const auto writer = log.lock()) report_dropped(*writer, style, stream, lines);
    };
  };
  const bool joined = same_file(settings.out, settings.err);
  state_->err->start(reporter(joined ? "standard output" : "standard error"));
  if (joined) return;
  state_->out = std::make_shared<AsyncWriter>(settings.out);
  state_->out->start(reporter("standard output"));
}

// NOLINTNEXTLINE(bugprone-exception-escape): only for want of memory for one line.
Console::~Console() {
  State& state = *state_;
  if (isatty(state.settings.out) != 0) state.out->end_line();
  if (!state.gave_up) flush(final_flush_timeout);
  if (const std::uint64_t lost = state.out->lost_lines(); lost > 0 && state.out != state.err) {
    report_dropped(*state.err, state.settings.style, "standard output", lost);
  }
  state.err->flush(AsyncWriter::TimePoint::clock::now(), last_line_timeout);
  state.out->close();
  state.err->close();
}

void Console::show_names(bool shown) { state_->named = shown; }

void Console::log(const runtime::Event& event) { write_event(*state_->err, event, state_->settings.style); }

bool Console::flush(Duration timeout) {
  const auto since = AsyncWriter::TimePoint::clock::now();
  const bool out_done = state_->out->flush(since, timeout);
  const bool done = state_->err->flush(since, timeout) && out_done;
  state_->gave_up = !done;
  return done;
}

void Console::write(std::string_view job, runtime::Stream stream, std::string_view lines) {
  state_->writer(stream).write(job, state_->named, lines);
}

bool Console::takes_open_lines() const { return !state_->named; }

bool Console::hold_back(runtime::Stream stream, const std::function<void()>& resume) {
  return state_->writer(stream).hold_back(resume);
}

}  // namespace sched::functions
