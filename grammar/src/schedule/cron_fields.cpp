#include "schedule/cron_fields.hpp"

#include <fmt/core.h>

#include <array>
#include <vector>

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

[[noreturn, gnu::cold, gnu::noinline]] void refuse_field(const CronDialect& dialect, const FieldShape& shape, Span span,
                                                         std::string_view expected, std::string_view found) {
  refuse(span,
         fmt::format("expected {} in {}'s {} field, found '{}'", expected, dialect.name, shape.name, printable(found)));
}

[[noreturn, gnu::cold, gnu::noinline]] void refuse_number(const CronDialect& dialect, const FieldShape& shape,
                                                          Span span, std::string_view what, int low, int high,
                                                          std::string_view found) {
  refuse_field(dialect, shape, span, fmt::format("{} from {} to {}", what, low, high), found);
}

/// Reads one field, a term at a time. Its public functions are the actions of cron_rules::terms.
class FieldReader {
 public:
  /// `picks` may be null if no term picks.
  FieldReader(const CronDialect& dialect, const FieldShape& shape, std::string_view text, Span span, ast::Cron& cron,
              std::vector<ast::CronPick>* picks)
      : dialect_(dialect), shape_(shape), picks_(picks), cron_(cron), text_(text), span_(span) {}

  void first(std::string_view word) { first_ = value(word); }
  void last(std::string_view word) { last_ = value(word); }
  void step(std::string_view digits) {
    step_ = number(digits, 1, dialect_.has(syntax::long_steps) ? longest_step : std::max(shape_.high, 7), "a step");
  }
  /// `*`, `?`, or nothing before a step.
  void all(std::string_view mark) {
    if (mark.empty()) require(syntax::bare_steps, "a value or '*' before '/'");
    if (mark == "?" && !dialect_.has(syntax::wild_marks)) {
      require(syntax::unspecified, "'*' in place of '?'");
      if (text_.size() > 1 || (shape_.kind != FieldKind::day && !weekdays())) refuse_form();
    }
    first_ = from_monday() ? 1 : shape_.low;
    last_ = highest();
  }

  void select_all(std::string_view term) {
    has_whole_ = has_whole_ || step_ <= 1;
    if (term.size() == text_.size()) whole_step_ = static_cast<std::uint16_t>(step_);
    select(term);
  }

  /// Ends a term with no `L`, `W` or `#`.
  void select(std::string_view /*term*/) {
    if (step_ != 0 && last_ < 0) require(syntax::open_steps, "a range or '*' before '/'");
    if (step_ != 0 && named_) require(syntax::named_steps, "numbers, not names, before a step");
    if (from_monday() && first_ == 7 && last_ >= 0) first_ = 0;
    const int size = shape_.high - shape_.low + 1;
    const int last = last_ >= 0 ? last_ : step_ == 0 ? first_ : std::max(highest(), first_);
    const int stride = std::max(step_, 1);
    if (shape_.kind == FieldKind::year) {
      if (last < first_) refuse_text("the earlier year first");
      add_years(cron_, {first_, last, stride});
    } else if (stride == 1 && first_ <= last && last <= shape_.high) {
      values_ |= (std::uint64_t{2} << last) - (std::uint64_t{1} << first_);
    } else {
      if (last < first_) require(syntax::wrapping, "the lower end of a range first");
      for (int at = first_; at <= (last < first_ ? last + size : last); at += stride) {
        values_ |= std::uint64_t{1} << (at <= shape_.high ? at : at - size);
      }
    }
    end_term();
  }

  void nearest(std::string_view /*letter*/) {
    require_special(FieldKind::day);
    cron_.nearest_weekdays |= 1U << first_;
    end_term();
  }
  void final_one(std::string_view /*letter*/) { rank_weekday(0); }
  void nth(std::string_view rank) { rank_weekday(number(rank.substr(1), 1, 5, "a rank")); }
  /// `L`, `LW`, `L-3` or `L-3W`
  void month_end(std::string_view term) {
    const bool saturday = weekdays() && term.size() == 1 && dialect_.has(syntax::more_lasts);
    const std::size_t digits = term.find_first_of("0123456789");
    const int days = digits == std::string_view::npos ? 0 : number(term.substr(digits), 0, 30, "an offset");
    require_special(saturday ? FieldKind::weekday : FieldKind::day);
    if (saturday) {
      values_ |= 1U << 6U;
    } else if (folded(term.back()) == 'w') {
      if (term.size() > 2 && !dialect_.has(syntax::more_lasts)) refuse_form();
      cron_.nearest_weekdays |= 1U;
      cron_.nearest_offset = static_cast<std::uint8_t>(days);
    } else {
      cron_.days_before_last |= 1U << days;
    }
  }

  void tilde(std::string_view /*rest*/) {
    if (!dialect_.has(syntax::tildes) || shape_.kind == FieldKind::year) refuse_form();
    pick(shape_.high);
  }
  /// Jenkins keeps to the days that every month has, and takes a step of 1 for none.
  void hashed(std::string_view /*term*/) {
    if (!dialect_.has(syntax::hashes)) refuse_form();
    if (step_ == 1) step_ = 0;
    pick(shape_.kind == FieldKind::day ? 28 : shape_.high);
  }

  [[noreturn]] void refuse_form() const { refuse_text("'*', a value, a range, a step or a list of them"); }
  [[nodiscard]] ast::CronField field() const {
    const bool by_meaning = dialect_.day_fields == DayFields::either && (shape_.kind == FieldKind::day || weekdays());
    ast::CronField read{values_, whole_step_, by_meaning ? has_whole_ : text_[0] == '*' || text_[0] == '?'};
    read.place(span_);
    return read;
  }

 private:
  [[gnu::noinline]] static void add_years(ast::Cron& cron, ast::CronYears years) { cron.years.push_back(years); }

  [[nodiscard]] bool weekdays() const { return shape_.kind == FieldKind::weekday; }
  [[nodiscard]] bool from_monday() const { return weekdays() && dialect_.week == Week::sunday_7_or_0; }
  /// Where `*` ends.
  [[nodiscard]] int highest() const { return from_monday() ? 7 : shape_.high; }

  [[noreturn]] void refuse_text(std::string_view expected) const {
    refuse_field(dialect_, shape_, span_, expected, text_);
  }

  [[nodiscard]] int number(std::string_view digits, int low, int high, std::string_view what) const {
    const std::int64_t value = leading_number(digits);
    if (digits[0] > '9' || value < low || value > high) refuse_number(dialect_, shape_, span_, what, low, high, digits);
    return static_cast<int>(value);
  }

  [[nodiscard]] int value(std::string_view word) {
    if (word[0] > '9' && dialect_.has(syntax::names) && (weekdays() || shape_.kind == FieldKind::month)) {
      const Word& known = look_up(word);
      if (known.kind != (weekdays() ? Tok::weekday : Tok::month)) refuse_text("a number or a name");
      named_ = true;
      return from_monday() && known.value == 0 ? 7 : known.value;
    }
    if (shape_.kind == FieldKind::year && dialect_.home != ast::Scheduler::cron)
      return number(word, shape_.low, ast::last_foreign_year, "a number");
    if (!weekdays()) return number(word, shape_.low, shape_.high, "a number");
    const int sunday = dialect_.week == Week::sunday_1 ? 1 : 0;
    return number(word, sunday, dialect_.week == Week::sunday_0 ? 6 : 7, "a number") - sunday;
  }

  void end_term() {
    first_ = last_ = -1;
    step_ = 0;
    named_ = false;
  }

  void require(unsigned term, std::string_view expected) const {
    if (!dialect_.has(term)) refuse_text(expected);
  }
  void require_special(FieldKind kind) const {
    if (shape_.kind != kind) refuse_form();
    require(syntax::special_days, "no 'L', 'W' or '#'");
    if (!dialect_.has(syntax::special_lists) && text_.find(',') != std::string_view::npos)
      refuse_text("no list around 'L', 'W' or '#'");
  }
  void rank_weekday(int rank) {
    require_special(FieldKind::weekday);
    cron_.ranked_weekdays |= std::uint64_t{1} << (8 * rank + first_ % 7);
    end_term();
  }

  void pick(int high) {
    const int first = first_ >= 0 ? first_ : shape_.low;
    const int last = last_ >= 0 ? last_ : std::max(high, first);
    if (last < first) refuse_text("the lower end of a range first");
    if (step_ > last - first + 1) refuse_number(dialect_, shape_, span_, "a step", 1, last - first + 1, text_);
    picks_->push_back({static_cast<std::uint8_t>(shape_.kind), first, last, step_});
    end_term();
  }

  const CronDialect& dialect_;
  const FieldShape& shape_;
  std::vector<ast::CronPick>* picks_;
  ast::Cron& cron_;
  std::string_view text_;
  Span span_;
  std::uint64_t values_ = 0;
  std::uint16_t whole_step_ = 0;
  bool has_whole_ = false;  ///< A term is `*` with no step.
  bool named_ = false;
  int first_ = -1;  ///< Negative if the term names none, as is `last_`.
  int last_ = -1;
  int step_ = 0;
};

template <class Rule>
struct FieldAction : tao::pegtl::nothing<Rule> {};

// clang-format off
template <> struct FieldAction<cron_rules::first>       : HandsText<&FieldReader::first> {};
template <> struct FieldAction<cron_rules::last>        : HandsText<&FieldReader::last> {};
template <> struct FieldAction<cron_rules::step>        : HandsText<&FieldReader::step> {};
template <> struct FieldAction<cron_rules::all>         : HandsText<&FieldReader::all> {};
template <> struct FieldAction<cron_rules::tilde>       : HandsText<&FieldReader::tilde> {};
template <> struct FieldAction<cron_rules::hashed>      : HandsText<&FieldReader::hashed> {};
template <> struct FieldAction<cron_rules::every_nth>   : HandsText<&FieldReader::select_all> {};
template <> struct FieldAction<cron_rules::up_to>       : HandsText<&FieldReader::select> {};
template <> struct FieldAction<cron_rules::nearest>     : HandsText<&FieldReader::nearest> {};
template <> struct FieldAction<cron_rules::final_one>   : HandsText<&FieldReader::final_one> {};
template <> struct FieldAction<cron_rules::nth>         : HandsText<&FieldReader::nth> {};
template <> struct FieldAction<cron_rules::month_end>   : HandsText<&FieldReader::month_end> {};
// clang-format on

[[gnu::noinline]] void read_field(const CronDialect& dialect, const FieldShape& shape, std::string_view text, Span span,
                                  ast::Rule& rule) {
  auto& cron = std::get<ast::Cron>(rule.head);
  FieldReader reader{dialect, shape, text, span, cron, rule.foreign ? &rule.foreign->picks : nullptr};
  TextInput in{text};
  if (!run_grammar<cron_rules::terms, FieldAction>(in, reader)) reader.refuse_form();
  if (shape.kind != FieldKind::year) cron.*shape.member = reader.field();
}

/// A template, so that what depends on the dialect and the field's shape is settled as it compiles. False for a field
/// that only `read_field` can judge.
template <FieldKind Kind>
[[gnu::flatten, gnu::noinline]] bool read_plain_field(std::string_view text, Span span, ast::Cron& cron) {
  constexpr const FieldShape& shape = field_shapes[static_cast<std::size_t>(Kind)];
  FieldReader reader{plain_cron, shape, text, span, cron, nullptr};
  TextInput in{text};
  if (text == "*") {  // As half of all fields are.
    reader.all("*");
    reader.select_all("*");
  } else if (!run_grammar<cron_rules::fixed_terms, FieldAction>(in, reader)) {
    return false;
  }
  if constexpr (Kind != FieldKind::year) cron.*shape.member = reader.field();
  return true;
}

constexpr std::array field_readers{read_plain_field<FieldKind::second>, read_plain_field<FieldKind::minute>,
                                   read_plain_field<FieldKind::hour>,   read_plain_field<FieldKind::day>,
                                   read_plain_field<FieldKind::month>,  read_plain_field<FieldKind::weekday>,
                                   read_plain_field<FieldKind::year>};

/// Picked fields get values here, which stand until a job's name picks others.
void finish_fields(ast::Cron& cron, ast::Rule& rule) {
  if (!cron.years.empty() && cron.years.all() == std::vector{ast::CronYears{}}) cron.years.clear();
  if (!rule.foreign) return;
  for (ast::CronPick& pick : rule.foreign->picks) pick.beside = (cron.*ast::cron_fields.at(pick.field)).values;
  ast::apply_picks(cron, rule.foreign->picks, 0);
}

/// Bare fields that have a `~`, or else a fault.
[[gnu::cold, gnu::noinline]] void read_picking_fields(const Match& match, ast::Rule& rule) {
  ast::Cron& cron = rule.head.emplace<ast::Cron>();
  std::string& words = rule.foreign.emplace().text;
  for (std::size_t field = match.tokens.size() == 5 ? 1 : 0; const Token& token : match.tokens) {
    read_field(plain_cron, field_shapes.at(field++), match.text_of(token), token.span, rule);
    words.append(words.empty() ? "" : " ").append(match.text_of(token));
  }
  finish_fields(cron, rule);
}

void check_count(const CronDialect& dialect, std::size_t count, Span whole) {
  if (count >= dialect.least_fields && count <= dialect.most_fields) return;
  const bool optional = dialect.most_fields > dialect.least_fields;
  const bool has_year = dialect.most_fields == (dialect.has_seconds ? 7 : 6);
  refuse(whole,
         fmt::format("expected {}{} fields for {}, found {}", dialect.least_fields == 5 ? "five" : "six",
                     optional ? " or seven" : "", dialect.name, count),
         fmt::format("they are {}minute, hour, day, month{}", dialect.has_seconds ? "second, " : "",
                     !has_year  ? " and weekday"
                     : optional ? ", weekday and, if need be, year"
                                : ", weekday and year"));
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

}  // namespace

void read_fields(const Match& match, ast::Rule& rule) try {
  ast::Cron& cron = rule.head.emplace<ast::Cron>();
  const auto* reader = &field_readers[match.tokens.size() == 5 ? 1 : 0];
  const char* const text = match.lexer.text.data();
  for (const Token& token : match.tokens) {
    if (!(*reader++)({text + token.span.begin, token.size()}, token.span, cron))
      return read_picking_fields(match, rule);
  }
  if (!cron.years.empty()) finish_fields(cron, rule);
} catch (Refusal& refusal) {
  refusal.diagnostic.hint = dialect_hint(match.lexer.text_of(match.span()));
  throw;
}

void read_dialect_fields(const CronDialect& dialect, std::span<const Excerpt> fields, Span whole, ast::Rule& rule) {
  check_count(dialect, fields.size(), whole);
  ast::Cron& cron = rule.head.emplace<ast::Cron>();
  const std::size_t skipped = dialect.has_seconds ? 0 : 1;
  for (std::size_t at = 0; at < fields.size(); ++at)
    read_field(dialect, field_shapes.at(at + skipped), fields[at].text, fields[at].span(), rule);
  if (dialect.day_fields == DayFields::refused &&
      (fields[3 - skipped].text == "?") == (fields[5 - skipped].text == "?")) {
    refuse(ast::span_over(cron.day, cron.weekday),
           fmt::format("{} needs '?' in exactly one of the day and weekday fields", dialect.name),
           "for every day, write '*' in one and '?' in the other");
  }
  if (dialect.day_fields == DayFields::both && cron.either_day()) cron.weekday.starred = true;
  finish_fields(cron, rule);
}

void read_shorthand(const CronDialect& dialect, const Excerpt& name, ast::Rule& rule) {
  constexpr std::array<std::string_view, 9> names{"@yearly",   "@annually", "@monthly", "@weekly", "@daily",
                                                  "@midnight", "@hourly",   "@reboot",  "@every"};
  // A character for each of the five fields. `N` is an hour of the night.
  constexpr std::array<std::string_view, 7> usual{"0011*", "0011*", "001**", "00**0", "00***", "00***", "0****"};
  constexpr std::array<std::string_view, 7> hashed{"HHHH*", "HHHH*", "HHH**", "HH**H", "HH***", "HN***", "H****"};
  const Span span = name.span();
  if (!dialect.has(syntax::shorthands))
    refuse(span, fmt::format("{} has no shorthands such as {}", dialect.name, shown(name.text)));
  for (std::size_t at = 0; at < usual.size(); ++at) {
    if (!same_name(name.text, names[at])) continue;
    ast::Cron& cron = rule.head.emplace<ast::Cron>();
    for (std::size_t field = 0; field < 5; ++field) {
      const std::string_view term = (dialect.has(syntax::hashes) ? hashed : usual)[at].substr(field, 1);
      read_field(dialect, field_shapes[field + 1], term == "N" ? "H(0-2)" : term, span, rule);
    }
    return finish_fields(cron, rule);
  }
  refuse(span, fmt::format("expected a cron shorthand such as '@daily', found '{}'", printable(name.text)),
         did_you_mean(name.text,
                      std::span{names}.first(dialect.home == ast::Scheduler::cron ? names.size() : usual.size())));
}

void check_weekday_numbers(const Match& match) {
  const Token& weekday = match.tokens[5];
  const std::string quartz = match.text_of(match.tokens[3]) == "?" ? name_weekdays(match.text_of(weekday), 1) : "";
  if (quartz.empty()) return;
  if (match.tokens.size() == 7) {
    match.complain(weekday.span, "is ambiguous: Quartz counts weekdays from Sunday, and cron from Monday",
                   dialect_hint(match.lexer.text_of(match.span())));
  }
  const auto with = [&](const std::string& days) {
    return std::string{match.lexer.text_of(match.span())}.replace(weekday.span.begin - match.span().begin,
                                                                  weekday.size(), days);
  };
  match.complain(weekday.span, "is ambiguous: Quartz counts weekdays from Sunday, and Spring from Monday",
                 fmt::format("write '{}' for Quartz, or '{}' for Spring", with(quartz),
                             with(name_weekdays(match.text_of(weekday), 0))));
}

}  // namespace sched::grammar
