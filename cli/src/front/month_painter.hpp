// Draws months as boxed grids, Monday first.
#pragma once

#include <array>
#include <span>
#include <string>

#include "common/output.hpp"
#include "sched/preview/timetable.hpp"
#include "subject.hpp"

namespace sched::cli {

inline constexpr std::array<std::string_view, 7> weekday_labels{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};

/// The subject must outlive it.
class MonthPainter {
 public:
  /// A day with more shows their number.
  static constexpr std::size_t runs_in_a_cell = 4;

  /// Fits the cells to the terminal.
  MonthPainter(const Subject& subject, Zone zone, std::chrono::year_month_day today);

  [[nodiscard]] std::string paint(std::chrono::year_month month, std::span<const Timetable::DayRuns> days) const;

 private:
  struct Cell {
    std::vector<std::string> lines;
    Style style;  ///< Of the first line, which is the day's number.
  };

  [[nodiscard]] Cell cell(std::chrono::year_month_day date, const Timetable::DayRuns& day) const;
  [[nodiscard]] std::string fitted(std::string text) const;
  [[nodiscard]] std::string week(std::span<const Cell> cells) const;
  [[nodiscard]] std::string rule(std::string_view left, std::string_view joint, std::string_view right) const;

  const Subject& subject_;
  Zone zone_;
  std::chrono::year_month_day today_;
  std::size_t width_ = 10;
};

}  // namespace sched::cli
