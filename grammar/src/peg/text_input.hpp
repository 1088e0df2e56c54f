// Runs a grammar of characters over a text.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string_view>
#include <tao/pegtl/ascii.hpp>
#include <tao/pegtl/eol.hpp>
#include <tao/pegtl/memory_input.hpp>
#include <tao/pegtl/parse.hpp>
#include <tao/pegtl/rules.hpp>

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

/// A string literal as a template's argument.
template <std::size_t Size>
struct Text {
  char letters[Size]{};
  constexpr Text(const char (&literal)[Size]) { std::copy_n(literal, Size, letters); }
};

}  // namespace sched::grammar
