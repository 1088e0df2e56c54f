// The characters that the lexical and cron grammars are made of.
#pragma once

#include <tao/pegtl/utf8.hpp>

#include "peg/text_input.hpp"

namespace sched::grammar {

// clang-format off
namespace characters {
using namespace tao::pegtl;

/// Characters outside ASCII are rare, so one copy of the code that decodes them serves every use.
template <class Rule> struct wide : any {
  [[gnu::noinline, gnu::cold]] static std::size_t size_in(std::string_view text) {
    TextInput in{text};
    return run_grammar<Rule>(in) ? text.size() - in.size() : 0;
  }
  static bool match(TextInput& in) {
    const std::size_t size = in.empty() || in.peek_uint8() < 0x80 ? 0 : size_in(in.rest());
    in.bump(size);
    return size != 0;
  }
};

struct gap       : sor<one<' ', '\t', '\f'>, wide<sor<utf8::one<0xa0, 0x202f, 0x3000, 0xfeff>, utf8::range<0x2000, 0x200a>>>> {};
struct gaps      : plus<gap> {};
struct hyphen    : sor<one<'-'>, wide<utf8::one<0x2011, 0x2013, 0x2014, 0x2212>>> {};
struct accented  : wide<utf8::ranges<0xc0, 0xd6, 0xd8, 0xf6, 0xf8, 0x1fff, 0x3040, 0xd7ff, 0xf900, 0xfdff>> {};
struct letter    : sor<alpha, accented> {};
struct in_word   : sor<identifier_other, accented> {};
struct digits    : plus<digit> {};
struct letters   : plus<alpha> {};
struct line_end  : sor<string<'\r', '\n'>, one<'\n', '\r'>> {};

template <char... Letters> struct whole_word : seq<istring<Letters...>, not_at<sor<in_word, one<'-'>>>> {};

}  // namespace characters
// clang-format on

}  // namespace sched::grammar
