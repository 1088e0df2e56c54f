// An iCalendar series (RFC 5545), once its lines are unfolded.
#pragma once

#include <fmt/format.h>

#include "foreign/foreign.hpp"
#include "foreign/unfolded_text.hpp"
#include "sched/ast/limits.hpp"

namespace sched::grammar::series_rules {

// clang-format off
struct integer   : seq<opt<one<'+', '-'>>, digits, eof> {};
struct date_time : seq<rep<8, digit>, opt<one<'T', 't'>, rep<6, digit>, opt<one<'Z', 'z'>>>, eof> {};
// clang-format on

/// Its public functions are the actions of `content`.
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
    for (const ast::RRuleList& list : ast::rrule_lists) sort_distinct(rule_.*list.values);
    sort_distinct(rule_.days);
    series_.rules.push_back(std::exchange(rule_, {}));
    parts_.clear();
  }

  [[noreturn]] void expected(std::string_view what, std::string_view found, std::string_view hint = {}) const {
    refuse(source_.span_of(found), fmt::format("expected {}, found {}", what, found.empty() ? "nothing" : shown(found)),
           hint);
  }

 private:
  static constexpr int most = ast::most_rrule_periods;

  [[nodiscard]] bool is(std::string_view name) const { return same_name(key_, name); }

  [[noreturn]] void complain(std::string_view text, std::string_view complaint, std::string_view hint = {}) const {
    refuse(source_.span_of(text), fmt::format("{} {}", shown(text), complaint), hint);
  }

  [[nodiscard]] int number(std::string_view text, int low, int high) const {
    if (run_grammar<integer>(text)) {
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
    if (!run_grammar<date_time>(text))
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
      complain(text, fmt::format("does not go with VALUE={}", printable(clipped(value_type_, longest_excerpt))));
    if (is_utc && !zone_.empty() && !same_name(zone_, "UTC"))
      complain(text, "is in UTC, but has a TZID", "leave out the Z or the TZID");
    const bool first_of_zone = !zone_.empty() && text.data()[-1] == ':';
    return {local_days{date} + hours{field(9, 2)} + minutes{field(11, 2)} + seconds{field(13, 2)},
            is_date,
            std::string{is_utc ? "UTC" : zone_},
            {source_.span_of(first_of_zone ? zone_ : text).begin, source_.span_of(text).end}};
  }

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

// clang-format off
struct blank        : sor<gap, one<'\n'>> {};
template <class Rule, StaticText What> using expect = sor<Rule, missing<What, star<not_at<blank>, any>>>;
template <class Rule> using in_rrule = expect<Rule, "a part of an RRULE, as in 'FREQ=DAILY'">;

struct name         : plus<sor<alnum, one<'-'>>> {};
struct item         : act<&SeriesReader::item, plus<not_at<blank>, not_one<',', ';'>>> {};
struct items        : list<expect<item, "a value">, seq<one<','>, star<gap>>> {};

struct part         : seq<at<name, one<'='>>, act<&SeriesReader::part_name, name>, one<'='>, items> {};
struct recur        : act<&SeriesReader::recur, list<part, seq<one<';'>, star<gap>>>, opt<one<';'>, in_rrule<at<sor<blank, eof>>>>> {};

template <char... Ends> using param_value = act<&SeriesReader::param_value, star<not_one<'"', '\n', Ends...>>>;
struct param        : seq<one<';'>, at<name, one<'='>>, act<&SeriesReader::param_name, name>, one<'='>,
                          sor<seq<one<'"'>, param_value<>, opt<one<'"'>>>, param_value<';', ':'>>> {};
struct lead         : seq<act<&SeriesReader::property, name>, star<param>, expect<one<':'>, "':'">, star<gap>> {};
struct rrule        : seq<at<whole_word<'r', 'r', 'u', 'l', 'e'>>, lead, in_rrule<recur>> {};
struct dates        : seq<at<name, one<':', ';'>>, lead, items> {};
struct content_line : expect<sor<recur, rrule, dates>, "DTSTART, RRULE, RDATE or EXDATE"> {};
struct content      : seq<star<blank>, content_line, star<plus<blank>, not_at<eof>, content_line>, star<blank>, expect<eof, "the end of the property">> {};
// clang-format on

}  // namespace sched::grammar::series_rules
