#include "sched/functions/log.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "sched/json/json.hpp"
#include "sched/text/elapsed.hpp"
#include "sched/text/printable.hpp"

namespace sched::functions {
namespace {

using runtime::Cause;
using runtime::Event;
using runtime::Outcome;
using runtime::RunRecord;

constexpr std::array<std::string_view, 5> event_names{"started", "ended", "notice", "warning", "error"};

std::string_view event_name(const Event& event) { return event_names.at(static_cast<std::size_t>(event.kind)); }

/// In its rule's zone, as previews show it.
std::string due_text(const Event& event, Instant at) { return event.zone != nullptr ? event.zone->iso(at) : iso(at); }

constexpr auto causes_in_words = std::to_array<std::pair<Cause, std::string_view>>({
    {Cause::trigger, "triggered"},
    {Cause::catch_up, "catching up"},
    {Cause::backfill, "backfill"},
    {Cause::overlap, "the run before was still going"},
    {Cause::paused, "the job was paused"},
    {Cause::down, "the scheduler was down"},
    {Cause::late, "reached too late"},
    {Cause::removed, "the job was removed"},
});

enum class Colour : std::uint8_t { dim = 2, red = 31, green = 32, yellow = 33 };

std::string painted(std::string_view text, Colour colour, LogStyle style) {
  return style.colour ? fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(colour), text) : std::string{text};
}

std::string outcome_text(const RunRecord& run, LogStyle style) {
  const bool ok = run.result.outcome == Outcome::ok;
  const Colour colour = ok ? Colour::green : is_failure(run.result.outcome) ? Colour::red : Colour::yellow;
  std::string text = painted(to_string(run.result.outcome), colour, style);
  if (run.count != 1) text += run.count == 0 ? " many times" : fmt::format(" {} times", run.count);
  if (const auto taken = run.duration()) text.append(ok ? " in " : " after ").append(elapsed_text(*taken));
  if (run.result.attempt > 1) text += fmt::format(" on attempt {}", run.result.attempt);
  return text;
}

void append_run(std::string& out, const Event& event, const RunRecord& run, LogStyle style) {
  const bool ended = event.kind == Event::Kind::ended;
  out.append(one_line(run.id())).append(" ").append(ended ? outcome_text(run, style) : "started");
  out.append(", due ").append(due_text(event, run.due));
  if (run.last_due > run.due) out.append(" to ").append(due_text(event, run.last_due));
  for (const auto& [cause, words] : causes_in_words) {
    if (cause == run.cause) out.append(" (").append(words).append(")");
  }
  if (ended && !run.result.detail.empty()) out.append(": ").append(one_line(run.result.detail));
}

/// No text can start a line of its own or steer a terminal.
void append_text(std::string& out, const Event& event, LogStyle style) {
  std::string at = iso(event.at);  // In UTC, so that the lines sort.
  at.resize(at.find('.') + 4);
  out.append(painted(at + 'Z', Colour::dim, style)).append(" ");
  if (event.run != nullptr) {
    append_run(out, event, *event.run, style);
  } else {
    const Colour colour = event.kind == Event::Kind::error ? Colour::red : Colour::yellow;
    if (event.kind != Event::Kind::notice) out.append(painted(event_name(event), colour, style)).append(": ");
    out += one_line(std::string{event.message});
  }
  out += '\n';
}

void add_run(JsonLine& json, const Event& event, const RunRecord& run) {
  json.text("job", run.job).text("run", run.id());
  json.text("due", due_text(event, run.due)).text("cause", to_string(run.cause));
  if (event.kind != Event::Kind::ended) return;
  json.text("outcome", to_string(run.result.outcome));
  if (run.result.outcome == Outcome::skipped || run.result.outcome == Outcome::missed) {
    json.text("last_due", due_text(event, run.last_due));
    json.raw("count", run.count == 0 ? "null" : std::to_string(run.count));
  } else {
    json.seconds("duration", run.duration());
    json.number_or_null("exit", run.result.exit).number("attempt", run.result.attempt);
  }
  if (!run.result.detail.empty()) json.text("detail", run.result.detail);
}

}  // namespace

void append_event(std::string& out, const Event& event, LogStyle style) {
  if (!style.json) return append_text(out, event, style);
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
