// The characters around the fields in cron's dialects. These rules only cut a text into pieces, for dialects.cpp.
#pragma once

#include <vector>

#include "character_rules.hpp"

namespace sched::grammar::dialect_rules {
using namespace characters;

using Pieces = std::vector<std::string_view>;

inline void add_piece(Pieces& pieces, std::string_view text) { pieces.push_back(text); }

// clang-format off
template <class... Rules> using piece = act<add_piece, Rules...>;

// A string is read as it was typed, escapes and all.
struct blank     : sor<gap, string<'\\', 't'>> {};
struct new_line  : sor<line_end, string<'\\', 'n'>, string<'\\', 'r'>> {};
struct word      : plus<not_at<sor<blank, new_line>>, any> {};
struct comment   : seq<one<'#'>, star<not_at<new_line>, any>> {};
struct lines     : seq<star<sor<blank, new_line, comment, piece<list<word, plus<blank>>>>>, eof> {};
struct words     : seq<star<sor<blank, piece<word>>>, eof> {};

struct amount    : sor<seq<digits, opt<one<'.'>, star<digit>>>, seq<one<'.'>, digits>> {};
struct unit      : plus<not_at<sor<digit, one<'.'>>>, any> {};
struct duration  : seq<plus<piece<amount>, piece<unit>>, eof> {};

struct rate      : seq<digits, one<' '>, letters, eof> {};
struct moment    : seq<rep<4, digit>, rep<2, one<'-'>, digit, digit>, one<'T'>, digit, digit, rep<2, one<':'>, digit, digit>, eof> {};
// clang-format on

}  // namespace sched::grammar::dialect_rules
