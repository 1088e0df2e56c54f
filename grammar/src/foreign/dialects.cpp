// What surrounds the fields in each of cron's dialects.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <vector>

#include "foreign/dialect_rules.hpp"
#include "foreign/foreign.hpp"
#include "lexer/literals.hpp"
#include "sched/text/names.hpp"

namespace sched::grammar {
namespace {

using dialect_rules::Pieces;

/// None unless all of `text` is a `Grammar`.
template <class Grammar>
Pieces pieces_of(std::string_view text) {
  Pieces pieces;
  return run_grammar<Grammar>(text, pieces) ? pieces : Pieces{};
}

std::string in_capitals(std::string_view text) {
  std::string upper{text};
  for (char& c : upper) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return upper;
}

class DialectReader {
 public:
  DialectReader(const CronDialect& dialect, const Excerpt& source, ast::Rule& rule)
      : dialect_(dialect), source_(source), rule_(rule), foreign_(rule.foreign.emplace()) {}

  void read() {
    foreign_ = {.home = dialect_.home, .zone = std::string{dialect_.zone}, .passes = dialect_.passes};
    const std::string_view line = only_line();
    const std::string text = dialect_.has(syntax::calls) ? read_call(line) : read_line(line);
    foreign_.text = fmt::format("{} \"{}{}\"", dialect_.word, rule_.zone ? "TZ=" + foreign_.zone + "\\n" : "", text);
  }

 private:
  [[noreturn]] void fail(std::string_view part, std::string_view message, std::string_view hint = {}) const {
    refuse(source_.span_of(part), message, hint);
  }

  std::string_view only_line() {
    Pieces lines = pieces_of<dialect_rules::lines>(source_.text);
    if (dialect_.has(syntax::lines) && !lines.empty() && lines[0].starts_with("TZ=")) {
      foreign_.zone = lines[0].substr(3);
      rule_.zone = ast::Clause<std::string>{foreign_.zone, source_.span_of(lines[0].substr(3))};
      lines.erase(lines.begin());
    }
    if (lines.size() > 1) {
      fail(lines[1], "a rule takes one line of fields",
           fmt::format("join two rules with 'also', as in '{0} \"…\" also {0} \"…\"'", dialect_.word));
    }
    return lines.empty() ? source_.text.substr(0, 0) : lines[0];
  }

  /// Each of these returns the canonical spelling of what it has read.
  std::string read_line(std::string_view line) {
    const Pieces words = pieces_of<dialect_rules::words>(line);
    if (line.starts_with("TZ=") || line.starts_with("CRON_TZ=")) {
      fail(words[0], fmt::format("{} takes no zone before the fields", dialect_.name),
           "put it after the string, as in 'zone Europe/Paris'");
    }
    if (words.size() == 2 && words[0] == "@every" && dialect_.has(syntax::intervals)) return read_interval(words[1]);
    if (words.size() == 1 && line.starts_with('@')) {
      read_shorthand(dialect_, source_.part(line), rule_);
      return lower_case(line);
    }
    std::vector<Excerpt> fields;
    std::string text;
    for (const std::string_view word : words) {
      fields.push_back(source_.part(word));
      text += (text.empty() ? "" : " ") + in_capitals(word);
    }
    read_dialect_fields(dialect_, fields, source_.span_of(line), rule_);
    return text;
  }

  /// A duration of Go's. Kubernetes drops fractions of a second, and waits one at least.
  std::string read_interval(std::string_view text) {
    constexpr std::array<std::pair<std::string_view, double>, 8> units{
        {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"μs", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"m", 6e10}, {"h", 36e11}}};
    constexpr std::string_view form = "expected a duration in h, m, s or ms, such as '1h30m', found {}";
    const Pieces pieces = pieces_of<dialect_rules::duration>(text);
    if (pieces.empty()) fail(text, fmt::format(form, shown(text)));
    double nanoseconds = 0;
    for (std::size_t at = 0; at < pieces.size(); at += 2) {
      const std::string_view digits = pieces[at];
      const auto* unit = std::ranges::find(units, pieces[at + 1], &std::pair<std::string_view, double>::first);
      double amount = 0;
      if (unit == units.end() || std::from_chars(digits.begin(), digits.end(), amount).ec != std::errc{})
        fail(text, fmt::format(form, shown(text)));
      nanoseconds += amount * unit->second;
    }
    set_period(text, std::max((nanoseconds + 0.5) / 1e9, 1.0));
    return "@every " + std::string{text};
  }

  void set_period(std::string_view text, double seconds) {
    constexpr int most_years = 100;
    if (seconds > most_years * 365.0 * 86'400)
      fail(text, fmt::format("{} is over the limit of {} years", shown(text), most_years));
    rule_.head = ast::Every{std::chrono::seconds{static_cast<std::int64_t>(seconds)}, source_.span_of(text)};
  }

  std::string read_call(std::string_view line) {
    const std::size_t open = line.find('(');
    if (open == std::string_view::npos) return "cron(" + read_line(line) + ")";
    const std::string_view name = line.substr(0, open);
    if (!line.ends_with(')')) fail(line.substr(open, 1), "expected this '(' to be closed at the end");
    const std::string_view inner = line.substr(open + 1, line.size() - open - 2);
    if (name == "cron") return "cron(" + read_line(inner) + ")";
    if (name == "rate") return "rate(" + read_rate(inner) + ")";
    if (name == "at") return "at(" + read_moment(inner) + ")";
    fail(name, fmt::format("expected 'cron', 'rate' or 'at' before the bracket, found {}", shown(name)));
  }

  std::string read_rate(std::string_view text) {
    constexpr std::array<std::pair<std::string_view, double>, 3> units{
        {{"minute", 60}, {"hour", 3600}, {"day", 86'400}}};
    const std::int64_t count = leading_number(text);
    if (!run_grammar<dialect_rules::rate>(text) || count == 0)
      fail(text,
           fmt::format("expected a whole number from 1 and a unit, as in 'rate(5 minutes)', found {}", shown(text)));
    const std::string_view word = text.substr(text.find(' ') + 1);
    for (const auto& [unit, seconds] : units) {
      if (word != unit && word != std::string{unit} + 's') continue;
      std::string spelled = fmt::format("{} {}{}", count, unit, count == 1 ? "" : "s");
      if ((count == 1) != (word == unit))
        fail(word, "AWS takes the singular after 1, and else the plural", fmt::format("write 'rate({})'", spelled));
      set_period(text, static_cast<double>(count) * seconds);
      return spelled;
    }
    fail(word, fmt::format("expected 'minutes', 'hours' or 'days' in AWS's rate, found {}", shown(word)));
  }

  std::string read_moment(std::string_view text) {
    if (!run_grammar<dialect_rules::moment>(text))
      fail(text, fmt::format("expected a moment as in 'at(2027-11-20T13:00:00)', found {}", shown(text)));
    const std::string_view day = text.substr(0, 10);
    const std::string_view clock = text.substr(11);
    const ast::CalendarDate date = unpack_date(date_value(day, source_.span_of(day)));
    const Duration time{clock_value(clock, source_.span_of(clock))};
    if (time == std::chrono::days{1}) fail(clock, "there is no time '24:00:00'", clock_hint);
    rule_.head = ast::At{{.date = date, .time = time, .span = source_.span_of(text)}};
    return std::string{text};
  }

  const CronDialect& dialect_;
  const Excerpt& source_;
  ast::Rule& rule_;
  ast::Foreign& foreign_;
};

}  // namespace

std::optional<ast::Notation> notation_named(std::string_view word) {
  if (same_name(word, "oncalendar")) return ast::Notation::systemd;
  for (const CronDialect& dialect : std::span{cron_dialects}.subspan(1)) {
    if (same_name(word, dialect.word)) return dialect.home;
  }
  return std::nullopt;
}

void read_foreign(ast::Notation home, const Excerpt& source, ast::Rule& rule) {
  if (auto found = find_lookalike(source.text, source.begin))
    refuse(found->span, "found " + found->message, found->hint);
  if (home == ast::Notation::systemd) return read_oncalendar(source, rule);
  DialectReader{*std::ranges::find(cron_dialects, home, &CronDialect::home), source, rule}.read();
}

std::string dialect_hint(std::string_view fields) {
  std::string hint;
  for (const CronDialect& dialect : std::span{cron_dialects}.subspan(1)) {
    try {
      ast::Rule rule;
      read_foreign(dialect.home, {fields}, rule);
      hint += fmt::format("{} '{}' for {}", hint.empty() ? "write" : ", or", rule.foreign->text, dialect.name);
    } catch (const Refusal&) {
      continue;
    }
  }
  return hint;
}

}  // namespace sched::grammar
