// What the fields of a cron expression select.
#include "foreign/cron_field_rules.hpp"
#include "foreign/foreign.hpp"
#include "sched/text/names.hpp"

namespace sched::grammar {
namespace {

[[gnu::flatten, gnu::noinline]] void read_field(const CronDialect& dialect, const FieldShape& shape,
                                                std::string_view text, Span span, ast::Rule& rule) {
  cron_rules::FieldReader reader{dialect, shape, text, span, rule};
  if (!run_grammar<cron_rules::terms>(text, reader)) reader.refuse_form();
  reader.finish();
}

/// Reads a field that is `*` or one number, as most are, in a fraction of the time. False for any other.
bool read_simple_field(const FieldShape& shape, std::string_view text, Span span, ast::Cron& cron) {
  const bool all = text == "*";
  const std::int64_t first = all ? shape.low : take_number(text);
  if (shape.member == nullptr || (!all && !text.empty()) || first < shape.low || first > shape.high) return false;
  const std::uint64_t values = (std::uint64_t{2} << (all ? shape.high : first)) - (std::uint64_t{1} << first);
  cron.*shape.member = {.values = values, .starred = all};
  (cron.*shape.member).place(span);
  return true;
}

/// Picked fields get values here, which stand until a job's name picks others.
void finish_fields(ast::Cron& cron, ast::Rule& rule) {
  if (!cron.years.empty() && cron.years == std::vector{ast::CronYears{}}) cron.years.clear();
  if (!rule.foreign) return;
  for (ast::CronPick& pick : rule.foreign->picks) pick.beside = (cron.*ast::cron_fields.at(pick.field)).values;
  ast::apply_picks(cron, rule.foreign->picks, 0);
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
  for (const FieldShape* shape = &field_shapes[match.tokens.size() == 5 ? 1 : 0]; const Token& token : match.tokens) {
    const std::string_view text{match.lexer.text.data() + token.span.begin, token.size()};
    if (!read_simple_field(*shape, text, token.span, cron)) read_field(plain_cron, *shape, text, token.span, rule);
    ++shape;
  }
  finish_fields(cron, rule);
  if (!rule.foreign) return;
  for (std::string& words = rule.foreign->text; const Token& token : match.tokens)
    words.append(words.empty() ? "" : " ").append(match.text_of(token));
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
                      std::span{names}.first(dialect.home == ast::Notation::cron ? names.size() : usual.size())));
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
