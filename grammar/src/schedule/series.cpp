#include "schedule/series.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "lexer/literals.hpp"
#include "sched/ast/limits.hpp"
#include "sched/text/clip.hpp"
#include "sched/text/names.hpp"
#include "schedule/series_rules.hpp"

namespace sched::grammar {
namespace {

/// The text of a series with no quotes, escapes or folds, and the place in the source of each of its bytes.
class UnfoldedText {
 public:
  UnfoldedText(std::string_view token, Span span) {
    // A bare series may hold a TZID in quotes, but has a sign before that.
    const std::size_t open = token.find_first_of("\"{:;=");
    const bool quoted = token[open] == '"';
    std::size_t at = 0;
    if (quoted || token[open] == '{') {
      (void)unquote(token.substr(open), {span.begin + static_cast<std::uint32_t>(open), span.end});
      at = open + 1;
      token.remove_suffix(1);
    } else if (token.find_first_of(" \t") < open && same_name(token.substr(0, token.find_first_of(" \t")), "rrule")) {
      at = token.find_first_of(" \t");
    }
    for (; at < token.size(); ++at) {
      places_.push_back(span.begin + static_cast<std::uint32_t>(at));
      const char escaped = quoted && token[at] == '\\' ? token[++at] : '\0';
      text_ += escaped == 'n' ? '\n' : escaped == 'r' ? '\r' : escaped == 't' ? '\t' : token[at];
    }
    places_.push_back(span.begin + static_cast<std::uint32_t>(at));
    unfold();
  }

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] Span span_of(std::string_view part) const {
    const auto [begin, end] = span_in(text_, part);
    return {places_[begin], begin == end ? places_[begin] : places_[end - 1] + 1};
  }

 private:
  void unfold() {
    std::size_t kept = 0;
    for (std::size_t at = 0; at < text_.size(); ++at) {
      if (text_[at] == '\r' || text_[at] == '\n') {
        if (text_.compare(at, 2, "\r\n") == 0) ++at;
        const std::size_t next = std::min(text_.find_first_not_of(" \t", at + 1), text_.size());
        TextInput line{text().substr(next)};
        if (next > at + 1 && !run_grammar<series_rules::new_line>(line)) {
          at = next - 1;
          continue;
        }
        text_[at] = '\n';
      }
      places_[kept] = places_[at];
      text_[kept++] = text_[at];
    }
    places_[kept] = places_.back();
    text_.resize(kept);
  }

  std::string text_;
  std::vector<std::uint32_t> places_;  ///< With one more for the end.
};

template <class Rule>
bool is_form(std::string_view text) {
  TextInput in{text};
  return run_grammar<Rule>(in);
}

/// Its public functions are the actions of series_rules::content.
class SeriesReader {
 public:
  SeriesReader(const UnfoldedText& source, ast::Series& series) : source_(source), series_(series) {}

  void property(std::string_view name) {
    key_ = name;
    in_part_ = false;
    zone_ = value_type_ = {};
    if (is("EXRULE")) complain(name, "is no longer part of iCalendar", "write EXDATE, or 'not' after the rule");
    if (!is("DTSTART") && !is("RRULE") && !is("RDATE") && !is("EXDATE"))
      complain(name, "does not say when to run", "leave it out: sched reads DTSTART, RRULE, RDATE and EXDATE");
  }
  void param_name(std::string_view name) { param_ = name; }
  void param_value(std::string_view value) {
    if (same_name(param_, "TZID")) {
      if (value.empty()) expected("a zone after TZID", value);
      zone_ = value;
    } else if (same_name(param_, "VALUE")) {
      value_type_ = value;
    } else if (!same_name(param_.substr(0, 2), "X-")) {
      complain(param_, "is not a parameter of a date", "they are TZID and VALUE");
    }
  }

  void part_name(std::string_view name) {
    key_ = name;
    in_part_ = true;
    items_ = 0;
    zone_ = value_type_ = {};
    if (!parts_.emplace(name, name).second) complain(name, "is given twice", "list its values with commas");
  }

  void item(std::string_view text) {
    if (is("DTSTART")) {
      if (series_.start) complain(key_, "is given twice", "join two series with 'also'");
      series_.start = time(text);
    } else if (in_part_) {
      part_item(text);
    } else {
      (is("RDATE") ? series_.added : series_.excluded).push_back(time(text));
    }
  }

  void recur(std::string_view text) {
    if (!parts_.contains("FREQ")) complain(text, "has no FREQ", "add one, as in 'FREQ=DAILY'");
    if (series_.rules.size() == limits::series_rules)
      complain(text, fmt::format("is past the limit of {} RRULEs in one series", limits::series_rules));
    check_parts();
    for (const ast::RRuleList& list : ast::rrule_lists) sort_values(rule_.*list.values);
    sort_values(rule_.days);
    series_.rules.push_back(std::exchange(rule_, {}));
    parts_.clear();
  }

  template <series_rules::Wanted What>
  void fault(std::string_view found) {
    constexpr std::array<std::string_view, 5> wanted{"DTSTART, RRULE, RDATE or EXDATE",
                                                     "a part of an RRULE, as in 'FREQ=DAILY'", "a value", "':'",
                                                     "the end of the property"};
    expected(wanted.at(static_cast<std::size_t>(What)), found);
  }

 private:
  static constexpr int most = ast::most_rrule_periods;

  [[nodiscard]] bool is(std::string_view name) const { return same_name(key_, name); }

  static std::string shown(std::string_view text) { return printable(clipped(text, 60)); }
  [[noreturn]] void complain(std::string_view text, std::string_view complaint, std::string_view hint = {}) const {
    refuse(source_.span_of(text), fmt::format("'{}' {}", shown(text), complaint), hint);
  }
  [[noreturn]] void expected(std::string_view what, std::string_view found, std::string_view hint = {}) const {
    refuse(source_.span_of(found),
           fmt::format("expected {}, found {}", what, found.empty() ? "nothing" : "'" + shown(found) + "'"), hint);
  }

  template <class Value>
  static void sort_values(std::vector<Value>& values) {
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
  }

  [[nodiscard]] int number(std::string_view text, int low, int high) const {
    if (is_form<series_rules::integer>(text)) {
      const std::int64_t size = leading_number(text.substr(text.find_first_not_of("+-")));
      const std::int64_t value = text[0] == '-' ? -size : size;
      if (value >= low && value <= high && (value != 0 || low == 0)) return static_cast<int>(value);
    }
    expected(low < 0 ? fmt::format("a number from 1 to {0} or from -1 to -{0} in {1}", high, key_)
                     : fmt::format("a number from {} to {} in {}", low, high, key_),
             text, is("BYSECOND") && text == "60" ? "the system's clock has no leap seconds" : "");
  }

  [[nodiscard]] unsigned one_of(const std::array<std::string_view, 7>& words, std::string_view text,
                                std::string_view whole) const {
    const auto* found = std::ranges::find_if(words, [&](std::string_view word) { return same_name(word, text); });
    if (found == words.end()) expected(fmt::format("one of {} in {}", fmt::join(words, ", "), key_), whole);
    return static_cast<unsigned>(found - words.begin());
  }

  [[nodiscard]] ast::SeriesTime time(std::string_view text) const {
    using namespace std::chrono;
    // A run has no length, so only the start of a period counts.
    const bool is_period = is("RDATE") && same_name(value_type_, "PERIOD");
    if (is_period) text = text.substr(0, text.find('/'));
    if (!is_form<series_rules::date_time>(text))
      expected(fmt::format("a date such as 20270104 or 20270104T090000 in {}", key_), text);
    const auto field = [&](std::size_t at, std::size_t size) {
      return at < text.size() ? static_cast<int>(leading_number(text.substr(at, size))) : 0;
    };
    const year_month_day date = year{field(0, 4)} / field(4, 2) / field(6, 2);
    if (!date.ok() || date.year() < year{1}) complain(text, "is not a day of the calendar");
    if (field(9, 2) > 23 || field(11, 2) > 59 || field(13, 2) > 59) complain(text, "is not a time of day");
    const bool is_date = text.size() == 8;
    const bool is_utc = text.size() == 16;
    if (!value_type_.empty() && !is_period && !same_name(value_type_, is_date ? "DATE" : "DATE-TIME"))
      complain(text, fmt::format("does not go with VALUE={}", shown(value_type_)));
    if (is_utc && !zone_.empty() && !same_name(zone_, "UTC"))
      complain(text, "is in UTC, but has a TZID", "leave out the Z or the TZID");
    return {local_days{date} + hours{field(9, 2)} + minutes{field(11, 2)} + seconds{field(13, 2)},
            is_date,
            std::string{is_utc ? "UTC" : zone_},
            {source_.span_of(zone_.empty() || items_before(text) ? text : zone_).begin, source_.span_of(text).end}};
  }

  /// Whether `text` is not the first of its list.
  static bool items_before(std::string_view text) { return *(text.data() - 1) != ':'; }

  void part_item(std::string_view text) {
    const auto* list = std::ranges::find_if(ast::rrule_lists, [&](const ast::RRuleList& one) { return is(one.name); });
    if (list != ast::rrule_lists.end()) return (rule_.*list->values).push_back(number(text, list->low, list->high));
    if (is("BYDAY")) {
      const std::string_view rank = text.substr(0, text.find_first_not_of("+-0123456789"));
      const unsigned weekday = one_of(ast::rrule_weekdays, text.substr(rank.size()), text);
      return rule_.days.push_back({rank.empty() ? 0 : number(rank, -53, 53), weekday});
    }
    if (++items_ > 1) complain(key_, "takes one value");
    const Span span{source_.span_of(key_).begin, source_.span_of(text).end};
    if (is("FREQ")) {
      rule_.frequency = static_cast<ast::Frequency>(one_of(ast::rrule_frequencies, text, text));
    } else if (is("INTERVAL")) {
      rule_.interval = number(text, 1, most);
    } else if (is("COUNT")) {
      rule_.count = {static_cast<std::uint32_t>(number(text, 1, most)), span};
    } else if (is("UNTIL")) {
      rule_.until = time(text);
      rule_.until->span = span;
    } else if (is("WKST")) {
      rule_.week_start = std::chrono::weekday{one_of(ast::rrule_weekdays, text, text)};
    } else {
      std::vector<std::string_view> known{"FREQ", "INTERVAL", "COUNT", "UNTIL", "BYDAY", "WKST"};
      for (const ast::RRuleList& one : ast::rrule_lists) known.push_back(one.name);
      complain(key_, "is not a part of an RRULE", did_you_mean(key_, known));
    }
  }

  /// The combinations that the RFC forbids.
  void check_parts() const {
    using enum ast::Frequency;
    const ast::Frequency frequency = rule_.frequency;
    const auto forbid = [&](std::string_view name, bool when, std::string_view complaint, std::string_view hint) {
      if (const auto part = parts_.find(name); when && part != parts_.end()) complain(part->second, complaint, hint);
    };
    const std::string misfit =
        fmt::format("does not go with FREQ={}", ast::rrule_frequencies.at(static_cast<std::size_t>(frequency)));
    const bool ranks = std::ranges::any_of(rule_.days, [](const ast::RRuleDay& day) { return day.rank != 0; });
    const auto selecting =
        std::ranges::count_if(parts_, [](const auto& part) { return same_name(part.second.substr(0, 2), "BY"); });
    forbid("UNTIL", rule_.count.has_value(), "does not go with COUNT", "keep one, and add 'until DATE' after the rule");
    forbid("BYWEEKNO", frequency != yearly, misfit, "write FREQ=YEARLY");
    forbid("BYYEARDAY", frequency >= daily && frequency < yearly, misfit, "write FREQ=YEARLY");
    forbid("BYMONTHDAY", frequency == weekly, misfit, "write FREQ=MONTHLY");
    forbid("BYDAY", ranks && frequency < monthly, "with a number " + misfit, "write FREQ=MONTHLY, or no number");
    forbid("BYDAY", ranks && !rule_.weeks.empty(), "with a number does not go with BYWEEKNO", "leave out the number");
    forbid("BYSETPOS", selecting == 1, "has nothing to choose from", "add another BY part, such as BYDAY");
  }

  const UnfoldedText& source_;
  ast::Series& series_;
  ast::RRule rule_;
  NameMap<std::string_view> parts_;  ///< The names of those of `rule_`, as they are written.
  std::string_view key_;             ///< The name of the property or part that is being read.
  std::string_view param_;
  std::string_view zone_;
  std::string_view value_type_;
  bool in_part_ = false;
  int items_ = 0;
};

template <class Rule>
struct SeriesAction : tao::pegtl::nothing<Rule> {};

// clang-format off
template <series_rules::Wanted What> struct SeriesAction<series_rules::fault<What>> : HandsText<&SeriesReader::fault<What>> {};
template <> struct SeriesAction<series_rules::property>   : HandsText<&SeriesReader::property> {};
template <> struct SeriesAction<series_rules::param_name> : HandsText<&SeriesReader::param_name> {};
template <> struct SeriesAction<series_rules::in_quotes>  : HandsText<&SeriesReader::param_value> {};
template <> struct SeriesAction<series_rules::unquoted>   : HandsText<&SeriesReader::param_value> {};
template <> struct SeriesAction<series_rules::part_name>  : HandsText<&SeriesReader::part_name> {};
template <> struct SeriesAction<series_rules::item>       : HandsText<&SeriesReader::item> {};
template <> struct SeriesAction<series_rules::recur>      : HandsText<&SeriesReader::recur> {};
// clang-format on

}  // namespace

void read_series(const Match& match, RuleDraft& draft) {
  ast::Series series{.span = match.span()};
  const UnfoldedText source{match.text_of(match.first()), match.span()};
  SeriesReader reader{source, series};
  TextInput in{source.text()};
  run_grammar<series_rules::content, SeriesAction>(in, reader);
  if (!series.start && series.rules.empty() && series.added.empty())
    match.complain("names no time to run", "add an RRULE or an RDATE");
  draft.head = match.span();
  draft.rule.head = std::move(series);
}

}  // namespace sched::grammar
