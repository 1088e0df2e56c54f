#include "sched/explain/explain.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "common/output.hpp"
#include "month_painter.hpp"
#include "sched/ast/print.hpp"
#include "sched/evaluator/calendar.hpp"
#include "sched/preview/chains.hpp"
#include "sched/text/names.hpp"
#include "sched/text/plural.hpp"
#include "subject.hpp"

namespace sched::cli {
namespace {

constexpr Option explained_runs_option{"-n", "N", "How many runs to show (default: 5)"};
constexpr Option why_option{"--why", "MOMENT", "Say whether it fires then and, if not, which clause stops it"};

/// One job of the subject, and where it stands.
struct Explained {
  const Subject& subject;
  const Job& job;
  Timeline timeline;
  Instant after;
  const Usage& used;
  bool paused;  ///< With no end. A pause that has one lasts up to `after`.

  [[nodiscard]] const Links& links() const { return job.spec->links(); }
  [[nodiscard]] const Zone& zone(std::size_t rule) const { return timeline.schedule()->zone(rule); }
  [[nodiscard]] std::string iso(const Occurrence& run) const { return zone(run.rule).iso(run.at); }
  [[nodiscard]] std::string heading() const { return subject.shows_names() ? printable(job.name) + ": " : ""; }

  /// One for each, in their order. A plan's text is not kept, so its reports name the job in place of a line.
  [[nodiscard]] Reports reports(const Diagnostics& diagnostics) const {
    Reports all;
    if (!subject.phrase) {
      for (const Diagnostic& one : diagnostics) {
        all.push_back({.severity = one.severity, .file = job.name, .message = one.message, .hint = one.hint});
      }
      return all;
    }
    all.resize(diagnostics.size());
    // `locate` reads the text once, and answers in the order of the text.
    std::vector<std::size_t> order(diagnostics.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::ranges::sort(order, {},
                      [&](std::size_t i) { return std::tie(diagnostics[i].span.begin, diagnostics[i].message); });
    Reports located;
    locate(*subject.phrase, diagnostics, located);
    // The line would show the values of a preset.
    const Schedule& schedule = *timeline.schedule();
    const bool secret = schedule.canonical() != schedule.text().rules;
    for (std::size_t i = 0; i < order.size(); ++i) all[order[i]] = secret ? redacted(located[i]) : located[i];
    return all;
  }
};

std::string headline(const std::string& sentence) { return styled(style::bold, printable(sentence) + '.') + '\n'; }

/// `Mon, in 2 days`
std::string how_soon(Instant at, const Zone& zone, Instant now) {
  using namespace std::chrono;
  const auto day = [&](Instant instant) { return floor<days>(zone.wall_time(instant)); };
  const auto say = [&](auto span, std::string_view unit) {
    return fmt::format("{}, in {}", weekday_labels.at(weekday{day(at)}.iso_encoding() - 1),
                       counted(span.count(), unit));
  };
  const Duration wait = at - now;
  if (wait < minutes{2}) return say(ceil<seconds>(wait), "second");
  if (wait < hours{2}) return say(round<minutes>(wait), "minute");
  if (wait < hours{48}) return say(round<hours>(wait), "hour");
  if (wait < days{100}) return say(day(at) - day(now), "day");
  return wait < years{2} ? say(round<months>(wait), "month") : say(round<years>(wait), "year");
}

std::optional<std::string> shown_action(const Job& job) {
  return job.spec->task ? std::optional{ast::print_redacted(job.spec->task->action()->step)} : std::nullopt;
}

/// Adds what a job waits for to what its schedule means.
void add_upstreams(const Links& links, Explanation& explanation) {
  if (links.upstreams.empty()) return;
  const std::string wait =
      fmt::format("{} {} succeeded", fmt::join(links.upstreams, " and "), links.upstreams.size() == 1 ? "has" : "have");
  std::string& meaning = explanation.meaning;
  if (links.follows()) {
    meaning.front() = small_ascii(meaning.front());
    meaning = fmt::format("Once {}, with the due times of {}: {}", wait, links.leader, meaning);
    explanation.warnings.clear();  // They are the leader's.
  } else {
    meaning += ", once " + wait;
  }
  explanation.canonical = links.head_text(explanation.canonical);
  explanation.cron = explanation.rrule = explanation.oncalendar = std::nullopt;
}

std::string_view without_due_time(const Explained& it, const Explanation& explanation) {
  if (explanation.never) return "never";
  if (it.links().follows()) return "when its upstreams have run";
  return it.timeline.schedule()->has_cadence(Cadence::startup) ? "when the scheduler starts" : "when it is triggered";
}

void print_explanation(const Explained& it, const Explanation& explanation, Instant now) {
  std::string out = headline(it.heading() + explanation.meaning) + '\n';
  const auto row = [&](std::string_view label, std::string_view value) {
    out += fmt::format("  {:<11}{}\n", label, printable(value));
  };
  row("Canonical", explanation.canonical);
  if (explanation.cron) row("Cron", *explanation.cron);
  if (explanation.rrule) row("RRULE", *explanation.rrule);
  if (explanation.oncalendar) row("OnCalendar", *explanation.oncalendar);
  row("Zone", explanation.zone);
  if (const auto action = shown_action(it.job)) row("Action", *action);
  if (!it.links().pools.empty()) row("Pools", it.links().pools_text());
  if (const std::string_view user = it.job.spec->user(); !user.empty()) row("User", user);
  if (const Duration jitter = it.job.spec->jitter(); jitter != Duration{}) {
    row("Jitter", "each run is delayed by up to " + to_string(jitter));
  }
  if (it.paused) row("Paused", "none of these runs is made before 'sched resume'");
  std::string_view label = "Next";
  for (const Occurrence& run : explanation.next) {
    row(std::exchange(label, ""), fmt::format("{}  {}", it.iso(run), how_soon(run.at, it.zone(run.rule), now)));
  }
  if (explanation.next.empty()) row(label, without_due_time(it, explanation));
  if (!explanation.notes.empty()) out += '\n';
  for (const Note& note : explanation.notes) out += printable(note.text) + '\n';
  if (!explanation.warnings.empty()) out += '\n';
  for (const Report& warning : it.reports(explanation.warnings)) out += render(warning, use_colour(Destination::out));
  print(out);
}

/// The words that a span covers, if the text is at hand.
std::optional<std::string> clause_text(const Explained& it, Span span) {
  if (!it.subject.phrase || span.end <= span.begin || span.end > it.subject.phrase->text.size()) return {};
  return it.subject.phrase->text.substr(span.begin, span.end - span.begin);
}

void print_explanation_json(const Explained& it, const Explanation& explanation) {
  const auto note_json = [](const Note& note) {
    return JsonLine{}.text("kind", to_string(note.kind)).text("text", note.text);
  };
  const auto pool_json = [](const Pool& pool) { return JsonLine{}.text("pool", pool.name).number("size", pool.size); };
  const auto warning_json = [&](const Diagnostic& warning) {
    return JsonLine{}
        .text("message", warning.message)
        .text("hint", warning.hint)
        .text_or_null("clause", clause_text(it, warning.span));
  };
  JsonLine json;
  if (const std::string_view user = it.job.spec->user(); !user.empty()) json.text("user", user);
  if (it.paused) json.boolean("paused", true);
  print(json.text_or_null("job", it.subject.shown_name(it.job))
            .text("meaning", explanation.meaning)
            .text("canonical", explanation.canonical)
            .text_or_null("cron", explanation.cron)
            .text_or_null("rrule", explanation.rrule)
            .text_or_null("oncalendar", explanation.oncalendar)
            .text("zone", explanation.zone)
            .text_or_null("action", shown_action(it.job))
            .texts("after", it.links().upstreams)
            .objects("pools", it.links().pools, pool_json)
            .texts("next", explanation.next, [&](const Occurrence& run) { return it.iso(run); })
            .boolean("never", explanation.never)
            .objects("notes", explanation.notes, note_json)
            .objects("warnings", explanation.warnings, warning_json)
            .line());
}

/// The instant asked about, read in the job's zone. A time alone is the next one, and a date alone is the whole day.
Instant asked_instant(const Explained& it, const Arguments& arguments, plan::Settings settings) {
  settings.zone = it.zone(0);
  const Instant at = *moment_given(arguments, why_option, settings, plan::Side::future);
  const bool whole_day = moment_given(arguments, why_option, settings, plan::Side::future, true) > at;
  return whole_day ? instant_for_day(it.timeline, at, settings.zone) : at;
}

bool answer_why(const Explained& it, Instant at, Instant now, bool json) {
  const auto used =
      at > it.after ? std::optional{usage_at(it.timeline, it.after, at - Duration{1}, it.used)} : std::nullopt;
  const Answer answer = why(it.timeline, at, used);
  const bool passed_over = answer.fires && at > now && (it.paused || at <= it.after);
  const auto next = it.timeline.next_after(std::max(at, it.after), usage_at(it.timeline, it.after, at, it.used));
  const std::string moment = it.zone(0).iso(at);
  if (json) {
    const auto reason_json = [&](const Reason& reason) {
      return JsonLine{}
          .number("rule", reason.rule + 1)
          .text("verdict", to_string(reason.verdict.kind))
          .text("text", reason.text)
          .text_or_null("clause", clause_text(it, reason.verdict.clause));
    };
    JsonLine line;
    if (passed_over) line.boolean("passed_over", true);
    print(line.text_or_null("job", it.subject.shown_name(it.job))
              .text("at", moment)
              .boolean("fires", answer.fires)
              .objects("reasons", answer.reasons, reason_json)
              .text_or_null("next", next ? std::optional{it.iso(*next)} : std::nullopt)
              .line());
    return answer.fires;
  }
  std::string out = headline(
      fmt::format("{}{} at {}", it.heading(), answer.fires ? "Yes, it fires" : "No, it does not fire", moment));
  const bool several = it.timeline.schedule()->size() > 1;
  Diagnostics clauses;
  for (const Reason& reason : answer.reasons)
    clauses.push_back({.span = reason.verdict.clause, .severity = Severity::warning});
  const Reports places = it.reports(clauses);
  for (auto place = places.begin(); const Reason& reason : answer.reasons) {
    const Report& report = *place++;
    out +=
        fmt::format("{}: {}.\n", several ? fmt::format("Rule {}", reason.rule + 1) : "Reason", printable(reason.text));
    if (reason.verdict.kind == Verdict::Kind::fires || !clause_text(it, reason.verdict.clause)) continue;
    // A report's first line is its message; the rest is the source line and the caret.
    const std::string caret = render(report, use_colour(Destination::out));
    out += caret.substr(caret.find('\n') + 1);
  }
  if (passed_over) out += "But that run is passed over: the job is paused then, or has made it already.\n";
  if (!answer.fires)
    out += next ? fmt::format("The next run after that is at {}.\n", it.iso(*next)) : "No run comes after that.\n";
  print(out);
  return answer.fires;
}

void print_chains(const Jobs& jobs) {
  const std::vector<std::string> lines = draw_chains(jobs);
  if (!lines.empty()) print('\n' + styled(style::bold, "Which job waits for which") + "\n\n");
  for (const std::string& line : lines) print_line("  " + line);
}

Exit run_explain(const Arguments& arguments) {
  const plan::Settings settings = settings_from(arguments, plan::Settings::Purpose::preview);
  const std::size_t count = arguments.number(explained_runs_option, 1, 100'000).value_or(5);
  const Subject subject = read_subject(arguments, settings);
  const std::vector<JobProgress> all = standings(subject, arguments, settings);
  const bool asked = arguments.has(why_option);
  std::size_t firing = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Job& job = subject.jobs[i];
    const Explained it{subject, job, job.timeline(all[i].start), all[i].last_due, all[i].used, all[i].paused};
    if (i != 0 && !arguments.json()) print("\n");
    if (asked) {
      firing += answer_why(it, asked_instant(it, arguments, settings), settings.now, arguments.json()) ? 1 : 0;
      continue;
    }
    Explanation explanation = explain(it.timeline, it.after, count, it.used);
    add_upstreams(it.links(), explanation);
    firing += explanation.never ? 0 : 1;
    if (arguments.json()) {
      print_explanation_json(it, explanation);
    } else {
      print_explanation(it, explanation, settings.now);
    }
  }
  if (!asked && !arguments.json()) print_chains(subject.jobs);
  return firing == 0 ? Exit::failed : Exit::fine;
}

const Registration explain_command{
    {.name = "explain",
     .usage = "PHRASE|PLAN",
     .words = {0, any_number},
     .details = "Shows the meaning in English, the canonical spelling, the same in cron and as an RRULE, the next\n"
                "runs, and what may surprise. Exits 1 if it never runs or, with --why, does not fire then.",
     .options = with_subject_options({explained_runs_option, why_option}),
     .examples = {"sched explain 'every 2 days not sunday at 13:00'", "sched explain '*/7 9-17 * * 1-5'",
                  "sched explain 'weekdays at 9am not us-holidays' --why '2027-07-05 09:00'"},
     .run = run_explain}};

}  // namespace
}  // namespace sched::cli
