// A text in the shape of a PEGTL input. Places are byte offsets, so it counts no lines, and fits in two registers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tao/pegtl/ascii.hpp>
#include <tao/pegtl/eol.hpp>
#include <tao/pegtl/parse.hpp>
#include <tao/pegtl/rules.hpp>

#include "peg/marker.hpp"

namespace sched::grammar {

class TextInput {
 public:
  using iterator_t = const char*;
  using eol_t = tao::pegtl::eol::lf;

  /// An action is given the text that its rule matched.
  struct action_t : std::string_view {
    action_t(const char* begin, const TextInput& in) : std::string_view(begin, in.next_) {}
  };

  explicit TextInput(std::string_view text) : next_(text.data()), end_(text.data() + text.size()) {}

  [[nodiscard]] std::string_view rest() const { return {next_, end_}; }
  [[nodiscard]] const char* current() const { return next_; }
  [[nodiscard]] bool empty() const { return next_ == end_; }
  [[nodiscard]] std::size_t size(std::size_t /*wanted*/ = 0) const { return rest().size(); }
  [[nodiscard]] char peek_char(std::size_t ahead = 0) const { return next_[ahead]; }
  [[nodiscard]] std::uint8_t peek_uint8(std::size_t ahead = 0) const { return static_cast<std::uint8_t>(next_[ahead]); }

  void bump(std::size_t count = 1) { next_ += count; }
  void bump_in_this_line(std::size_t count = 1) { bump(count); }

  template <tao::pegtl::rewind_mode Mode>
  [[nodiscard]] Marker<const char*, Mode> mark() {
    return Marker<const char*, Mode>{next_};
  }

 private:
  const char* next_;
  const char* end_;
};

/// A rule's action is its own member `action`; see characters::act.
template <class Rule>
struct OwnAction : tao::pegtl::nothing<Rule> {};

template <class Rule>
  requires requires { Rule::action; }
struct OwnAction<Rule> {
  static auto apply(std::string_view text, auto& state) {
    if constexpr (std::is_member_function_pointer_v<decltype(Rule::action)>) {
      return (state.*Rule::action)(text);
    } else {
      return Rule::action(state, text);
    }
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
