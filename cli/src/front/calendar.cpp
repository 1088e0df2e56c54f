#include "sched/evaluator/calendar.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "common/output.hpp"
#include "common/preview.hpp"
#include "sched/ast/limits.hpp"
#include "sched/ast/print.hpp"

namespace sched::cli {
namespace {

using std::chrono::months;
using std::chrono::year_month;

constexpr Option month_option{"--month", "YYYY-MM", "The first month to show (default: this one)"};
constexpr Option months_option{"--months", "N", "How many months to show (default: 1)"};
constexpr Option ics_option{"--ics", "", "Print the runs as iCalendar"};

constexpr std::size_t runs_in_a_cell = 4;
constexpr std::size_t runs_in_a_json_day = 100;
constexpr std::uint64_t events_of_one_job = 10'000;
constexpr std::size_t events_in_all = 100'000;

struct DayRun {
  Instant at;
  const Job* job = nullptr;
  std::size_t place = 0;  ///< Of the job, in the plan.
};

/// The coming runs of all the subject's jobs.
struct Agenda {
  Subject subject;
  std::vector<Standing> standings;
  Zone zone;
  Instant now;

  [[nodiscard]] Timeline timeline(std::size_t job) const { return subject.jobs[job].timeline(standings[job].start); }

  [[nodiscard]] std::vector<std::uint64_t> count(std::size_t job, const MonthGrid& grid) const {
    if (standings[job].paused) return std::vector<std::uint64_t>(grid.days());
    return grid.count(timeline(job), standings[job].resumes_after(now), standings[job].used);
  }

  /// Adds the job's first `count` runs from `begin` on.
  void list(std::size_t job, Instant begin, std::uint64_t count, std::vector<DayRun>& runs) const {
    if (count == 0) return;
    const Timeline own = timeline(job);
    const Instant resumes = standings[job].resumes_after(now);
    Instant last = std::max(resumes, begin - Duration{1});
    for (const Occurrence& run : own.after(last, usage_at(own, resumes, last, standings[job].used))) {
      if (std::exchange(last, run.at) == run.at) continue;
      runs.push_back({run.at, &subject.jobs[job], job});
      if (--count == 0) break;
    }
  }

  [[nodiscard]] std::optional<Instant> first_run() const {
    std::optional<Instant> first;
    for (std::size_t job = 0; job < standings.size(); ++job) {
      if (standings[job].paused) continue;
      const auto run = timeline(job).next_after(standings[job].resumes_after(now), standings[job].used);
      if (run && (!first || run->at < *first)) first = run->at;
    }
    return first;
  }
};

struct AgendaDay {
  std::uint64_t runs = 0;
  std::size_t jobs = 0;
  std::vector<DayRun> listed;  ///< In order; empty if there are too many.
};

std::vector<AgendaDay> month_days(const Agenda& agenda, year_month month, std::size_t most_listed) {
  const MonthGrid grid{month, agenda.zone};
  std::vector<AgendaDay> days(grid.days());
  for (std::size_t job = 0; job < agenda.standings.size(); ++job) {
    const std::vector<std::uint64_t> counts = agenda.count(job, grid);
    for (std::size_t i = 0; i < days.size(); ++i) {
      if (counts[i] == 0) continue;
      days[i].runs += counts[i];
      ++days[i].jobs;
      if (days[i].runs <= most_listed) agenda.list(job, grid.day_begin(i), counts[i], days[i].listed);
    }
  }
  for (AgendaDay& day : days) {
    if (day.runs > most_listed) day.listed.clear();
    std::ranges::sort(day.listed, {}, [](const DayRun& run) { return std::pair{run.at, run.place}; });
  }
  return days;
}

std::string how_many(std::uint64_t count, std::string_view what) {
  return fmt::format("{} {}{}", fmt::group_digits(count), what, count == 1 ? "" : "s");
}

/// Draws months as boxed grids, Monday first.
class GridPainter {
 public:
  explicit GridPainter(const Agenda& agenda) : agenda_{agenda} {
    if (!agenda.subject.shows_names()) return;
    winsize terminal{};
    const bool known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal) == 0 && terminal.ws_col > 8;
    width_ = std::clamp<std::size_t>(((known ? terminal.ws_col : 120U) - 8U) / 7U, width_, 22);
  }

  [[nodiscard]] std::string paint(year_month month, const std::vector<AgendaDay>& days) const {
    std::uint64_t total = 0;
    const std::size_t blanks = std::chrono::weekday{std::chrono::local_days{month / 1}}.iso_encoding() - 1;
    std::vector<Cell> cells((blanks + days.size() + 6) / 7 * 7);
    for (unsigned i = 0; i < days.size(); ++i) {
      total += days[i].runs;
      cells[blanks + i] = cell(std::chrono::local_days{month / std::chrono::day{i + 1}}, i + 1, days[i]);
    }
    std::string out =
        fmt::format("{}  {}, {}\n", styled("1", month_title(month)), how_many(total, "run"), agenda_.zone.name());
    for (const char* weekday : {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat"})
      out += fmt::format(" {:<{}}", weekday, width_);
    out += " Sun\n";
    for (std::size_t first = 0; first < cells.size(); first += 7) {
      out += first == 0 ? rule("┌", "┬", "┐") : rule("├", "┼", "┤");
      out += week({cells.data() + first, 7});
    }
    return out + rule("└", "┴", "┘");
  }

 private:
  struct Cell {
    std::vector<std::string> lines;
    std::string_view style;  ///< Of the first line, which is the day's number.
  };

  [[nodiscard]] std::string styled(std::string_view style, std::string_view text) const {
    return colour_ && !style.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : std::string{text};
  }

  [[nodiscard]] Cell cell(std::chrono::local_days date, unsigned number, const AgendaDay& day) const {
    const bool today = date == std::chrono::floor<std::chrono::days>(agenda_.zone.wall_time(agenda_.now));
    Cell cell{{fmt::format("{}{}", number, today ? " today" : "")}, today ? "1;36" : day.runs == 0 ? "2" : "1"};
    for (const DayRun& run : day.listed) {
      const WallTime wall = std::chrono::floor<std::chrono::seconds>(agenda_.zone.wall_time(run.at));
      std::string line = ast::print(ast::Item{ast::Time{wall - std::chrono::floor<std::chrono::days>(wall)}});
      cell.lines.push_back(agenda_.subject.shows_names() ? line + ' ' + printable(run.job->name) : line);
    }
    if (day.runs == 0 || !day.listed.empty()) return cell;
    const std::string runs = how_many(day.runs, "run");
    cell.lines.push_back(runs.size() <= width_ ? runs : fmt::to_string(day.runs));
    if (agenda_.subject.shows_names()) cell.lines.push_back(how_many(day.jobs, "job"));
    return cell;
  }

  [[nodiscard]] std::string fitted(std::string text) const {
    const auto too_wide = [&](const std::string& part) { return fmt::format("{:<{}}", part, width_ + 1) == part; };
    if (too_wide(text)) {
      std::size_t characters = width_;
      while (too_wide(text = fmt::format("{:.{}}…", text, --characters))) continue;
    }
    return fmt::format("{:<{}}", text, width_);
  }

  [[nodiscard]] std::string week(std::span<const Cell> cells) const {
    std::size_t height = 2;
    for (const Cell& cell : cells) height = std::max(height, cell.lines.size());
    const std::string bar = styled("2", "│");
    std::string out;
    for (std::size_t line = 0; line < height; ++line) {
      for (const Cell& cell : cells) {
        out += bar + styled(line == 0 ? cell.style : "", fitted(line < cell.lines.size() ? cell.lines[line] : ""));
      }
      out += bar + '\n';
    }
    return out;
  }

  [[nodiscard]] std::string rule(std::string_view left, std::string_view joint, std::string_view right) const {
    std::string out{left};
    for (int column = 0; column < 7; ++column) out += fmt::format("{:─<{}}{}", "", width_, column < 6 ? joint : right);
    return styled("2", out) + '\n';
  }

  const Agenda& agenda_;
  std::size_t width_ = 10;
  bool colour_ = use_colour(Stream::out);
};

void print_days_json(const Agenda& agenda, year_month month, const std::vector<AgendaDay>& days) {
  for (std::size_t i = 0; i < days.size(); ++i) {
    std::string listed;
    for (const DayRun& run : days[i].listed) {
      const auto job = agenda.subject.shows_names() ? std::optional{run.job->name} : std::nullopt;
      listed += (listed.empty() ? "" : ",") +
                JsonLine{}.text("at", agenda.zone.iso(run.at)).text_or_null("job", job).object();
    }
    print(JsonLine{}
              .text("date", fmt::format("{:04}-{:02}-{:02}", int{month.year()}, unsigned{month.month()}, i + 1))
              .number("count", static_cast<std::int64_t>(days[i].runs))
              .number("jobs", static_cast<std::int64_t>(days[i].jobs))
              .raw("runs", days[i].runs > runs_in_a_json_day ? "null" : '[' + listed + ']')
              .line());
  }
}

/// A job with too many runs gets an event for each day in place of each run.
std::vector<CalendarEvent> events_of(const Agenda& agenda, year_month first, year_month end, Reports& warnings) {
  std::vector<MonthGrid> grids;
  for (year_month month = first; month != end; month += months{1}) grids.emplace_back(month, agenda.zone);
  std::vector<CalendarEvent> events;
  for (std::size_t i = 0; i < agenda.standings.size(); ++i) {
    const Job& job = agenda.subject.jobs[i];
    std::vector<CalendarEvent> whole_days;
    std::uint64_t total = 0;
    std::chrono::local_days date{first / 1};
    for (const MonthGrid& grid : grids) {
      for (const std::uint64_t runs : agenda.count(i, grid)) {
        if (runs != 0) whole_days.push_back({&job, CalendarEvent::Day{std::chrono::year_month_day{date}, runs}});
        total += runs;
        ++date;
      }
    }
    if (total > events_of_one_job) {
      events.insert(events.end(), whole_days.begin(), whole_days.end());
      warnings.push_back(remark(
          Severity::warning,
          fmt::format("{} has {}, so each day's are exported as one event",
                      agenda.subject.shows_names() ? "'" + job.name + "'" : "the schedule", how_many(total, "run")),
          fmt::format("a job gets an event for each run up to {}", how_many(events_of_one_job, "run"))));
    } else {
      std::vector<DayRun> runs;
      agenda.list(i, grids.front().day_begin(0), total, runs);
      for (const DayRun& run : runs) events.push_back({&job, run.at});
    }
    if (events.size() > events_in_all) {
      refuse(fmt::format("the export would have more than {}", how_many(events_in_all, "event")),
             "export fewer months or fewer jobs");
    }
  }
  return events;
}

year_month first_month(const Arguments& arguments, const Agenda& agenda) {
  const auto text = arguments.value(month_option);
  if (!text) {
    const std::chrono::year_month_day today{std::chrono::floor<std::chrono::days>(agenda.zone.wall_time(agenda.now))};
    return today.year() / today.month();
  }
  const auto number = [](std::string_view digits, int least, int most) {
    int value = 0;
    const bool whole =
        std::from_chars(digits.data(), digits.data() + digits.size(), value).ptr == digits.data() + digits.size();
    return whole && value >= least && value <= most ? value : 0;
  };
  const std::size_t dash = text->find('-');
  const int year = number(std::string_view{*text}.substr(0, dash), limits::first_year, limits::last_year);
  const int month = dash == std::string::npos ? 0 : number(std::string_view{*text}.substr(dash + 1), 1, 12);
  if (year == 0 || month == 0) {
    refuse(fmt::format("--month: expected a month from 1970-01 to 9999-12, found '{}'", *text), "write it as YYYY-MM");
  }
  return std::chrono::year{year} / month;
}

/// `--zone`, or else the zone that all the rules share, or else the default one.
Zone zone_shown(const Subject& subject, const Arguments& arguments, const plan::Settings& settings) {
  if (arguments.has(zone_option) || subject.jobs.empty()) return settings.zone;
  const Zone& first = subject.jobs.front().spec->schedule->zone();
  for (const Job& job : subject.jobs) {
    const Schedule& schedule = *job.spec->schedule;
    for (std::size_t rule = 0; rule < schedule.syntax().rules.size(); ++rule) {
      if (schedule.zone(rule).name() != first.name()) return settings.zone;
    }
  }
  return first;
}

/// For months with no run: says where the runs are, and returns whether there is any.
bool tell_next_run(const Agenda& agenda, const Arguments& arguments) {
  const auto next = agenda.first_run();
  const std::string iso = next ? agenda.zone.iso(*next) : "";
  print_reports(Reports{next ? remark(Severity::warning, "no run falls in that time; the next is at " + iso,
                                      "see it with --month " + iso.substr(0, iso.find('-') + 3))
                             : remark(Severity::warning, "no run is to come", "'sched explain' says why")},
                arguments.json());
  return next.has_value();
}

Exit run_calendar(const Arguments& arguments) {
  if (arguments.has(ics_option) && arguments.json()) refuse("--ics and --json are two formats", "give one of them");
  const plan::Settings settings = settings_from(arguments, plan::Settings::Purpose::preview);
  const months span{arguments.number(months_option, 1, 1200).value_or(1)};
  Agenda agenda{.subject = read_subject(arguments, settings), .now = settings.now};
  agenda.standings = standings(agenda.subject, arguments, settings);
  agenda.zone = zone_shown(agenda.subject, arguments, settings);
  const year_month first = first_month(arguments, agenda);
  const year_month end = std::min(first + span, std::chrono::year{limits::last_year + 1} / 1);

  if (arguments.has(ics_option)) {
    Reports warnings;
    const std::vector<CalendarEvent> events = events_of(agenda, first, end, warnings);
    print_reports(warnings, false);
    if (events.empty()) {
      tell_next_run(agenda, arguments);
      return Exit::failed;
    }
    print(to_icalendar(events, agenda.now));
    return Exit::fine;
  }
  const GridPainter painter{agenda};
  bool any = false;
  for (year_month month = first; month != end; month += months{1}) {
    const auto days = month_days(agenda, month, arguments.json() ? runs_in_a_json_day : runs_in_a_cell);
    any = any || std::ranges::any_of(days, [](const AgendaDay& day) { return day.runs != 0; });
    if (arguments.json()) {
      print_days_json(agenda, month, days);
    } else {
      print((month == first ? "" : "\n") + painter.paint(month, days));
    }
  }
  return any || tell_next_run(agenda, arguments) ? Exit::fine : Exit::failed;
}

Command calendar_command() {
  return {.usage = "PHRASE|PLAN",
          .words = {0, any_number},
          .details = "Shows the coming runs. A day with more than four shows their number.",
          .options = {month_option, months_option, ics_option, zone_option, now_option, inline_option, crontab_option,
                      system_option, user_option, json_option},
          .examples = {"sched calendar 'every month on last business day at 5pm' --months 3",
                       "sched calendar jobs.sched --month 2027-12",
                       "sched calendar jobs.sched --months 12 --ics > jobs.ics"},
          .run = run_calendar};
}

const Registration calendar_registration{"calendar", calendar_command};

}  // namespace
}  // namespace sched::cli
