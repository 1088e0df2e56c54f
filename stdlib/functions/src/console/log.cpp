#include "sched/functions/log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "sched/json/json.hpp"
#include "sched/text/elapsed.hpp"

namespace sched::functions {
namespace {

using runtime::Cause;
using runtime::Event;
using runtime::Outcome;
using runtime::RunRecord;

constexpr std::array<std::string_view, 5> event_names{"started", "ended", "notice", "warning", "error"};

std::string_view event_name(const Event& event) { return event_names.at(static_cast<std::size_t>(event.kind)); }

std::chrono::seconds offset_at(const Event& event, Instant at) {
  return event.zone != nullptr ? event.zone->interval_at(at).offset : std::chrono::seconds{};
}

bool never_ran(const RunRecord& run) {
  return run.result.outcome == Outcome::skipped || run.result.outcome == Outcome::missed;
}

std::string_view cause_in_words(Cause cause) {
  switch (cause) {
    case Cause::trigger:
      return "triggered";
    case Cause::catch_up:
      return "catching up";
    case Cause::backfill:
      return "backfill";
    case Cause::overlap:
      return "the run before was still going";
    case Cause::paused:
      return "the job was paused";
    case Cause::down:
      return "the scheduler was down";
    case Cause::late:
      return "reached too late";
    case Cause::removed:
      return "the job was removed";
    default:
      return {};
  }
}

class TextLine {
 public:
  TextLine(std::string& out, const Event& event, bool colour) : out_(out), event_(event), colour_(colour) {}

  void append() {
    // Every line is in UTC, so that they sort; a due time is in its rule's zone, as previews show it.
    std::string at = iso(event_.at);
    at.resize(at.find('.') + 4);
    paint(dim, at + 'Z');
    out_ += ' ';
    if (event_.run != nullptr) {
      append_run(*event_.run);
    } else {
      if (event_.kind != Event::Kind::notice) {
        paint(event_.kind == Event::Kind::error ? red : yellow, event_name(event_));
        out_ += ": ";
      }
      plain(event_.message);
    }
    out_ += '\n';
  }

 private:
  static constexpr std::string_view dim = "2", red = "31", green = "32", yellow = "33";

  void paint(std::string_view code, std::string_view text) {
    if (colour_) out_.append("\x1b[").append(code).append("m");
    out_ += text;
    if (colour_) out_ += "\x1b[0m";
  }

  /// No text can start a line of its own or steer a terminal.
  void plain(std::string_view text) {
    std::ranges::replace_copy_if(
        text, std::back_inserter(out_), [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  }

  void append_run(const RunRecord& run) {
    const bool ended = event_.kind == Event::Kind::ended;
    plain(run.id());
    out_ += ' ';
    if (ended) {
      append_outcome(run);
    } else {
      out_ += "started";
    }
    out_ += ", due ";
    append_iso(out_, run.due, offset_at(event_, run.due));
    if (run.last_due > run.due) {
      out_ += " to ";
      append_iso(out_, run.last_due, offset_at(event_, run.last_due));
    }
    if (const auto cause = cause_in_words(run.cause); !cause.empty()) out_.append(" (").append(cause).append(")");
    if (ended && !run.result.detail.empty()) {
      out_ += ": ";
      plain(run.result.detail);
    }
  }

  void append_outcome(const RunRecord& run) {
    const Outcome outcome = run.result.outcome;
    paint(outcome == Outcome::ok ? green : is_failure(outcome) ? red : yellow, to_string(outcome));
    if (run.count != 1) out_ += run.count == 0 ? " many times" : fmt::format(" {} times", run.count);
    if (const auto taken = run.duration()) {
      out_ += outcome == Outcome::ok ? " in " : " after ";
      out_ += elapsed_text(*taken);
    }
    if (run.result.attempt > 1) out_ += fmt::format(" on attempt {}", run.result.attempt);
  }

  std::string& out_;
  const Event& event_;
  bool colour_;
};

void add_run(JsonLine& json, const Event& event, const RunRecord& run) {
  json.text("job", run.job).text("run", run.id());
  json.text("due", iso(run.due, offset_at(event, run.due))).text("cause", to_string(run.cause));
  if (event.kind != Event::Kind::ended) return;
  json.text("outcome", to_string(run.result.outcome));
  if (never_ran(run)) {
    json.text("last_due", iso(run.last_due, offset_at(event, run.last_due)));
    json.raw("count", run.count == 0 ? "null" : std::to_string(run.count));
  } else {
    const auto taken = run.duration();
    json.seconds("duration", taken);
    json.number_or_null("exit", run.result.exit).number("attempt", run.result.attempt);
  }
  if (!run.result.detail.empty()) json.text("detail", run.result.detail);
}

}  // namespace

void append_event(std::string& out, const Event& event, LogStyle style) {
  if (!style.json) return TextLine{out, event, style.colour}.append();
  JsonLine json;
  json.text("time", iso(event.at)).text("event", event_name(event));
  if (event.run != nullptr) {
    add_run(json, event, *event.run);
  } else {
    if (const Event::Attempt* attempt = event.retried) {
      json.text("job", attempt->job).text("run", fmt::format("{}:{}", attempt->job, attempt->run));
      json.number("attempt", attempt->number);
    }
    json.text("message", event.message);
  }
  out += json.line();
}

}  // namespace sched::functions
