#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "common/output.hpp"
#include "sched/preview/timetable.hpp"
#include "subject.hpp"

namespace sched::cli {
namespace {

constexpr Option next_count_option{"-n", "N", "How many to list (default: 5, or all of them up to --until)"};
constexpr Option next_until_option{"--until", "MOMENT", "List none after this; a date includes its whole day"};
constexpr Option prev_count_option{"-n", "N", "How many to list (default: 5, or all of them back to --since)"};
constexpr Option prev_since_option{"--since", "MOMENT", "List none before this"};

class OccurrenceWriter {
 public:
  OccurrenceWriter(bool json, bool names) : json_{json}, names_{names} {}

  void write(const Job& job, const Occurrence& occurrence) {
    const Zone& zone = job.spec->schedule->zone(occurrence.rule);
    if (&zone != zone_ || occurrence.at < interval_.begin || occurrence.at >= interval_.end) {
      zone_ = &zone;
      interval_ = zone.interval_at(occurrence.at);
    }
    if (json_) lines_ += R"({"at":")";
    append_iso(lines_, occurrence.at, interval_.offset);
    if (json_) {
      if (std::exchange(quoted_job_, &job) != &job)
        json_end_ = names_ ? R"(","job":)" + json_string(job.name) + '}' : "\"}";
      lines_ += json_end_;
    } else if (names_) {
      lines_.append(1, '\t').append(job.name);
    }
    lines_ += '\n';
    if (constexpr std::size_t batch_bytes = 1U << 16U; lines_.size() >= batch_bytes) flush();
  }

  void flush() {
    print(lines_);
    lines_.clear();
  }

 private:
  bool json_;
  bool names_;
  std::string lines_;
  const Zone* zone_ = nullptr;
  Zone::Interval interval_;
  const Job* quoted_job_ = nullptr;
  std::string json_end_;
};

std::string why_none(const Subject& subject, const plan::Settings& settings, std::optional<Instant> cut_at) {
  if (subject.jobs.empty()) return "the plan has no jobs";
  if (cut_at) return fmt::format("no occurrence up to {}", settings.zone.iso(*cut_at));
  if (subject.shows_names()) return "no job has a coming occurrence";
  const Schedule& schedule = *subject.jobs.front().spec->schedule;
  if (schedule.has_cadence(Cadence::manual)) return "it runs only when it is triggered";
  const auto at_startup = [&](std::size_t rule) { return schedule.runs_at_startup(rule); };
  if (std::ranges::all_of(std::views::iota(std::size_t{0}, schedule.size()), at_startup)) {
    return "it runs when the scheduler starts, and has no occurrence on the calendar";
  }
  return fmt::format("it never runs: there is no occurrence after {}", settings.zone.iso(settings.now));
}

Exit run_next(const Arguments& arguments) {
  const plan::Settings settings = settings_from(arguments, plan::Settings::Purpose::preview);
  const auto until = moment_given(arguments, next_until_option, settings, plan::Side::ahead, true);
  const std::uint64_t most = arguments.number(next_count_option).value_or(until ? any_number : 5);
  const Subject subject = read_subject(arguments, settings);
  tell_assumptions(subject, arguments);

  OccurrenceWriter writer{arguments.json(), subject.shows_names()};
  std::uint64_t listed = 0;
  bool some_later = false;
  Timetable{subject.jobs, standings(subject, arguments, settings)}.each(
      [&](std::size_t job, const Occurrence& occurrence) {
        some_later = until && occurrence.at > *until;
        if (some_later) return false;
        writer.write(subject.jobs[job], occurrence);
        return ++listed < most;
      });
  writer.flush();
  if (listed > 0) return Exit::fine;
  warn(why_none(subject, settings, some_later ? until : std::nullopt), "", arguments.json());
  return Exit::failed;
}

const Registration next_command{
    {.name = "next",
     .usage = "PHRASE|PLAN",
     .words = {0, any_number},
     .details = "Each is printed in its rule's zone; for a plan, a tab and the job's name follow. With no argument,\n"
                "phrases are read from standard input. The exit status is 1 if there is no occurrence.",
     .options = with_subject_options({next_count_option, next_until_option}),
     .examples = {"sched next every weekday at 9am", "sched next -n 12 '0 9 L * *' --zone Europe/Paris",
                  "sched next jobs.sched --until tomorrow", "crontab -l | sched next --crontab -"},
     .run = run_next}};

Exit run_prev(const Arguments& arguments) {
  const plan::Settings settings = settings_from(arguments, plan::Settings::Purpose::preview);
  const auto since = moment_given(arguments, prev_since_option, settings, plan::Side::past);
  const std::uint64_t most = arguments.number(prev_count_option).value_or(since ? any_number : 5);
  const Subject subject = read_subject(arguments, settings);

  OccurrenceWriter writer{arguments.json(), subject.shows_names()};
  std::uint64_t listed = 0;
  Timetable{subject.jobs, standings(subject, arguments, settings)}.each_before(
      settings.now, [&](std::size_t job, const Occurrence& occurrence) {
        if (occurrence.at < since) return false;
        writer.write(subject.jobs[job], occurrence);
        return ++listed < most;
      });
  writer.flush();
  if (listed > 0) return Exit::fine;
  const std::string from = since ? fmt::format("from {} and ", settings.zone.iso(*since)) : "";
  warn(fmt::format("there is no occurrence {}before {}", from, settings.zone.iso(settings.now)), "", arguments.json());
  return Exit::failed;
}

const Registration prev_command{
    {.name = "prev",
     .usage = "PHRASE|PLAN",
     .words = {0, any_number},
     .details = "They are printed as 'sched next' prints them. These are the times that the schedule names; for what\n"
                "really ran, see 'sched history'. The exit status is 1 if there is no occurrence.",
     .options = with_subject_options({prev_count_option, prev_since_option}),
     .examples = {"sched prev every weekday at 9am", "sched prev -n 1 'last business day of the month'",
                  "sched prev jobs.sched --since 2027-01-01"},
     .run = run_prev}};

}  // namespace
}  // namespace sched::cli
