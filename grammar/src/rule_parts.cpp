#include "rule_parts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "phrase_actions.hpp"

namespace sched::grammar {
namespace {

/// For telling which of two periods is the shorter.
int scale_of(const Piece& period) {
  const auto* step = std::get_if<ast::CalendarStep>(&std::get<ast::Every>(period.value).period);
  return step ? static_cast<int>(step->unit) : -1;
}

/// Whether people would ever put that time in that part of the day.
bool falls_in(Daypart part, Duration time) {
  constexpr std::array<std::pair<int, int>, 4> hours{{{0, 12}, {12, 19}, {13, 0}, {17, 7}}};
  const auto [first, last] = hours.at(static_cast<std::size_t>(part));
  const auto hour = std::chrono::floor<std::chrono::hours>(time).count();
  return first <= last ? hour >= first && hour <= last : hour >= first || hour <= last;
}

class PieceSorter {
 public:
  PieceSorter(const Match& match, ast::Rule& rule, RuleParts& parts)
      : reader_(match.reader), pieces_(match.pieces()), rule_(rule), parts_(parts), forbidden_(reader_) {}

  void sort() {
    place_dayparts();
    for (at_ = 0; at_ < pieces_.size(); ++at_) take(pieces_[at_]);
    end_negation();
    if (link_.joint == Link::Joint::and_) reader_.expected("more after 'and'");
    const auto counts_from_now = [](const Piece& piece) {
      return piece.role == Role::lasting && piece.has(Piece::coming);
    };
    if (!rule_.from && std::ranges::any_of(pieces_, counts_from_now))
      rule_.from = ast::Moment{.span = rule_.lasting->span};
  }

 private:
  /// `night` says which half of the day `at 11` is in. Elsewhere it is the name of a set.
  void place_dayparts() {
    const bool timed = std::ranges::any_of(pieces_, [](const Piece& piece) { return piece.role == Role::clock; });
    for (Piece& piece : pieces_) {
      if (piece.role != Role::daypart) continue;
      const Role before = &piece == pieces_.data() ? Role::every : (&piece - 1)->role;
      if (piece.has(Piece::singular) &&
          (!timed || before == Role::negation || before == Role::preposition || before == Role::and_)) {
        piece = {Role::item, 0, piece.span,
                 ast::Item{ast::SetName{std::string{reader_.text_of(piece.span)}}, piece.span}};
      } else if (!timed && !needs_no_time(piece)) {
        reader_.complain(piece.span, "names no time of day",
                         "add one, as in 'at 9', or its hours, as in 'from 1pm to 5pm'");
      } else {
        keep(parts_.daypart, piece, "a part of the day");
      }
    }
    if (!parts_.daypart) return;
    parts_.recurs = parts_.daypart->has(Piece::plural);
    for (Piece& piece : pieces_) {
      auto* clock = std::get_if<Clock>(&piece.value);
      if (!clock) continue;
      const auto part = static_cast<Daypart>(parts_.daypart->number());
      clock->of_day = during(part, *clock);
      if (falls_in(part, clock->of_day)) continue;
      reader_.complain(piece.span, fmt::format("does not go with {}", reader_.quoted(parts_.daypart->span)),
                       "correct the time, or leave out the part of the day");
    }
  }

  /// `nightly` as the only period is midnight, and a window that opens in the part of the day says all that it does.
  [[nodiscard]] bool needs_no_time(const Piece& daypart) const {
    bool has_window = false;
    for (Piece& piece : pieces_) {
      const auto* window = piece.item_as<ast::Window>();
      if (window && !falls_in(static_cast<Daypart>(daypart.number()), window->opens)) return false;
      has_window |= window != nullptr;
    }
    const auto is_period = [](const Piece& piece) { return piece.role == Role::period; };
    return has_window || (std::ranges::count_if(pieces_, is_period) == 1 &&
                          std::ranges::find_if(pieces_, is_period)->span.begin == daypart.span.begin);
  }

  void take(Piece& piece) {
    switch (piece.role) {
      case Role::item:
      case Role::block:
      case Role::clock:
        take_member(piece);
        link_ = {.adjacent = true};
        return;
      case Role::and_:
      case Role::comma:
        link_ = {piece.role == Role::and_ ? Link::Joint::and_ : Link::Joint::comma, link_.adjacent};
        joint_ = piece.span;
        return;
      case Role::preposition:
        link_.preposition = true;
        link_.only |= piece.has(Piece::singular);
        return;
      case Role::at:
        link_.at = true;
        return;
      case Role::every:
        link_.every = true;
        if (negated_ && (forbidden_.factors.empty() || link_.joint == Link::Joint::and_)) return;
        parts_.every = piece.span;
        if (link_.joint == Link::Joint::and_) parts_.joined_every = piece.span;
        return;
      case Role::recurs:
        parts_.recurs = true;
        return;
      case Role::daypart:
        link_.every = false;
        return;
      default:
        if (piece.role == Role::from && take_forbidden_dates()) return;
        take_clause(piece);
        if (piece.has(Piece::scoping)) return;
        end_negation();
        if (piece.role == Role::negation) negated_ = piece.span;
        link_ = {};
    }
  }

  void take_member(Piece& member) {
    if (negated_ && !stays_forbidden(member)) {
      end_negation();
      link_.adjacent = false;
    }
    note_rank(member);
    if (negated_ && member.has(Piece::coming)) refuse_coming_day(reader_, member.span);
    if (negated_) return forbidden_.add(member, link_);
    if (link_.joint == Link::Joint::and_ && !link_.adjacent && !link_.only) refuse_and();
    parts_.allowed.add(member, link_);
  }

  /// Notes the ranks that only the rest of the rule can settle.
  void note_rank(Piece& member) {
    const auto* day = member.item_as<ast::MonthDays>();
    const auto* ranked = member.item_as<ast::RankedWeekday>();
    if (negated_) {
      if (day && member.has(Piece::singular) && day->first <= 5 && !link_.adjacent)
        parts_.rank_after_not = {day->first, member.span};
    } else if (link_.every && member.has(Piece::lone_rank) && (day || ranked)) {
      parts_.rank_after_every = {day ? day->first : ranked->rank, member.span};
    } else if (ranked && link_.adjacent && parts_.rank_after_every &&
               parts_.rank_after_every->span.begin != member.span.begin) {
      parts_.rank_after_every.reset();  // `every 2nd monday and 4th friday`
    }
  }

  [[noreturn]] void refuse_and() const {
    reader_.complain(joint_, "is ambiguous here: what follows may narrow this rule or add another",
                     "leave it out to narrow the rule, or write 'also' and a whole rule");
  }

  bool stays_forbidden(Piece& member) {
    if (forbidden_.factors.empty()) return true;
    const Factor& last = forbidden_.factors.back();
    const Factor next{kind_of(member)};
    const bool same = last.kind == next.kind;
    const bool closed = last.kind == Factor::Kind::block;
    const Span reach{negated_->begin, member.span.end};
    bool unclear = false;
    if (link_.only) return false;
    if (link_.joint == Link::Joint::and_) {
      unclear = link_.at && !same;
    } else if (link_.joint == Link::Joint::comma) {
      if (link_.has_word() && !same) return false;
      if (last.kind == Factor::Kind::weekday && last.items.size() == 1 && last.has(Piece::singular) &&
          member.item_as<ast::SingleDate>()) {
        reader_.complain(reach, "is ambiguous: it may forbid one day, or each such weekday too",
                         "leave out the weekday, or write 'and' for both");
      }
      unclear = link_.has_word() || next.is_time() != last.is_time();
    } else if (closed || link_.every) {
      return false;
    } else if (link_.at) {
      parts_.at_after_not = reach;
      return false;
    } else {
      // `25-Dec/09:00`
      const std::string_view after = reader_.lexer.text.substr(last.span.end);
      const bool stamped = last.kind == Factor::Kind::date && !after.empty() && after[0] > ' ';
      unclear = link_.preposition || next.kind == Factor::Kind::block ||
                (next.kind == Factor::Kind::clock && !same && !stamped);
    }
    if (unclear) refuse_reach_of_not(reader_, reach);
    return true;
  }

  /// `except from 24-Dec to 2-Jan`
  bool take_forbidden_dates() {
    if (!negated_ || (!forbidden_.factors.empty() && link_.joint != Link::Joint::and_)) return false;
    if (at_ + 1 == pieces_.size() || pieces_[at_ + 1].role != Role::until) return false;
    const auto& first = std::get<ast::Moment>(pieces_[at_].value);
    const auto& last = std::get<ast::Moment>(pieces_[++at_].value);
    const Span span{first.span.begin, last.span.end};
    if (!first.date || !last.date || first.time || last.time)
      refuse(span, "a forbidden stretch runs from one date to another, with no times");
    Piece range{Role::item, 0, span, ast::Item{ast::DateRange{*first.date, *last.date}, span}};
    take(range);
    return true;
  }

  void end_negation() {
    if (!negated_) return;
    if (forbidden_.factors.empty()) {
      refuse(*negated_, fmt::format("expected a day, a time, a month or a date after {}", reader_.quoted(*negated_)));
    }
    forbidden_.forbid(rule_);
    negated_.reset();
  }

  [[noreturn]] void refuse_second(const Piece& piece, std::string_view what) const {
    refuse(piece.span, fmt::format("this rule already has {}", what), "join two rules with 'also'");
  }
  void keep(const Piece*& slot, const Piece& piece, std::string_view what) const {
    if (slot) refuse_second(piece, what);
    slot = &piece;
  }
  template <class Slot>
  void store(Slot& slot, typename Slot::value_type value, const Piece& piece, std::string_view what) const {
    if (slot && *slot != value) refuse_second(piece, what);
    slot = std::move(value);
  }

  void take_head(const Piece& piece) {
    if (link_.joint == Link::Joint::and_) refuse_and();
    if (!parts_.head || piece.role != Role::period || parts_.head->role != Role::period)
      return keep(parts_.head, piece, "its period or moment");
    if (std::get<ast::Every>(parts_.head->value) == std::get<ast::Every>(piece.value) &&
        parts_.head->traits == piece.traits)
      return;
    keep(parts_.longer, piece, "its period");
    if (scale_of(*parts_.longer) < scale_of(*parts_.head)) std::swap(parts_.head, parts_.longer);
  }

  void take_clause(Piece& piece) {
    switch (piece.role) {
      case Role::negation:
        return;
      case Role::from:
        return store(rule_.from, std::get<ast::Moment>(piece.value), piece, "a 'from'");
      case Role::until:
        if (rule_.lasting) refuse_second(piece, "an end");
        return store(rule_.until, std::get<ast::Moment>(piece.value), piece, "an end");
      case Role::lasting:
        if (rule_.until) refuse_second(piece, "an end");
        return store(rule_.lasting, std::get<ast::Length>(piece.value), piece, "an end");
      case Role::times:
        return store(rule_.times, {static_cast<std::uint32_t>(piece.number()), piece.span}, piece, "a count");
      case Role::otherwise:
        return store(rule_.otherwise, {static_cast<ast::Else>(piece.number()), piece.span}, piece, "an 'else'");
      case Role::zone:
        return store(rule_.zone, {std::move(std::get<std::string>(piece.value)), piece.span}, piece, "a zone");
      case Role::offsets:
        return take_offsets(piece);
      case Role::preset:
        if (!rule_.preset.empty()) refuse_second(piece, "a 'with'");
        rule_.preset = std::move(std::get<ast::Params>(piece.value));
        return;
      case Role::once:
        return keep(parts_.once, piece, "a count");
      case Role::frequency:
        return keep(parts_.frequency, piece, "a count");
      case Role::utc_offset:
        return keep(parts_.utc_offset, piece, "an offset");
      default:
        take_head(piece);
    }
  }

  /// `on the hour and at half past`
  void take_offsets(Piece& piece) {
    auto& offsets = std::get<ast::Offsets>(piece.value);
    if (rule_.offsets && link_.joint != Link::Joint::none && rule_.offsets->unit == offsets.unit) {
      rule_.offsets->values.insert(rule_.offsets->values.end(), offsets.values.begin(), offsets.values.end());
    } else {
      store(rule_.offsets, std::move(offsets), piece, "an offset");
    }
  }

  const Reader& reader_;
  std::span<Piece> pieces_;
  ast::Rule& rule_;
  RuleParts& parts_;
  SetPhrase forbidden_;
  std::optional<Span> negated_;  ///< The `not` whose members are being read.
  Link link_;
  Span joint_;
  std::size_t at_ = 0;
};

}  // namespace

void sort_pieces(const Match& match, ast::Rule& rule, RuleParts& parts) { PieceSorter{match, rule, parts}.sort(); }

void refuse_reach_of_not(const Reader& reader, Span span) {
  reader.complain(span, "is ambiguous: its last words may belong to the exception or to the rule",
                  "bracket what is forbidden, as in 'not [sunday] at 08:00' or 'not [[sunday 08:00]]'");
}

}  // namespace sched::grammar
