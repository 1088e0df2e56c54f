#include "calendar/rows.hpp"

#include <utility>

#include "calendar/events.hpp"
#include "sched/text/lines.hpp"

namespace sched::plan {
namespace {

/// Excel's, so that a line of separators alone cannot take many times the file's size.
constexpr std::size_t most_columns = 16'384;

/// In English, German, French and Spanish, and a few of other languages. Letters and signs outside ASCII are left out,
/// since their bytes depend on the code page: `#¡VALOR!` is `#VALOR!`, and `#ÜBERLAUF!` is `#BERLAUF!`.
constexpr std::string_view error_values =
    " #N/A #VALUE! #REF! #DIV/0! #NAME? #NUM! #NULL! #SPILL! #CALC! #FIELD! #BLOCKED! #CONNECT! #BUSY! #UNKNOWN!"
    " #EXTERNAL! #PYTHON! #GETTING_DATA #ERROR! #FMT"
    " #NV #WERT! #BEZUG! #ZAHL! #BERLAUF! #KALK! #FELD! #BLOCKIERT! #VERBINDEN! #UNBEKANNT! #DATEN_ABRUFEN"
    " #VALEUR! #NOM? #NOMBRE! #NUL! #PROPAGATION! #EPARS! #CHAMP! #INCONNU!"
    " #N/D #VALOR! #NM! #NOMBRE? #NULO! #DESBORDAMIENTO! #CAMPO! #BLOQUEADO! #DESCONOCIDO!"
    " #VALORE! #RIF! #NOME? #N/B #WAARDE! #VERW! #NAAM? #GETAL! #DEEL/0! ";

bool is_rule(std::string_view text) { return text.size() >= 3 && text.find_first_not_of('#') == std::string::npos; }

class RowSplitter {
 public:
  RowSplitter(std::string_view text, char separator, bool has_rules)
      : rest_{text}, separator_{separator}, has_rules_{has_rules} {}

  [[nodiscard]] bool done() const { return rest_.empty(); }

  TableRow take_row() {
    TableRow row{line_};
    const bool comment = at_comment();
    while (comment && !done() && !at_line_end()) take();
    for (std::size_t column = 0; !comment; ++column) {
      if (std::string cell = take_cell(); !cell.empty()) {
        if (column >= most_columns) throw CalendarFault{row.line, past_limit(most_columns, "columns").cause};
        row.cells.resize(column);
        row.cells.push_back(std::move(cell));
      }
      if (!rest_.starts_with(separator_)) break;
      take();
    }
    if (rest_.starts_with("\r\n")) take();
    if (!done()) take();
    return row;
  }

 private:
  [[nodiscard]] bool at_line_end() const { return rest_[0] == '\n' || rest_[0] == '\r'; }

  [[nodiscard]] bool at_comment() const {
    // A header may begin with `#`, for a column of row numbers.
    if (!rest_.starts_with('#') || rest_.substr(1).starts_with(separator_)) return false;
    const std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
    const std::string_view cell = line.substr(0, line.find_first_of(",;|\t"));
    return (has_rules_ && cell == line && is_rule(trimmed(cell))) || !is_error_value(trimmed(cell));
  }

  char take() {
    const char c = rest_[0];
    rest_.remove_prefix(1);
    if (c == '\n' || (c == '\r' && !rest_.starts_with('\n'))) ++line_;
    return c;
  }

  std::string take_cell() {
    std::string cell;
    while (rest_.starts_with(' ')) take();
    if (rest_.starts_with('"')) {
      const std::size_t opened = line_;
      for (take(); !rest_.starts_with('"') || rest_.starts_with("\"\""); cell += take()) {
        if (done()) throw CalendarFault{opened, "this quote is never closed"};
        if (rest_.starts_with('"')) take();
      }
      take();
      // Else a stray quote would take the rows up to the next one for a part of its cell.
      if (line_ != opened && !done() && !at_line_end() && rest_[0] != separator_ && rest_[0] != ' ')
        throw CalendarFault{opened, "this quote is never closed"};
    }
    while (!done() && !at_line_end() && rest_[0] != separator_) cell += take();
    constexpr const char* blanks = " \t\r\n\x1A";  // 0x1A is DOS's end-of-file mark.
    cell.erase(cell.find_last_not_of(blanks) + 1);
    cell.erase(0, cell.find_first_not_of(blanks));
    return cell;
  }

  std::string_view rest_;
  char separator_;
  bool has_rules_;
  std::size_t line_ = 1;
};

}  // namespace

bool is_error_value(std::string_view cell) {
  if (cell.starts_with("Err:")) return true;  // LibreOffice's, with a number.
  if (!cell.starts_with('#') || cell.starts_with("# ")) return false;
  // French has a space before `!` and `?`.
  std::string word{cell};
  std::erase_if(word, [](unsigned char c) { return c == ' ' || c >= 0x80; });
  return is_rule(cell) || error_values.find(' ' + word + ' ') != std::string_view::npos;
}

std::vector<TableRow> split_rows(std::string_view text, char separator, std::size_t most, bool has_rules) {
  std::vector<TableRow> rows;
  for (RowSplitter splitter{text, separator, has_rules}; !splitter.done() && rows.size() < most;) {
    if (TableRow row = splitter.take_row(); !row.cells.empty()) rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace sched::plan
