#include "month_painter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "sched/ast/print.hpp"
#include "sched/text/plural.hpp"

namespace sched::cli {

MonthPainter::MonthPainter(const Subject& subject, Zone zone, std::chrono::year_month_day today)
    : subject_{subject}, zone_{std::move(zone)}, today_{today} {
  if (!subject.shows_names()) return;
  winsize terminal{};
  const bool known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal) == 0 && terminal.ws_col > 8;
  width_ = std::clamp<std::size_t>(((known ? terminal.ws_col : 120U) - 8U) / 7U, width_, 22);
}

std::string MonthPainter::paint(std::chrono::year_month month, std::span<const Timetable::DayRuns> days) const {
  std::uint64_t total = 0;
  const std::size_t blanks = std::chrono::weekday{std::chrono::local_days{month / 1}}.iso_encoding() - 1;
  std::vector<Cell> cells((blanks + days.size() + 6) / 7 * 7);
  for (unsigned i = 0; i < days.size(); ++i) {
    total += days[i].runs;
    cells[blanks + i] = cell(month / std::chrono::day{i + 1}, days[i]);
  }
  std::string out =
      fmt::format("{}  {}, {}\n", styled(style::bold, month_title(month)), counted(total, "run"), zone_.name());
  out += fmt::format(" {}\n", fmt::join(weekday_labels, std::string(width_ - 2, ' ')));
  for (std::size_t first = 0; first < cells.size(); first += 7) {
    out += first == 0 ? rule("┌", "┬", "┐") : rule("├", "┼", "┤");
    out += week({cells.data() + first, 7});
  }
  return out + rule("└", "┴", "┘");
}

MonthPainter::Cell MonthPainter::cell(std::chrono::year_month_day date, const Timetable::DayRuns& day) const {
  const bool today = date == today_;
  Cell cell{{fmt::format("{}{}", unsigned{date.day()}, today ? " today" : "")},
            today           ? style::bold_cyan
            : day.runs == 0 ? style::faint
                            : style::bold};
  for (const Timetable::JobRun& run : day.listed) {
    const WallTime wall = std::chrono::floor<std::chrono::seconds>(zone_.wall_time(run.at));
    std::string line = ast::print_clock(wall - std::chrono::floor<std::chrono::days>(wall));
    cell.lines.push_back(subject_.shows_names() ? line + ' ' + printable(subject_.jobs[run.job].name) : line);
  }
  if (day.runs == 0 || !day.listed.empty()) return cell;
  const std::string runs = counted(day.runs, "run");
  cell.lines.push_back(runs.size() <= width_ ? runs : fmt::to_string(day.runs));
  if (subject_.shows_names()) cell.lines.push_back(counted(day.jobs, "job"));
  return cell;
}

std::string MonthPainter::fitted(std::string text) const {
  const auto too_wide = [&](const std::string& part) { return fmt::format("{:<{}}", part, width_ + 1) == part; };
  if (too_wide(text)) {
    std::size_t characters = width_;
    while (too_wide(text = fmt::format("{:.{}}…", text, --characters))) continue;
  }
  return fmt::format("{:<{}}", text, width_);
}

std::string MonthPainter::week(std::span<const Cell> cells) const {
  std::size_t height = 2;
  for (const Cell& cell : cells) height = std::max(height, cell.lines.size());
  const std::string bar = styled(style::faint, "│");
  std::string out;
  for (std::size_t line = 0; line < height; ++line) {
    for (const Cell& cell : cells) {
      out += bar + styled(line == 0 ? cell.style : "", fitted(line < cell.lines.size() ? cell.lines[line] : ""));
    }
    out += bar + '\n';
  }
  return out;
}

std::string MonthPainter::rule(std::string_view left, std::string_view joint, std::string_view right) const {
  std::string out{left};
  for (int column = 0; column < 7; ++column) out += fmt::format("{:─<{}}{}", "", width_, column < 6 ? joint : right);
  return styled(style::faint, out) + '\n';
}

}  // namespace sched::cli
