#include "cron.hpp"

#include <fmt/format.h>

#include <array>

#include "cron_rules.hpp"
#include "refusal.hpp"
#include "sched/ast/limits.hpp"
#include "sched/text/names.hpp"
#include "small_vector.hpp"
#include "words.hpp"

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

using FieldTexts = SmallVector<std::string_view, field_shapes.size()>;

/// A comment or a clause ends the fields. Past the fifth, so does a path, or any word but a weekday.
bool is_field(std::string_view text, std::size_t count_before) {
  const char lead = text[0];
  if (count_before == field_shapes.size() || lead == ';' || lead == '#') return false;
  if (count_before >= 5 && (lead == '/' || lead == '.' || lead == '~' || lead == '%')) return false;
  if (static_cast<unsigned char>(lead) < 'A' || count_before == 0) return true;
  if (count_before == 6 || (count_before == 5 && look_up(text.substr(0, 3)).kind != Tok::weekday)) return false;
  return look_up(text).kind < Tok::every;
}

template <class Rule>
struct SplitAction : tao::pegtl::nothing<Rule> {};
template <>
struct SplitAction<cron_rules::field> {
  static bool apply(std::string_view text, FieldTexts& fields) {
    if (!is_field(text, fields.size())) return false;
    fields.add(text);
    return true;
  }
};

[[noreturn, gnu::cold, gnu::noinline]] void refuse_field(const FieldShape& shape, Span span, std::string_view expected,
                                                         std::string_view found) {
  refuse(span, fmt::format("expected {} in cron's {} field, found '{}'", expected, shape.name, printable(found)));
}

[[noreturn, gnu::cold, gnu::noinline]] void refuse_number(const FieldShape& shape, Span span, std::string_view what,
                                                          int low, int high, std::string_view found) {
  refuse_field(shape, span, fmt::format("{} from {} to {}", what, low, high), found);
}

[[noreturn, gnu::cold, gnu::noinline]] void refuse_too_few(Span span, std::size_t count) {
  refuse(span, fmt::format("expected five cron fields, found {}", count),
         "they are minute, hour, day, month and weekday, as in '30 2 * * *'");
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
[[gnu::flatten, gnu::noinline]] void read_field(std::string_view source, std::string_view text, ast::Cron& cron) {
  constexpr const FieldShape& shape = field_shapes[static_cast<std::size_t>(Kind)];
  FieldReader reader{cron, shape, text, span_in(source, text)};
  TextInput in{text};
  if (!run_grammar<cron_rules::terms, FieldAction>(in, reader)) reader.refuse_form();
  if constexpr (Kind != FieldKind::year) cron.*shape.member = reader.field();
}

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

/// Whether the fields stand in `cron "…"`.
bool is_quoted(std::string_view source, std::string_view fields) {
  std::string_view before = source.substr(0, span_in(source, fields).begin);
  const auto trim = [&] { before = before.substr(0, before.find_last_not_of(" \t") + 1); };
  trim();
  if (!before.ends_with('"')) return false;
  before.remove_suffix(1);
  trim();
  return before.size() >= 4 && same_name(before.substr(before.size() - 4), "cron");
}

/// Six or seven fields with a `?` come from Quartz, where Sunday is 1, or from Spring, where Monday is.
[[gnu::noinline]] void check_weekday_numbers(std::string_view source, std::string_view whole, std::string_view field) {
  const std::string quartz = name_weekdays(field, 1);
  if (quartz.empty()) return;
  const Span span = span_in(whole, field);
  const auto with = [&](const std::string& days) { return std::string{whole}.replace(span.begin, field.size(), days); };
  refuse(span_in(source, field),
         fmt::format("'{}' is ambiguous: Quartz counts weekdays from Sunday, and Spring from Monday", field),
         fmt::format("write '{}' for Quartz, or '{}' for Spring", with(quartz), with(name_weekdays(field, 0))));
}

/// Reads the fields that `rest` begins with, and returns their size. Spans are offsets into `source`.
[[gnu::flatten]] std::size_t read_fields(std::string_view source, std::string_view rest, ast::Cron& cron) {
  FieldTexts fields;
  TextInput all{rest};
  run_grammar<cron_rules::fields, SplitAction>(all, fields);
  const std::string_view whole = rest.substr(0, rest.size() - all.size());
  if (fields.size() < 5) refuse_too_few(span_in(source, whole), fields.size());
  const std::string_view* text = fields.begin();
  if (fields.size() > 5) read_field<FieldKind::second>(source, *text++, cron);
  read_field<FieldKind::minute>(source, *text++, cron);
  read_field<FieldKind::hour>(source, *text++, cron);
  read_field<FieldKind::day>(source, *text++, cron);
  read_field<FieldKind::month>(source, *text++, cron);
  read_field<FieldKind::weekday>(source, *text++, cron);
  if (fields.size() > 6) read_field<FieldKind::year>(source, *text, cron);
  if (!cron.years.empty() && cron.years.all() == std::vector{ast::CronYears{}}) cron.years.clear();
  if (fields.size() > 5 && fields[3] == "?" && !is_quoted(source, whole))
    check_weekday_numbers(source, whole, fields[5]);
  return whole.size();
}

[[gnu::noinline]] std::size_t read_shorthand(std::string_view source, std::string_view rest, ast::Cron& cron) {
  constexpr std::array<std::string_view, 9> names{"@yearly",   "@annually", "@monthly", "@weekly", "@daily",
                                                  "@midnight", "@hourly",   "@reboot",  "@every"};
  constexpr std::array<std::string_view, 7> meanings{"0 0 1 1 *", "0 0 1 1 *", "0 0 1 * *", "0 0 * * 0",
                                                     "0 0 * * *", "0 0 * * *", "0 * * * *"};
  TextInput in{rest};
  run_grammar<cron_rules::shorthand>(in);
  const std::string_view name = rest.substr(0, rest.size() - in.size());
  const Span span = span_in(source, name);
  for (std::size_t at = 0; at < meanings.size(); ++at) {
    if (!same_name(name, names[at])) continue;
    read_fields(meanings[at], meanings[at], cron);
    for (const FieldShape& shape : std::span{field_shapes}.subspan(1, 5)) (cron.*shape.member).place(span);
    return name.size();
  }
  refuse(span, fmt::format("expected a cron shorthand such as '@daily', found '{}'", name), did_you_mean(name, names));
}

}  // namespace

[[gnu::flatten]] bool looks_like_cron(std::string_view rest) {
  TextInput in{rest};
  return run_grammar<cron_rules::likeness>(in);
}

std::size_t read_cron(std::string_view source, std::string_view rest, ast::Cron& cron) {
  return rest.starts_with('@') ? read_shorthand(source, rest, cron) : read_fields(source, rest, cron);
}

}  // namespace sched::grammar
