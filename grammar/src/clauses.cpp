// Heads and clauses, each as one piece.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "literals.hpp"
#include "phrase_actions.hpp"
#include "sched/ast/limits.hpp"
#include "sched/ast/word_hints.hpp"
#include "words.hpp"

namespace sched::grammar {
namespace {

void yield_step(const Match& match, std::int64_t count, ast::CalendarUnit unit, unsigned traits = 0) {
  match.yield(Role::period, ast::Every{ast::CalendarStep{static_cast<std::int32_t>(count), unit}, match.span()},
              traits);
}

ast::Length positive_length(const Match& match) {
  const ast::Length length = measure(match, LoneM::refused).length;
  if (length == ast::Length{}) match.complain("is no time at all");
  return length;
}

void yield_bound(const Match& match, Role role) { match.yield(role, std::get<ast::Moment>(match.pieces()[0].value)); }

/// `a day` is a period only in `once a day`.
bool may_be_a_period(const Match& match) {
  return match.tokens[0].kind != Tok::a || match.follows() == Tok::once || match.follows() == Tok::times;
}

}  // namespace

bool read_period(const Match& match) {
  if (!may_be_a_period(match)) return false;
  const bool from_now = match.tokens[0].kind == Tok::at_every;
  const auto [length, finest, counts_months] = measure(match, from_now ? LoneM::minutes : LoneM::refused);
  const std::int64_t months = length.months.count();
  const std::int64_t days = length.days.count();
  const bool elapsed = length.elapsed != Duration{};
  if ((months != 0 && (days != 0 || elapsed)) || (days != 0 && elapsed && !from_now)) {
    match.complain("mixes units that have no common length",
                   "write it in one unit, as in 'every 36 hours' or 'every 45 days'");
  }
  ast::Every every{{}, match.span(), length.bare_m};
  if (months != 0) {
    const bool years = finest == Unit::year && months % 12 == 0;
    every.period = ast::CalendarStep{static_cast<std::int32_t>(years ? months / 12 : months),
                                     years ? ast::CalendarUnit::year : ast::CalendarUnit::month};
  } else if (days != 0 && !elapsed) {
    const bool weeks = finest > Unit::day && days % 7 == 0;
    every.period = ast::CalendarStep{static_cast<std::int32_t>(weeks ? days / 7 : days),
                                     weeks ? ast::CalendarUnit::week : ast::CalendarUnit::day};
  } else if (length.days + length.elapsed < limits::shortest_period) {
    match.complain(fmt::format("is shorter than the shortest period, {} ms", limits::shortest_period.count()));
  } else {
    every.period = length.days + length.elapsed;
  }
  match.yield(Role::period, every, match.tokens[0].kind == Tok::of ? Piece::scoping : 0);
  if (from_now) match.push(Role::from, ast::Moment{.span = match.span()});
  return true;
}

bool read_skipping(const Match& match) {
  const Token& count = match.tokens.back();
  const Token& what = match.reader.next();
  // `every 25 december` is a date, and `every 2 monday` says too little.
  if (count.kind == Tok::number && (!what.has(Token::plural) || count.value == 0)) return false;
  yield_step(match, count.value, what.kind == Tok::month ? ast::CalendarUnit::year : ast::CalendarUnit::week);
  return true;
}

bool read_quarterly(const Match& match) {
  if (!may_be_a_period(match)) return false;
  const bool names_unit = match.tokens.back().kind == Tok::quarter;
  yield_step(match, 1, ast::CalendarUnit::month, Piece::quarterly | (names_unit ? Piece::counted_day : 0));
  return true;
}

void refuse_doubtful(const Match& match) {
  constexpr std::array<const char*, 3> hints{"write 'every 2 weeks' or 'every monday and thursday'",
                                             "write 'every 2 months' or 'every month on the 1st and 15th'",
                                             "write 'every 2 years' or 'every january and july'"};
  match.complain("is ambiguous: it may mean every other, or twice in each",
                 hints.at(static_cast<std::size_t>(match.tokens[0].value)));
}

void read_count(const Match& match) {
  const Token& count = match.tokens[0];
  if (count.value < 1 || count.value > limits::times) {
    match.complain(fmt::format("is outside the limit of 1 to {} times", limits::times));
  }
  const Tok before = match.follows();
  const Tok after = match.reader.next().kind;
  const bool total = before == Tok::for_ || before == Tok::to || before == Tok::only || after == Tok::only;
  const bool unsure = !total && (count.kind == Tok::once || after == Tok::every);
  match.yield(count.kind == Tok::once && count.value == 1 ? Role::once : Role::times, count.value,
              unsure ? Piece::unsure : 0);
}

void read_frequency(const Match& match) { match.yield(Role::frequency, match.pieces()[0].number()); }
void read_delay(const Match& match) { match.yield(Role::delay, positive_length(match)); }

void read_lasting(const Match& match) {
  const ast::Length length = positive_length(match);
  const bool in_hours = length.months.count() == 0 && length.days.count() == 0;
  match.yield(Role::lasting, length, in_hours && match.find(Tok::next) ? Piece::coming : 0);
}

void read_moment(const Match& match) {
  ast::Moment moment{.span = match.span()};
  for (Piece& piece : match.pieces()) {
    if (piece.role == Role::clock) {
      moment.time = time_of_day(piece);
    } else if (piece.role == Role::utc_offset) {
      moment.offset = std::chrono::minutes{piece.number()};
    } else if (const auto* day = piece.item_as<ast::Weekdays>()) {
      moment.date = ast::NextWeekday{day->first};
    } else {
      moment.date = piece.item_as<ast::SingleDate>()->date;
    }
  }
  match.yield(Role::from, moment);
}

void read_month_moment(const Match& match, bool ends) {
  if (ends && match.follows() != Tok::through) {
    match.complain("is ambiguous: the rule may stop at its start or at its end",
                   fmt::format("name the last day, or write 'through {}'", match.reader.text_of(match.span())));
  }
  std::optional<std::chrono::year> year;
  if (!match.pieces().empty()) year = std::chrono::year(static_cast<int>(match.pieces()[0].number()));
  const Token* named = match.find(Tok::month);
  const std::chrono::month month(static_cast<unsigned>(named ? named->value : ends ? 12 : 1));
  match.yield(Role::from, ast::Moment{.date = month_edge(month, year, ends), .span = match.span()});
}

void read_bounds(const Match& match) {
  const std::span<Piece> ends = match.pieces();
  auto& first = std::get<ast::Moment>(ends[0].value);
  auto& last = std::get<ast::Moment>(ends[1].value);
  if (first.date && last.date) align_years(match, *first.date, *last.date);
  ends[1].role = Role::until;
}

void read_from(const Match& match) { yield_bound(match, Role::from); }
void read_until(const Match& match) { yield_bound(match, Role::until); }

void read_offsets(const Match& match) {
  ast::Offsets offsets{.span = match.span()};
  const auto is_unit = [](const Token& token) { return token.kind == Tok::unit || token.kind == Tok::second; };
  for (const Token& token : match.tokens) {
    if (token.kind == Tok::half || token.kind == Tok::quarter)
      offsets.values.push_back(token.kind == Tok::half ? 30 : 15);
    if (token.kind != Tok::number && token.kind != Tok::ordinal && token.kind != Tok::past_hour) continue;
    if (token.value > 59)
      refuse(token.span, fmt::format("expected an offset from 0 to 59, found {}", match.reader.quoted(token.span)));
    offsets.values.push_back(static_cast<int>(token.value));
  }
  if (const auto word = std::ranges::find_if(match.tokens, is_unit); word != match.tokens.end()) {
    // `at second 10` names the offset's unit, `on the minute` the unit above it.
    const bool names_whole = word != match.tokens.begin() && (word - 1)->kind != Tok::number &&
                             (word - 1)->kind != Tok::ordinal && word + 1 == match.tokens.end();
    const std::int64_t unit =
        (word->kind == Tok::second ? static_cast<int>(Unit::second) : word->value) - (names_whole ? 1 : 0);
    if (unit == static_cast<int>(Unit::second)) {
      offsets.unit = ast::Offsets::Unit::second;
    } else if (unit != static_cast<int>(Unit::minute)) {
      refuse(match.span(), fmt::format("expected an offset in minutes or seconds, found {}", match.quoted()));
    }
  }
  if (offsets.values.empty()) offsets.values.push_back(0);
  match.yield(Role::offsets, std::move(offsets));
}

void read_link(const Match& match) { match.yield(match.find(Tok::and_) ? Role::and_ : Role::comma); }

void read_daypart(const Match& match) {
  const Token& word = match.tokens.back();
  if (word.kind == Tok::nightly) yield_step(match, 1, ast::CalendarUnit::day);
  if (word.kind == Tok::tonight || match.find(Tok::this_)) match.yield_item(ast::SingleDate{ast::RelativeDate{0}});
  const bool may_be_name = word.kind == Tok::daypart && match.tokens.size() == 1;
  const std::int64_t part = word.kind == Tok::daypart ? word.value : static_cast<std::int64_t>(Daypart::night);
  const unsigned traits = (word.has(Token::plural) ? Piece::plural : 0) | (may_be_name ? Piece::singular : 0);
  match.push(Role::daypart, part, traits);
}

void read_otherwise(const Match& match) {
  const Tok after = match.reader.next().kind;
  if (after == Tok::weekday || after == Tok::weekdays || after == Tok::business || after == Tok::workday) {
    refuse({match.span().begin, match.reader.next().span.end},
           "'else' moves a run to the nearest day that is not forbidden",
           "forbid the days to pass over, as in 'not [sat sun] else next'");
  }
  match.yield(Role::otherwise,
              static_cast<std::int64_t>(match.find(Tok::next) ? ast::Else::next : ast::Else::previous));
}

std::string zone_name(const Reader& reader, const Token& token) {
  const std::string_view text = reader.text_of(token);
  if (token.kind != Tok::string) return text.size() == 1 && token.has(Token::glued) ? "UTC" : std::string{text};
  std::string name = unquote(text, token.span);
  const auto is_letter = [](char c) { return folded(c) >= 'a' && folded(c) <= 'z'; };
  const auto in_name = [&](char c) {
    return is_letter(c) || std::string_view{"0123456789/_+-"}.find(c) != std::string_view::npos;
  };
  if (name.empty() || !is_letter(name[0]) || !std::ranges::all_of(name, in_name)) {
    refuse(token.span, fmt::format("expected a zone such as 'Europe/Paris', found {}", reader.quoted(token.span)));
  }
  return name;
}

void refuse_zone_letters(const Match& match) {
  match.complain("is ambiguous: it may be a fixed offset, or follow daylight saving",
                 zone_hint(match.reader.text_of(match.tokens.back())));
}

void read_zone(const Match& match) {
  const Token& name = match.tokens.back();
  match.push(Role::zone, zone_name(match.reader, name)).span = name.span;
}

}  // namespace sched::grammar
