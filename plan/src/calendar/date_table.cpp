#include "calendar/date_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "calendar/date_cell.hpp"
#include "calendar/rows.hpp"
#include "sched/ast/limits.hpp"
#include "sched/text/clip.hpp"
#include "sched/text/names.hpp"
#include "sched/text/printable.hpp"

namespace sched::plan {
namespace {

constexpr const char* write_iso = "write the year first, as in 2027-12-25";

std::string shown_cell(std::string_view cell) { return printable(clipped(cell, 40)); }

/// In small letters, with a space around each word. `EndDate` is two words.
std::string spaced_words(std::string_view text) {
  std::string words = " ";
  char before = ' ';
  for (const char c : text.substr(0, 80)) {
    const bool capital = c >= 'A' && c <= 'Z';
    const bool letter = capital || (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) >= 0x80;
    if ((!letter || (capital && before >= 'a' && before <= 'z')) && !words.ends_with(' ')) words += ' ';
    if (letter) words += c;
    before = c;
  }
  return lower_case(words + ' ');
}

bool has_word(std::string_view text, std::initializer_list<std::string_view> wanted) {
  const std::string words = spaced_words(text);
  return std::ranges::any_of(
      wanted, [&](std::string_view word) { return words.find(fmt::format(" {} ", word)) != std::string::npos; });
}

bool names_end(std::string_view heading) {
  return has_word(heading, {"end", "ends", "ending", "enddate", "to", "until", "till", "through", "thru", "last",
                            "finish", "bis", "ende", "enddatum", "fin", "au", "hasta", "tot"});
}

/// Of when the list was made, and not of its days.
bool names_bookkeeping(std::string_view text) {
  return has_word(text, {"created", "updated", "modified", "changed", "added", "approved", "exported", "generated",
                         "printed", "published", "revised", "as of", "stand"});
}

/// A line about the list, above or below it.
bool is_remark(const TableRow& row) {
  const std::string& first = *std::ranges::find_if_not(row.cells, &std::string::empty);
  if (resembles_date(first)) return false;
  const std::string words = spaced_words(first);
  constexpr auto openings = std::to_array<std::string_view>(
      {" total ", " grand total ", " subtotal ", " sum ", " count ", " source ", " note ", " notes ", " last updated ",
       " updated ", " exported ", " generated ", " printed ", " created ", " as of ", " report date ", " page "});
  return std::ranges::any_of(openings, [&](std::string_view opening) {
    if (!words.starts_with(opening)) return false;
    // Beside a date, `Total shutdown` is a day's name.
    const std::string_view more = std::string_view{words}.substr(opening.size());
    return more.find_first_not_of(' ') == std::string_view::npos || more.starts_with("on ") ||
           more.starts_with("at ") || std::ranges::none_of(row.cells, resembles_date);
  });
}

/// The dates of a row, by column. Words may follow a date only where it opens the row.
std::map<std::size_t, DateCell> dates_of(const TableRow& row) {
  std::map<std::size_t, DateCell> dates;
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    const auto cell = row.cells[column].empty() ? std::nullopt : read_date_cell(row.cells[column]);
    if (cell && (!cell->labelled || column == 0)) dates.emplace(column, *cell);
  }
  return dates;
}

/// The separator under which the first rows show the most dates.
char separator_of(std::string_view text) {
  std::pair<std::size_t, char> best{0, ','};
  for (const char separator : {'\t', ';', '|', ','}) {
    std::size_t score = 0;
    try {
      for (const TableRow& row : split_rows(text, separator, 200)) {
        for (const auto& [column, cell] : dates_of(row)) score += cell.labelled ? 2 : cell.last ? 8 : 4;
        score += score > 0 && row.cells.size() > 1 ? 1 : 0;
      }
    } catch (const CalendarFault&) {
      score = 0;  // Quotes pair up only under the right separator.
    }
    if (score > best.first) best = {score, separator};
  }
  return best.second;
}

class DateTable {
 public:
  DateTable(std::string_view text, bool is_txt) {
    const auto most = static_cast<std::size_t>(limits::calendar_events);
    const char separator = separator_of(text);
    // A spreadsheet writes `#####` alone on a line only if it has one column, and it writes no comments.
    const bool has_rules = is_txt || text.find(separator) != std::string::npos || text.find("# ") != std::string::npos;
    rows_ = split_rows(text, separator, most + 1, has_rules);
    if (rows_.size() > most) throw past_limit(limits::calendar_events, "rows");
    std::erase_if(rows_, [](const TableRow& row) { return is_remark(row) && !is_heading(row); });
    drop_top();
    choose_columns();
  }

  Events read(EventFilter filter) const {
    std::vector<Entry> entries;
    for (const TableRow& row : rows_) add_entries(row, entries);
    const DayOrder order = order_of(entries);
    Events events;
    for (const Entry& entry : entries) {
      const auto first = day_of(entry.first, order);
      const auto last = day_of(entry.last, order);
      if (last < first) throw CalendarFault{entry.first.row->line, "this range ends before it begins"};
      if (passes(fmt::to_string(fmt::join(entry.first.row->cells, "\n")), filter)) events.add(first, last);
    }
    return events;
  }

 private:
  struct PlacedDate {
    WrittenDate date;
    const TableRow* row;
    std::size_t column;

    [[nodiscard]] CalendarFault fault(std::string_view cause, std::string hint = {}) const {
      return {row->line, fmt::format("'{}' {}", shown_cell(row->cells[column]), cause), std::move(hint)};
    }
  };
  struct Entry {
    PlacedDate first;
    PlacedDate last;
  };

  static bool is_heading(const TableRow& row) {
    const auto names_dates = [](const std::string& cell) {
      return has_word(cell, {"date", "dates", "start", "from", "datum", "von", "fecha", "data", "yyyy"});
    };
    return std::ranges::any_of(row.cells, names_dates) && std::ranges::none_of(row.cells, resembles_date) &&
           row.cells.size() > 1 && dates_of(row).empty();
  }

  /// Leaves the rows from the first date on, and takes the one above them for the header.
  void drop_top() {
    const auto has_date = [](const TableRow& row) { return !dates_of(row).empty(); };
    auto first = std::ranges::find_if(rows_, has_date);
    // A title may have a date beside it.
    if (const auto heading = std::ranges::find_if(rows_, is_heading); heading != rows_.end() && first < heading) {
      const auto below = std::find_if(heading, rows_.end(), has_date);
      const auto is_title = [&](const TableRow& row) {
        const auto dates = dates_of(row);
        return dates.empty() || !dates_of(*below).contains(dates.begin()->first);
      };
      if (below != rows_.end() && heading - first <= 10 && std::all_of(first, heading, is_title)) first = below;
    }
    const std::size_t column = first == rows_.end() ? 0 : dates_of(*first).begin()->first;
    bool headed = false;
    for (auto row = rows_.begin(); row != first; ++row) {
      const auto attempt = std::ranges::find_if(row->cells, resembles_date);
      if (attempt != row->cells.end() && !has_date(*row)) throw not_a_date(*row, *attempt);
      if (column < row->cells.size() && is_error_value(row->cells[column])) throw not_a_date(*row, row->cells[column]);
      if (const bool heads = is_heading(*row); heads || !headed) {
        header_ = *row;
        headed = heads;
      } else if (first != rows_.end() && row->cells.size() > 1 && column < row->cells.size()) {
        // A row of units has none there, or one in brackets.
        if (row->cells[column].find_first_not_of("([-") == 0) throw not_a_date(*row, row->cells[column]);
      }
    }
    if (first == rows_.end()) throw CalendarFault{0, "it holds no date", "write one a line, as in 2027-12-25"};
    rows_.erase(rows_.begin(), first);
    std::erase_if(rows_, [this](const TableRow& row) {
      const bool year = row.cells.size() == 1 && row.cells[0].size() == 4 && row.cells[0].starts_with("20");
      return year || row.cells == header_.cells;
    });
  }

  [[nodiscard]] std::string_view heading_of(std::size_t column) const {
    return column < header_.cells.size() ? std::string_view{header_.cells[column]} : std::string_view{};
  }

  void choose_columns() {
    std::set<std::size_t> dated;
    for (const TableRow& row : rows_) {
      for (const auto& [column, cell] : dates_of(row)) dated.insert(column);
    }
    const auto is_aside = [this](std::size_t column) {
      return names_bookkeeping(heading_of(column)) ||
             has_word(heading_of(column), {"note", "notes", "comment", "comments", "id"});
    };
    if (!std::ranges::all_of(dated, is_aside)) std::erase_if(dated, is_aside);
    start_ = *dated.begin();
    if (dated.size() == 1) {
      // An end that is mistyped must not leave its range a single day.
      if (names_end(heading_of(start_ + 1)) && !is_aside(start_ + 1)) end_ = start_ + 1;
      return;
    }
    const std::size_t other = *dated.rbegin();
    const bool unnamed = heading_of(start_).empty() || heading_of(other).empty();
    if (dated.size() == 2 && (names_end(heading_of(other)) || (unnamed && other == start_ + 1))) {
      end_ = other;
    } else if (dated.size() == 2 && names_end(heading_of(start_))) {
      end_ = std::exchange(start_, other);
    } else if (dated.size() == 2 && has_word(heading_of(other), {"observed", "observance", "substitute", "lieu"})) {
      observed_ = other;
    } else {
      throw CalendarFault{std::max(header_.line, std::size_t{1}),
                          fmt::format("columns {} and {} both hold dates", start_ + 1, other + 1),
                          "keep one, or head two of them 'start' and 'end'"};
    }
  }

  static CalendarFault not_a_date(const TableRow& row, std::string_view cell) {
    if (cell.empty()) return {row.line, "this row has no date", "give it one, or begin it with #"};
    return {row.line, fmt::format("'{}' is not a date with a year, or a range of two", shown_cell(cell)),
            is_error_value(cell) ? "a spreadsheet wrote that in place of the date: mend the cell there"
                                 : "write 2027-12-25 or 2027-12-24 - 2027-12-31, or begin the line with #"};
  }

  static std::optional<Entry> entry_at(const TableRow& row, std::optional<std::size_t> column) {
    if (!column || *column >= row.cells.size() || row.cells[*column].empty() || row.cells[*column] == "-") return {};
    const auto cell = read_date_cell(row.cells[*column]);
    if (!cell) throw not_a_date(row, row.cells[*column]);
    return Entry{{cell->first, &row, *column}, {cell->last.value_or(cell->first), &row, *column}};
  }

  void add_entries(const TableRow& row, std::vector<Entry>& entries) const {
    std::optional<Entry> entry = entry_at(row, start_);
    if (!entry) throw not_a_date(row, {});
    if (const auto end = entry_at(row, end_)) entry->last = end->last;
    entries.push_back(*entry);
    if (const auto observed = entry_at(row, observed_)) entries.push_back(*observed);
  }

  /// Dates such as 05/01/2027 are read only if the header or another date shows which figure is the day.
  [[nodiscard]] DayOrder order_of(const std::vector<Entry>& entries) const {
    std::vector<const PlacedDate*> doubtful;
    for (const Entry& entry : entries) {
      for (const PlacedDate* placed : {&entry.first, &entry.last}) {
        if (placed->date.in_doubt) doubtful.push_back(placed);
      }
    }
    check_short_years(doubtful);
    if (has_word(heading_of(start_), {"dd mm yyyy", "dd mm yy", "tt mm jjjj", "jj mm aaaa"}))
      return DayOrder::day_first;
    if (has_word(heading_of(start_), {"mm dd yyyy", "mm dd yy"})) return DayOrder::month_first;
    const auto find = [&doubtful](const auto& test) {
      const auto found = std::ranges::find_if(doubtful, test, &PlacedDate::date);
      return found == doubtful.end() ? nullptr : *found;
    };
    const PlacedDate* day_first = find([](const WrittenDate& date) { return date.day > 12; });
    const PlacedDate* month_first = find([](const WrittenDate& date) { return date.month > 12 && date.day <= 12; });
    if (day_first != nullptr && month_first != nullptr) {
      throw month_first->fault(fmt::format("has the month first, but line {} has the day first", day_first->row->line),
                               write_iso);
    }
    if (month_first != nullptr) return DayOrder::month_first;
    const PlacedDate* either = find([](const WrittenDate& date) { return date.day != date.month; });
    if (day_first != nullptr || either == nullptr) return DayOrder::day_first;
    throw either->fault("is ambiguous: the day or the month may come first",
                        fmt::format("{}, or head the column 'dd/mm/yyyy' or 'mm/dd/yyyy'", write_iso));
  }

  /// In 27/12/25 the year may come first. A list of holidays has fewer years than days.
  void check_short_years(const std::vector<const PlacedDate*>& doubtful) const {
    std::set<int> firsts;
    std::set<int> lasts;
    for (const PlacedDate* placed : doubtful) {
      const WrittenDate& date = placed->date;
      if (!date.short_year || date.month > 12 || date.year > 2031) return;
      firsts.insert(date.day);
      lasts.insert(date.year);
    }
    if (!doubtful.empty() && firsts.size() <= lasts.size() && !has_word(heading_of(start_), {"mm yy", "dd yy"}))
      throw doubtful.front()->fault("is ambiguous: the year may come first or last", "write the year in full");
  }

  static std::chrono::local_days day_of(const PlacedDate& placed, DayOrder order) {
    const std::chrono::year_month_day date = placed.date.date(order);
    if (!date.ok()) throw placed.fault("is a date that does not exist");
    if (placed.date.year < limits::first_year) throw placed.fault(fmt::format("is before {}", limits::first_year));
    if (placed.date.has_time) throw placed.fault("has a time of day", "leave it out; an .ics file can hold windows");
    const std::chrono::local_days day{date};
    if (placed.date.weekday && *placed.date.weekday != std::chrono::weekday{day})
      throw placed.fault("is not on that weekday");
    return day;
  }

  std::vector<TableRow> rows_;
  TableRow header_;
  std::size_t start_ = 0;
  std::optional<std::size_t> end_;
  std::optional<std::size_t> observed_;  ///< A second day, and not the end of a range.
};

}  // namespace

Events read_date_table(std::string_view text, bool is_txt, EventFilter filter) {
  return DateTable{text, is_txt}.read(filter);
}

}  // namespace sched::plan
