// The vocabulary in which the grammars of characters are written: PEGTL's rules, rules that name an action, and
// classes of characters. `run_grammar` runs them over a text.
#pragma once

#include <functional>
#include <string_view>
#include <tao/pegtl/ascii.hpp>
#include <tao/pegtl/memory_input.hpp>
#include <tao/pegtl/parse.hpp>
#include <tao/pegtl/rules.hpp>
#include <tao/pegtl/utf8.hpp>

#include "refusal.hpp"

namespace sched::grammar {

/// Places are byte offsets, so it counts no lines.
struct TextInput : tao::pegtl::memory_input<tao::pegtl::tracking_mode::lazy, tao::pegtl::eol::lf, const char*> {
  explicit TextInput(std::string_view text) : memory_input(text, "") {}

  [[nodiscard]] std::string_view rest() const { return {current(), end()}; }
};

/// A rule's action is its own member `action`; see characters::act.
template <class Rule>
struct OwnAction : tao::pegtl::nothing<Rule> {};

template <class Rule>
  requires requires { Rule::action; }
struct OwnAction<Rule> {
  static auto apply(const auto& matched, auto& state) {
    return std::invoke(Rule::action, state, matched.string_view());
  }
};

/// Whether `Rule` matches at the input's place, which it leaves after the match or else as it was. With no state, no
/// action runs.
template <class Rule>
bool run_grammar(TextInput& in, auto&... state) {
  using namespace tao::pegtl;
  constexpr apply_mode mode = sizeof...(state) == 0 ? apply_mode::nothing : apply_mode::action;
  return parse<Rule, OwnAction, normal, mode, rewind_mode::required>(in, state...);
}

/// The same at the start of `text`.
template <class Rule>
bool run_grammar(std::string_view text, auto&... state) {
  TextInput in{text};
  return run_grammar<Rule>(in, state...);
}

// clang-format off
namespace characters {
using namespace tao::pegtl;

/// `Rules`, and then `Action`, which is given the parse's state and their text. One that returns false fails the rule.
template <auto Action, class... Rules> struct act : seq<Rules...> {
  static constexpr auto action = Action;
};

/// Has the state refuse the text of `Found`, as not `What` it expected.
template <StaticText What, class... Found> struct missing : seq<Found...> {
  static constexpr auto action = [](auto& state, std::string_view found) { state.expected(What.letters, found); };
};

/// Asks `Test` about the state and the rest of the text. It matches no text if it answers true, or as many bytes as it
/// answers; false and 0 fail.
template <auto Test, class Traits = success> struct when : Traits {
  template <apply_mode, rewind_mode, template <class...> class, template <class...> class>
  static bool match(TextInput& in, auto& state) {
    const auto answer = Test(state, in.rest());
    if constexpr (!std::is_same_v<decltype(answer), const bool>) in.bump(answer);
    return static_cast<bool>(answer);
  }
};

/// `Rule`, which must consume, compiled once as a function of its own.
template <class Rule> struct apart : seq<Rule> {
  [[gnu::noinline, gnu::flatten]] static std::size_t size_in(std::string_view text, auto&... state) {
    TextInput in{text};
    run_grammar<Rule>(in, state...);
    return text.size() - in.size();
  }
  template <apply_mode Mode, rewind_mode, template <class...> class, template <class...> class>
  static bool match(TextInput& in, auto&... state) {
    static_assert(Mode == apply_mode::action, "its actions would run in a look-ahead");
    const std::size_t size = size_in(in.rest(), state...);
    in.bump(size);
    return size != 0;
  }
};

/// Characters outside ASCII are rare, so one copy of the code that decodes them serves every use.
template <class Rule> struct wide : any {
  static bool match(TextInput& in) {
    const std::size_t size = in.empty() || in.peek_uint8() < 0x80 ? 0 : apart<Rule>::size_in(in.rest());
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
struct short_day : sor<istring<'s', 'u', 'n'>, istring<'m', 'o', 'n'>, istring<'t', 'u', 'e'>, istring<'w', 'e', 'd'>,
                       istring<'t', 'h', 'u'>, istring<'f', 'r', 'i'>, istring<'s', 'a', 't'>> {};

template <char... Letters> struct whole_word : seq<istring<Letters...>, not_at<sor<in_word, one<'-'>>>> {};

}  // namespace characters
// clang-format on

}  // namespace sched::grammar
