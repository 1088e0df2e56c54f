// The characters of an iCalendar series, once its lines are unfolded. Its actions are in series.cpp.
#pragma once

#include <cstdint>

#include "lexer/character_rules.hpp"

// clang-format off
namespace sched::grammar::series_rules {
using namespace characters;

enum class Wanted : std::uint8_t { property, part, value, colon, end };

struct blank        : sor<gap, one<'\n'>> {};
/// Refuses the word that stands there.
template <Wanted> struct fault : star<not_at<blank>, any> {};
template <class Rule, Wanted What> using need = sor<Rule, fault<What>>;

struct name         : plus<sor<alnum, one<'-'>>> {};
struct item         : plus<not_at<blank>, not_one<',', ';'>> {};
struct items        : list<need<item, Wanted::value>, seq<one<','>, star<gap>>> {};

struct part_name    : name {};
struct part         : seq<at<name, one<'='>>, part_name, one<'='>, items> {};
struct recur        : seq<list<part, seq<one<';'>, star<gap>>>, opt<one<';'>, need<at<sor<blank, eof>>, Wanted::part>>> {};

struct param_name   : name {};
struct in_quotes    : star<not_one<'"', '\n'>> {};
struct unquoted     : star<not_one<';', ':', '"', '\n'>> {};
struct param        : seq<one<';'>, at<name, one<'='>>, param_name, one<'='>, sor<seq<at<one<'"'>>, any, in_quotes, opt<one<'"'>>>, unquoted>> {};
struct property     : name {};
struct lead         : seq<property, star<param>, need<one<':'>, Wanted::colon>, star<gap>> {};
struct rrule        : seq<at<whole_word<'r', 'r', 'u', 'l', 'e'>>, lead, need<recur, Wanted::part>> {};
struct dates        : seq<at<name, one<':', ';'>>, lead, items> {};
struct content_line : sor<recur, rrule, dates, fault<Wanted::property>> {};
struct content      : seq<star<blank>, content_line, star<plus<blank>, not_at<eof>, content_line>, star<blank>, need<eof, Wanted::end>> {};

/// After a line break and a space, this is a line that is indented, and anything else one that is folded.
struct new_line     : sor<seq<sor<istring<'d', 't', 's', 't', 'a', 'r', 't'>, istring<'d', 't', 'e', 'n', 'd'>,
                                  seq<sor<one<'r', 'R'>, istring<'e', 'x'>>, sor<istring<'r', 'u', 'l', 'e'>, istring<'d', 'a', 't', 'e'>>>>, one<':', ';'>>,
                          one<'\n', '\r'>, eof> {};

// Values
struct integer      : seq<opt<one<'+', '-'>>, digits, eof> {};
struct date_time    : seq<rep<8, digit>, opt<one<'T', 't'>, rep<6, digit>, opt<one<'Z', 'z'>>>, eof> {};

}  // namespace sched::grammar::series_rules
// clang-format on
