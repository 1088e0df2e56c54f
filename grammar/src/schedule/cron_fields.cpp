#include "schedule/cron_fields.hpp"

#include <fmt/core.h>

#include <array>

#include "lexer/words.hpp"
#include "refusal.hpp"
#include "sched/ast/limits.hpp"
#include "sched/text/names.hpp"
#include "sched/text/printable.hpp"
#include "sched/text/suggestion.hpp"
#include "schedule/cron_field_rules.hpp"

namespace sched::grammar {
namespace {

enum class FieldKind : std::uint8_t { second, minute, hour, day, month, weekday, year };

struct FieldShape {
  FieldKind kind;
  std::string_view name;
  int low;
  int high;
  ast::CronField ast::Cron::* member;
};

constexpr std::array<FieldShape, 7> field_shapes{{
    {FieldKind::second, "second", 0, 59, &ast::Cron::second},
    {FieldKind::minute, "minute", 0, 59, &ast::Cron::minute},
    {FieldKind::hour, "hour", 0, 23, &ast::Cron::hour},
    {FieldKind::day, "day", 1, 31, &ast::Cron::day},
    {FieldKind::month, "month", 1, 12, &ast::Cron::month},
    {FieldKind::weekday, "weekday", 0, 6, &ast::Cron::weekday},
    {FieldKind::year, "year", limits::first_year, limits::last_year, nullptr},
}};

constexpr int longest_step = 9999;

[[noreturn, gnu::cold, gnu::noinline]] void refuse_field(const FieldShape& shape, Span span, std::string_view expected,
                                                         std::string_view found) {
  refuse(span, fmt::format("expected {} in cron's {} field, found '{}'", expected, shape.name, printable(found)));
}

[[noreturn, gnu::cold, gnu::noinline]] void refuse_number(const FieldShape& shape, Span span, std::string_view what,
                                                          int low, int high, std::string_view found) {
  refuse_field(shape, span, fmt::format("{} from {} to {}", what, low, high), found);
}

/// Reads one field, a term at a time. Its public functions are the actions of cron_rules::terms.
class FieldReader {
 public:
  FieldReader(ast::Cron& cron, const FieldShape& shape, std::string_view text, Span span)
      : cron_(cron), shape_(shape), text_(text), span_(span) {}

  void first(std::string_view word) { first_ = value(word); }
  void last(std::string_view word) { last_ = value(word); }
  void step(std::string_view digits) { step_ = number(digits, 1, longest_step, "a step"); }
  void all(std::string_view /*star*/) {
    first_ = shape_.low;
    last_ = shape_.high;
  }
  void unspecified(std::string_view mark) {
    if (shape_.kind != FieldKind::day) require(FieldKind::weekday);
    all(mark);
    select(mark);
  }

  /// Ends a term with no `L`, `W` or `#`.
  void select(std::string_view term) {
    const int size = shape_.high - shape_.low + 1;
    const int last = last_ >= 0 ? last_ : step_ == 0 ? first_ : std::max(shape_.high, first_);
    const int stride = std::max(step_, 1);
    if (shape_.kind == FieldKind::year) {
      if (last < first_) refuse_field(shape_, span_, "the earlier year first", text_);
      add_years(cron_, {first_, last, stride});
    } else if (stride == 1 && first_ <= last && last <= shape_.high) {
      values_ |= (std::uint64_t{2} << last) - (std::uint64_t{1} << first_);
    } else {
      for (int at = first_; at <= (last < first_ ? last + size : last); at += stride) {
        values_ |= std::uint64_t{1} << (at <= shape_.high ? at : at - size);
      }
    }
    if (term.size() == text_.size()) whole_step_ = static_cast<std::uint16_t>(step_);
    last_ = -1;
    step_ = 0;
  }

  void nearest(std::string_view /*letter*/) {
    require(FieldKind::day);
    cron_.nearest_weekdays |= 1U << first_;
  }
  void final_one(std::string_view /*letter*/) { rank_weekday(0); }
  void nth(std::string_view rank) { rank_weekday(number(rank.substr(1), 1, 5, "a rank")); }
  /// `L`, `LW` or `L-3`
  void month_end(std::string_view term) {
    const std::size_t digits = term.find_first_of("0123456789");
    const int days = digits == std::string_view::npos ? 0 : number(term.substr(digits), 0, 30, "an offset");
    require(FieldKind::day);
    (term.size() == 2 ? cron_.nearest_weekdays : cron_.days_before_last) |= 1U << days;
  }

  [[noreturn]] void refuse_form() const {
    refuse_field(shape_, span_, "'*', a value, a range, a step or a list of them", text_);
  }
  [[nodiscard]] ast::CronField field() const {
    ast::CronField read{values_, whole_step_, text_[0] == '*' || text_[0] == '?'};
    read.place(span_);
    return read;
  }

 private:
  [[gnu::noinline]] static void add_years(ast::Cron& cron, ast::CronYears years) { cron.years.push_back(years); }

  [[nodiscard]] int number(std::string_view digits, int low, int high, std::string_view what) const {
    const std::int64_t value = leading_number(digits);
    if (digits[0] > '9' || value < low || value > high) refuse_number(shape_, span_, what, low, high, digits);
    return static_cast<int>(value);
  }

  [[nodiscard]] int value(std::string_view word) const {
    const bool weekdays = shape_.kind == FieldKind::weekday;
    if (word[0] <= '9' || (!weekdays && shape_.kind != FieldKind::month)) {
      return number(word, shape_.low, weekdays ? 7 : shape_.high, "a number");
    }
    const Word& known = look_up(word);
    if (known.kind != (weekdays ? Tok::weekday : Tok::month)) refuse_field(shape_, span_, "a number or a name", text_);
    return known.value;
  }

  void require(FieldKind kind) const {
    if (shape_.kind != kind) refuse_form();
  }
  void rank_weekday(int rank) {
    require(FieldKind::weekday);
    cron_.ranked_weekdays |= std::uint64_t{1} << (8 * rank + first_ % 7);
  }

  ast::Cron& cron_;
  const FieldShape& shape_;
  std::string_view text_;
  Span span_;
  std::uint64_t values_ = 0;
  std::uint16_t whole_step_ = 0;
  int first_ = 0;
  int last_ = -1;  ///< Negative if the term names none.
  int step_ = 0;
};

template <class Rule>
struct FieldAction : tao::pegtl::nothing<Rule> {};

// clang-format off
template <> struct FieldAction<cron_rules::first>       : HandsText<&FieldReader::first> {};
template <> struct FieldAction<cron_rules::last>        : HandsText<&FieldReader::last> {};
template <> struct FieldAction<cron_rules::step>        : HandsText<&FieldReader::step> {};
template <> struct FieldAction<cron_rules::all>         : HandsText<&FieldReader::all> {};
template <> struct FieldAction<cron_rules::unspecified> : HandsText<&FieldReader::unspecified> {};
template <> struct FieldAction<cron_rules::every_nth>   : HandsText<&FieldReader::select> {};
template <> struct FieldAction<cron_rules::up_to>       : HandsText<&FieldReader::select> {};
template <> struct FieldAction<cron_rules::nearest>     : HandsText<&FieldReader::nearest> {};
template <> struct FieldAction<cron_rules::final_one>   : HandsText<&FieldReader::final_one> {};
template <> struct FieldAction<cron_rules::nth>         : HandsText<&FieldReader::nth> {};
template <> struct FieldAction<cron_rules::month_end>   : HandsText<&FieldReader::month_end> {};
// clang-format on

/// A template, so that what depends on the field's shape is settled as it compiles.
template <FieldKind Kind>
[[gnu::flatten, gnu::noinline]] void read_field(std::string_view text, Span span, ast::Cron& cron) {
  constexpr const FieldShape& shape = field_shapes[static_cast<std::size_t>(Kind)];
  FieldReader reader{cron, shape, text, span};
  TextInput in{text};
  if (!run_grammar<cron_rules::terms, FieldAction>(in, reader)) reader.refuse_form();
  if constexpr (Kind != FieldKind::year) cron.*shape.member = reader.field();
}

constexpr std::array field_readers{read_field<FieldKind::second>, read_field<FieldKind::minute>,
                                   read_field<FieldKind::hour>,   read_field<FieldKind::day>,
                                   read_field<FieldKind::month>,  read_field<FieldKind::weekday>,
                                   read_field<FieldKind::year>};

/// `field` with its weekdays named, where `sunday` is the number of Sunday. Empty if it numbers none, or has a 0.
std::string name_weekdays(std::string_view field, int sunday) {
  constexpr std::array<std::string_view, 7> names{"SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"};
  std::string named;
  bool numbered = false;
  while (!field.empty()) {
    const bool is_weekday = named.empty() || (named.back() != '/' && named.back() != '#');
    const std::string_view rest = field;
    const std::int64_t number = take_number(field);
    if (field.size() == rest.size()) {
      named += field[0];
      field.remove_prefix(1);
    } else if (!is_weekday) {
      named += std::to_string(number);
    } else if (number == 0) {
      return {};
    } else {
      named += names.at(static_cast<std::size_t>(number - sunday) % 7);
      numbered = true;
    }
  }
  return numbered ? named : std::string{};
}

}  // namespace

void read_fields(const Match& match, ast::Cron& cron) {
  std::size_t field = match.tokens.size() == 5 ? 1 : 0;
  for (const Token& token : match.tokens)
    field_readers[field++]({match.lexer.text.data() + token.span.begin, token.size()}, token.span, cron);
  if (!cron.years.empty() && cron.years.all() == std::vector{ast::CronYears{}}) cron.years.clear();
}

void read_shorthand(const Match& match, ast::Cron& cron) {
  constexpr std::array<std::string_view, 9> names{"@yearly",   "@annually", "@monthly", "@weekly", "@daily",
                                                  "@midnight", "@hourly",   "@reboot",  "@every"};
  // A character for each of the five fields.
  constexpr std::array<std::string_view, 7> meanings{"0011*", "0011*", "001**", "00**0", "00***", "00***", "0****"};
  const std::string_view name = match.text_of(match.first());
  for (std::size_t at = 0; at < meanings.size(); ++at) {
    if (!same_name(name, names[at])) continue;
    for (std::size_t field = 0; field < 5; ++field)
      field_readers[field + 1](meanings[at].substr(field, 1), match.span(), cron);
    return;
  }
  refuse(match.span(), fmt::format("expected a cron shorthand such as '@daily', found '{}'", name),
         did_you_mean(name, names));
}

void check_weekday_numbers(const Match& match) {
  const Token& weekday = match.tokens[5];
  const std::string quartz = match.text_of(match.tokens[3]) == "?" ? name_weekdays(match.text_of(weekday), 1) : "";
  if (quartz.empty()) return;
  const auto with = [&](const std::string& days) {
    return std::string{match.lexer.text_of(match.span())}.replace(weekday.span.begin - match.span().begin,
                                                                  weekday.size(), days);
  };
  match.complain(weekday.span, "is ambiguous: Quartz counts weekdays from Sunday, and Spring from Monday",
                 fmt::format("write '{}' for Quartz, or '{}' for Spring", with(quartz),
                             with(name_weekdays(match.text_of(weekday), 0))));
}

}  // namespace sched::grammar
