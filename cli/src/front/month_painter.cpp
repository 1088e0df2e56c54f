#include "month_painter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "common/output.hpp"
#include "sched/ast/print.hpp"
#include "sched/text/plural.hpp"

namespace sched::cli {
namespace {

struct Cell {
  std::vector<std::string> lines;
  Style style;  ///< Of the first line, which is the day's number.
};

std::size_t cell_width(bool with_names) {
  constexpr std::size_t least = 10;
  winsize terminal{};
  const bool known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal) == 0 && terminal.ws_col > 8;
  return with_names ? std::clamp<std::size_t>(((known ? terminal.ws_col : 120U) - 8U) / 7U, least, 22) : least;
}

void add_runs(Cell& cell, const Subject& subject, const Zone& zone, const Timetable::DayRuns& day, std::size_t width) {
  for (const Timetable::JobRun& run : day.listed) {
    const WallTime wall = std::chrono::floor<std::chrono::seconds>(zone.wall_time(run.at));
    std::string line = ast::print_clock(wall - std::chrono::floor<std::chrono::days>(wall));
    cell.lines.push_back(subject.shows_names() ? line + ' ' + printable(subject.jobs[run.job].name) : line);
  }
  if (day.runs == 0 || !day.listed.empty()) return;
  const std::string runs = counted(day.runs, "run");
  cell.lines.push_back(runs.size() <= width ? runs : fmt::to_string(day.runs));
  if (subject.shows_names()) cell.lines.push_back(counted(day.jobs, "job"));
}

std::string fitted(std::string text, std::size_t width) {
  const auto too_wide = [&](const std::string& part) { return fmt::format("{:<{}}", part, width + 1) == part; };
  for (std::size_t characters = width; too_wide(text);) text = fmt::format("{:.{}}…", text, --characters);
  return fmt::format("{:<{}}", text, width);
}

std::string paint_week(std::span<const Cell> cells, std::size_t width) {
  std::size_t height = 2;
  for (const Cell& cell : cells) height = std::max(height, cell.lines.size());
  const std::string bar = styled(style::faint, "│");
  std::string out;
  for (std::size_t line = 0; line < height; ++line) {
    for (const Cell& cell : cells) {
      out += bar + styled(line == 0 ? cell.style : "", fitted(line < cell.lines.size() ? cell.lines[line] : "", width));
    }
    out += bar + '\n';
  }
  return out;
}

std::string paint_rule(std::string_view left, std::string_view joint, std::string_view right, std::size_t width) {
  std::string out{left};
  for (int column = 0; column < 7; ++column) out += fmt::format("{:─<{}}{}", "", width, column < 6 ? joint : right);
  return styled(style::faint, out) + '\n';
}

}  // namespace

std::string paint_month(const Subject& subject, const Zone& zone, std::chrono::year_month month,
                        std::span<const Timetable::DayRuns> days, std::chrono::year_month_day today) {
  const std::size_t width = cell_width(subject.shows_names());
  std::uint64_t total = 0;
  std::vector<Cell> cells(std::chrono::weekday{std::chrono::local_days{month / 1}}.iso_encoding() - 1);
  for (int number = 0; const Timetable::DayRuns& day : days) {
    total += day.runs;
    cells.push_back({{fmt::to_string(++number)}, day.runs == 0 ? style::faint : style::bold});
    if (month / number == today) cells.back() = {{fmt::format("{} today", number)}, style::bold_cyan};
    add_runs(cells.back(), subject, zone, day, width);
  }
  cells.resize((cells.size() + 6) / 7 * 7);
  std::string out =
      fmt::format("{}  {}, {}\n", styled(style::bold, month_title(month)), counted(total, "run"), zone.name());
  out += fmt::format(" {}\n", fmt::join(weekday_labels, std::string(width - 2, ' ')));
  for (std::size_t first = 0; first < cells.size(); first += 7) {
    out += first == 0 ? paint_rule("┌", "┬", "┐", width) : paint_rule("├", "┼", "┤", width);
    out += paint_week({cells.data() + first, 7}, width);
  }
  return out + paint_rule("└", "┴", "┘", width);
}

}  // namespace sched::cli
