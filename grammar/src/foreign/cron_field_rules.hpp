// One field of a cron expression, in any dialect. The actions refuse what the dialect lacks.
#pragma once

#include <fmt/core.h>

#include "character_rules.hpp"
#include "foreign/cron_dialects.hpp"
#include "lexer/words.hpp"
#include "refusal.hpp"
#include "sched/ast/rule.hpp"

namespace sched::grammar::cron_rules {
using namespace characters;

inline constexpr int longest_step = 9999;

/// Reads one field, a term at a time. Its public functions are the actions of `terms`.
class FieldReader {
 public:
  /// `rule` must have a Cron for its head. It gets a `foreign` if a term picks.
  FieldReader(const CronDialect& dialect, const FieldShape& shape, std::string_view text, Span span, ast::Rule& rule)
      : dialect_(dialect), shape_(shape), rule_(rule), text_(text), span_(span) {}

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
      cron_.years.push_back({first_, last, stride});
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
  void last_of_month(std::string_view /*letter*/) { rank_weekday(0); }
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
  void finish() const {
    if (shape_.kind == FieldKind::year) return;
    const bool by_meaning = dialect_.day_fields == DayFields::either && (shape_.kind == FieldKind::day || weekdays());
    cron_.*shape_.member = {values_, whole_step_, by_meaning ? has_whole_ : text_[0] == '*' || text_[0] == '?'};
    (cron_.*shape_.member).place(span_);
  }

 private:
  [[nodiscard]] bool weekdays() const { return shape_.kind == FieldKind::weekday; }
  [[nodiscard]] bool from_monday() const { return weekdays() && dialect_.week == Week::sunday_7_or_0; }
  /// Where `*` ends.
  [[nodiscard]] int highest() const { return from_monday() ? 7 : shape_.high; }

  [[noreturn, gnu::noinline]] void refuse_text(std::string_view expected, std::string_view found = {}) const {
    refuse(span_, fmt::format("expected {} in {}'s {} field, found '{}'", expected, dialect_.name, shape_.name,
                              printable(found.empty() ? text_ : found)));
  }
  [[noreturn, gnu::noinline]] void refuse_number(std::string_view what, int low, int high,
                                                 std::string_view found = {}) const {
    refuse_text(fmt::format("{} from {} to {}", what, low, high), found);
  }

  [[nodiscard]] int number(std::string_view digits, int low, int high, std::string_view what) const {
    const std::int64_t value = leading_number(digits);
    if (digits[0] > '9' || value < low || value > high) refuse_number(what, low, high, digits);
    return static_cast<int>(value);
  }

  [[nodiscard]] int value(std::string_view word) {
    if (word[0] > '9' && dialect_.has(syntax::names) && (weekdays() || shape_.kind == FieldKind::month)) {
      const Word& known = look_up(word);
      if (known.kind != (weekdays() ? Tok::weekday : Tok::month)) refuse_text("a number or a name");
      named_ = true;
      return from_monday() && known.value == 0 ? 7 : known.value;
    }
    if (shape_.kind == FieldKind::year && dialect_.home != ast::Notation::cron)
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

  [[gnu::noinline]] void pick(int high) {
    const int first = first_ >= 0 ? first_ : shape_.low;
    const int last = last_ >= 0 ? last_ : std::max(high, first);
    if (last < first) refuse_text("the lower end of a range first");
    if (step_ > last - first + 1) refuse_number("a step", 1, last - first + 1);
    (rule_.foreign ? *rule_.foreign : rule_.foreign.emplace())
        .picks.push_back({static_cast<std::uint8_t>(shape_.kind), first, last, step_});
    end_term();
  }

  const CronDialect& dialect_;
  const FieldShape& shape_;
  ast::Rule& rule_;
  ast::Cron& cron_ = std::get<ast::Cron>(rule_.head);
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

// clang-format off
struct value     : sor<digits, rep<3, alpha>> {};
struct first     : act<&FieldReader::first, value> {};
struct last      : act<&FieldReader::last, value> {};
struct stepped   : opt<one<'/'>, act<&FieldReader::step, digits>> {};
struct every_nth : act<&FieldReader::select_all, act<&FieldReader::all, sor<one<'*', '?'>, at<one<'/'>>>>, stepped> {};
struct up_to     : act<&FieldReader::select, opt<hyphen, last>, stepped> {};
struct nearest   : act<&FieldReader::nearest, one<'W', 'w'>> {};
struct ranked    : sor<act<&FieldReader::last_of_month, one<'L', 'l'>>, act<&FieldReader::nth, one<'#'>, digits>> {};
struct month_end : act<&FieldReader::month_end, one<'L', 'l'>, opt<hyphen, digits>, opt<one<'W', 'w'>>> {};
struct tilde     : act<&FieldReader::tilde, one<'~'>, opt<last>, stepped> {};
struct hashed    : act<&FieldReader::hashed, one<'H'>, opt<one<'('>, first, hyphen, last, one<')'>>, stepped> {};
struct term      : sor<every_nth, seq<first, sor<nearest, ranked, tilde, up_to>>, tilde, hashed, month_end> {};
struct terms     : seq<list<term, one<','>>, eof> {};
// clang-format on

}  // namespace sched::grammar::cron_rules
