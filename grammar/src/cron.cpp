#include "cron.hpp"

#include <fmt/format.h>

#include <array>

#include "cron_rules.hpp"
#include "refusal.hpp"
#include "sched/ast/limits.hpp"
#include "sched/ast/names.hpp"
#include "words.hpp"

namespace sched::grammar {
namespace {

enum FieldIndex : std::uint8_t {
  second_field,
  minute_field,
  hour_field,
  day_field,
  month_field,
  weekday_field,
  year_field
};

struct FieldShape {
  std::string_view name;
  int low;
  int high;
  ast::CronField ast::Cron::* member;
};

constexpr std::array<FieldShape, 7> field_shapes{{
    {"second", 0, 59, &ast::Cron::second},
    {"minute", 0, 59, &ast::Cron::minute},
    {"hour", 0, 23, &ast::Cron::hour},
    {"day", 1, 31, &ast::Cron::day},
    {"month", 1, 12, &ast::Cron::month},
    {"weekday", 0, 6, &ast::Cron::weekday},
    {"year", limits::first_year, limits::last_year, nullptr},
}};

constexpr int longest_step = 9999;

struct FieldList {
  std::array<std::string_view, 7> fields;
  std::size_t size = 0;

  /// A comment or a clause ends the fields. Past the fifth, so does a path, or any word but a weekday.
  bool add(std::string_view field) {
    if (size == fields.size() || field[0] == ';' || field[0] == '#') return false;
    if (size >= 5 && std::string_view{"/.~%"}.find(field[0]) != std::string_view::npos) return false;
    if (static_cast<unsigned char>(field[0]) >= 'A') {
      if (size == 6 || (size == 5 && look_up(field.substr(0, 3)).kind != Tok::weekday)) return false;
      if (look_up(field).kind >= Tok::every && size > 0) return false;
    }
    fields[size++] = field;
    return true;
  }
};

template <class Rule>
struct SplitAction : tao::pegtl::nothing<Rule> {};
template <>
struct SplitAction<cron_rules::field> {
  static bool apply(const auto& in, FieldList& list) { return list.add(in.string_view()); }
};

/// One field as it is read, and its current term.
struct FieldReader {
  ast::Cron& cron;
  FieldIndex index;
  std::string_view text;
  Span span;
  ast::CronField field{};
  int first = 0;
  int last = -1;  ///< Negative if the term names none.
  int step = 0;
  bool special = false;  ///< The term has been stored as an `L`, `W` or `#` form.

  [[nodiscard]] const FieldShape& shape() const { return field_shapes[index]; }

  [[noreturn]] void fail(std::string_view expected, std::string_view found, std::string hint = {}) const {
    refuse(span, fmt::format("expected {} in cron's {} field, found '{}'", expected, shape().name, printable(found)),
           std::move(hint));
  }
  [[noreturn]] void fail_form() const { fail("'*', a value, a range, a step or a list of them", text); }

  [[nodiscard]] int number(std::string_view digits, int low, int high, std::string_view what) const {
    const std::int64_t value = leading_number(digits);
    if (digits[0] > '9' || value < low || value > high) fail(fmt::format("{} from {} to {}", what, low, high), digits);
    return static_cast<int>(value);
  }

  [[nodiscard]] int value(std::string_view word) const {
    if (word[0] > '9' && (index == month_field || index == weekday_field)) {
      const Word& known = look_up(word);
      if (known.kind != (index == month_field ? Tok::month : Tok::weekday)) fail("a number or a name", text);
      return known.value;
    }
    return number(word, shape().low, index == weekday_field ? 7 : shape().high, "a number");
  }

  void mark_special(FieldIndex only_in) {
    if (index != only_in) fail_form();
    special = true;
  }
  void rank_weekday(int rank) {
    mark_special(weekday_field);
    cron.ranked_weekdays |= std::uint64_t{1} << (8 * rank + first % 7);
  }

  void select() {
    const int low = shape().low;
    const int size = shape().high - low + 1;
    if (last < 0) last = step == 0 ? first : std::max(shape().high, first);
    const int stride = std::max(step, 1);
    if (index == year_field) {
      if (last < first) fail("the earlier year first", text);
      cron.years.push_back({first, last, stride});
    } else if (stride == 1 && first <= last && last <= shape().high) {
      field.values |= (std::uint64_t{2} << last) - (std::uint64_t{1} << first);
    } else {
      for (int at = first; at <= (last < first ? last + size : last); at += stride) {
        field.values |= std::uint64_t{1} << (at < low + size ? at : at - size);
      }
    }
  }

  void end_term(std::string_view term) {
    if (!special) select();
    if (term.size() == text.size() && term[0] == '*') field.step = static_cast<std::uint16_t>(step);
    last = -1;
    step = 0;
    special = false;
  }
};

template <class Rule>
struct FieldAction : tao::pegtl::nothing<Rule> {};
template <>
struct FieldAction<cron_rules::first> {
  static void apply(const auto& in, FieldReader& reader) { reader.first = reader.value(in.string_view()); }
};
template <>
struct FieldAction<cron_rules::last> {
  static void apply(const auto& in, FieldReader& reader) { reader.last = reader.value(in.string_view()); }
};
template <>
struct FieldAction<cron_rules::step> {
  static void apply(const auto& in, FieldReader& reader) {
    reader.step = reader.number(in.string_view(), 1, longest_step, "a step");
  }
};
template <>
struct FieldAction<cron_rules::all> {
  static void apply0(FieldReader& reader) {
    reader.first = reader.shape().low;
    reader.last = reader.shape().high;
  }
};
template <>
struct FieldAction<cron_rules::unspecified> {
  static void apply0(FieldReader& reader) {
    if (reader.index != day_field && reader.index != weekday_field) reader.fail_form();
    FieldAction<cron_rules::all>::apply0(reader);
    reader.select();
  }
};
template <>
struct FieldAction<cron_rules::nearest> {
  static void apply0(FieldReader& reader) {
    reader.mark_special(day_field);
    reader.cron.nearest_weekdays |= 1U << reader.first;
  }
};
template <>
struct FieldAction<cron_rules::final_one> {
  static void apply0(FieldReader& reader) { reader.rank_weekday(0); }
};
template <>
struct FieldAction<cron_rules::nth> {
  static void apply(const auto& in, FieldReader& reader) {
    reader.rank_weekday(reader.number(in.string_view().substr(1), 1, 5, "a rank"));
  }
};
template <>
struct FieldAction<cron_rules::days_before> {
  static void apply(const auto& in, FieldReader& reader) {
    reader.step = reader.number(in.string_view(), 0, 30, "an offset");
  }
};
template <>
struct FieldAction<cron_rules::month_end> {
  static void apply(const auto& in, FieldReader& reader) {
    reader.mark_special(day_field);
    (in.size() == 2 ? reader.cron.nearest_weekdays : reader.cron.days_before_last) |= 1U << reader.step;
  }
};
template <>
struct FieldAction<cron_rules::term> {
  static void apply(const auto& in, FieldReader& reader) { reader.end_term(in.string_view()); }
};

/// `place` gives the span of a field, or of the whole.
[[gnu::flatten]] std::size_t read_fields(std::string_view rest, ast::Cron& cron, auto place) {
  FieldList list;
  TextInput all = input_of(rest);
  run_grammar<cron_rules::fields, SplitAction>(all, list);
  const std::string_view whole{rest.begin(), list.size == 0 ? rest.begin() : list.fields[list.size - 1].end()};
  if (list.size < 5) {
    refuse(place(whole), fmt::format("expected five cron fields, found {}", list.size),
           "they are minute, hour, day, month and weekday, as in '30 2 * * *'");
  }
  for (std::size_t at = 0; at < list.size; ++at) {
    const std::string_view text = list.fields[at];
    FieldReader reader{cron, static_cast<FieldIndex>(list.size == 5 ? at + 1 : at), text, place(text)};
    TextInput in = input_of(text);
    if (!run_grammar<cron_rules::terms, FieldAction>(in, reader)) reader.fail_form();
    if (reader.index == year_field) break;
    cron.*
        reader.shape().member = {reader.field.values, reader.field.step, text[0] == '*' || text[0] == '?', reader.span};
  }
  if (cron.years.size() == 1 && cron.years[0] == ast::CronYears{}) cron.years.clear();
  return whole.size();
}

std::size_t read_macro(std::string_view text, std::string_view rest, ast::Cron& cron) {
  constexpr std::array<std::string_view, 9> names{"@yearly",   "@annually", "@monthly", "@weekly", "@daily",
                                                  "@midnight", "@hourly",   "@reboot",  "@every"};
  constexpr std::array<std::string_view, 7> meanings{"0 0 1 1 *", "0 0 1 1 *", "0 0 1 * *", "0 0 * * 0",
                                                     "0 0 * * *", "0 0 * * *", "0 * * * *"};
  TextInput in = input_of(rest.substr(1));
  run_grammar<tao::pegtl::star<characters::in_word>>(in);
  const std::string_view name = rest.substr(0, rest.size() - in.size());
  const Span span = span_in(text, name);
  for (std::size_t at = 0; at < meanings.size(); ++at) {
    if (!same_name(name, names[at])) continue;
    read_fields(meanings[at], cron, [&](std::string_view) { return span; });
    return name.size();
  }
  refuse(span, fmt::format("expected a cron shorthand such as '@daily', found '{}'", name), did_you_mean(name, names));
}

}  // namespace

[[gnu::flatten]] bool looks_like_cron(std::string_view rest) {
  TextInput in = input_of(rest);
  return run_grammar<cron_rules::likeness>(in);
}

std::size_t read_cron(std::string_view text, std::string_view rest, ast::Cron& cron) {
  if (rest.starts_with('@')) return read_macro(text, rest, cron);
  return read_fields(rest, cron, [&](std::string_view part) { return span_in(text, part); });
}

}  // namespace sched::grammar
