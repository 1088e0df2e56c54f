// Runs the rules of terminals.hpp over a statement's tokens, with a stack for the values that their actions return.
#pragma once

#include <array>
#include <optional>
#include <tao/pegtl/parse.hpp>
#include <utility>
#include <variant>
#include <vector>

#include "parser/terminals.hpp"
#include "peg/marker.hpp"

namespace sched::grammar {

/// A PEGTL input. `Value` is a variant of all that actions return, and of pointers to the states.
template <class Value>
struct TokenInput {
  /// A place holds the stack's height too, so backtracking takes back what a failed alternative pushed.
  struct iterator_t {
    const Token* token;
    std::size_t height;
  };

  explicit TokenInput(const Lexer& source) : lexer(source), place{source.tokens.data(), 0} {}

  template <tao::pegtl::rewind_mode Mode>
  [[nodiscard]] Marker<iterator_t, Mode> mark() {
    return Marker<iterator_t, Mode>{place};
  }

  template <class T>
  [[gnu::noinline]] void push(T&& value) {
    if (place.height == stack.size()) grow();
    stack[place.height++].template emplace<std::remove_reference_t<T>>(std::forward<T>(value));
  }
  [[gnu::noinline]] void grow() { stack.emplace_back(); }

  template <class T>
  [[nodiscard]] T* held_at(std::size_t at) {
    return at < place.height ? std::get_if<T>(&stack[at]) : nullptr;
  }

  const Lexer& lexer;
  iterator_t place;
  boost::container::small_vector<Value, 16> stack;  ///< Entries from `place.height` on are dead.
  bool looking_ahead = false;
};

namespace engine {

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

/// How an action's parameter is filled from the values `first` to `last`, and how many it can take.
template <class T>
struct Parameter {
  using Held = std::remove_reference_t<T>;
  static constexpr std::size_t most = 1;
  static Held&& take(auto& in, const Match& /*match*/, std::size_t first, std::size_t /*last*/) {
    return std::move(std::get<Held>(in.stack[first]));
  }
};

template <class T>
struct Parameter<std::optional<T>> {
  using Held = T;
  static constexpr std::size_t most = 1;
  static std::optional<T> take(auto& in, const Match& /*match*/, std::size_t first, std::size_t last) {
    return first == last ? std::nullopt : std::optional{std::move(*in.template held_at<T>(first))};
  }
};

template <class Values>
  requires std::is_same_v<Values, List<typename Values::value_type>> ||
           std::is_same_v<Values, std::vector<typename Values::value_type>>
struct Parameter<Values> {
  using Held = typename Values::value_type;
  static constexpr std::size_t most = SIZE_MAX;
  [[gnu::noinline]] static Values take(auto& in, const Match& /*match*/, std::size_t first, std::size_t last) {
    Values values;
    values.reserve(last - first);
    for (; first != last; ++first) values.push_back(std::move(*in.template held_at<Held>(first)));
    return values;
  }
};

template <class T>
struct Parameter<T&> {
  using Held = std::remove_const_t<T>;
  static constexpr std::size_t most = 0;
  template <class... Sorts>
  static T& take(TokenInput<std::variant<Sorts...>>& in, const Match& match, std::size_t first, std::size_t /*last*/) {
    if constexpr (std::is_same_v<Held, Match>) {
      return match;
    } else if constexpr ((std::is_same_v<Held, Sorts> || ...)) {
      while (!std::holds_alternative<Held>(in.stack[first - 1])) --first;
      return *std::get_if<Held>(&in.stack[first - 1]);
    } else {
      while (!std::holds_alternative<Held*>(in.stack[first - 1])) --first;
      return **std::get_if<Held*>(&in.stack[first - 1]);
    }
  }
};

/// The end of the values from `first` on that are for a parameter.
template <class P>
std::size_t end_of(auto& in, std::size_t first) {
  if constexpr (P::most > 0) {
    for (std::size_t count = 0; count < P::most && in.template held_at<typename P::Held>(first); ++count) ++first;
  }
  return first;
}

template <class Input, class Result, class... Parameters, std::size_t... At>
Result call(Result (*action)(Parameters...), Input& in, typename Input::iterator_t begin, std::index_sequence<At...>) {
  [[maybe_unused]] const Match match{in.lexer, {begin.token, in.place.token}};
  [[maybe_unused]] std::array<std::size_t, sizeof...(At) + 1> ends{begin.height};
  ((ends[At + 1] = end_of<Parameter<Parameters>>(in, ends[At])), ...);
  return action(Parameter<Parameters>::take(in, match, Parameter<Parameters>::most == 0 ? begin.height : ends[At],
                                            ends[At + 1])...);
}

template <class Input, class Result, class... Parameters>
Result call(Result (*action)(Parameters...), Input& in, typename Input::iterator_t begin) {
  return call(action, in, begin, std::index_sequence_for<Parameters...>{});
}

/// Runs the action of what was matched from `begin` on, and returns whether the rule holds.
template <auto Action, class Input>
[[gnu::noinline]] bool apply(Input& in, typename Input::iterator_t begin) {
  using Result = decltype(call(Action, in, begin));
  if constexpr (std::is_same_v<Result, bool>) {
    return call(Action, in, begin);
  } else if constexpr (std::is_void_v<Result>) {
    call(Action, in, begin);
    in.place.height = begin.height;
  } else {
    Result result = call(Action, in, begin);
    in.place.height = begin.height;
    if constexpr (is_optional<Result>) {
      if (!result) return false;
      in.push(*std::move(result));
    } else {
      in.push(std::move(result));
    }
  }
  return true;
}

template <class Rule>
struct Control;

template <class Rule, class Input>
bool match(Input& in) {
  using namespace tao::pegtl;
  return Control<Rule>::template match<apply_mode::action, rewind_mode::required, nothing, Control>(in);
}

/// Each rule is compiled once, whatever the modes: it always rewinds, and the input knows if it is looking ahead.
template <class Rule, class Input>
bool match_whole(Input& in) {
  using namespace tao::pegtl;
  const auto begin = in.place;
  bool matched = true;
  if constexpr (requires { Rule::refuses; }) {
    matched = !in.looking_ahead;
  } else if constexpr (requires { typename Rule::behind; }) {
    matched = begin.token != in.lexer.tokens.data() && Rule::behind::passes(begin.token[-1]);
  } else if constexpr (requires { typename Rule::stop; }) {
    while (!match<typename Rule::stop>(in) && match<typename Rule::body>(in)) {
    }
  } else if constexpr (requires { Rule::make; }) {
    decltype(auto) state = call(Rule::make, in, begin);
    in.push(&state);
    matched = Rule::template match<apply_mode::action, rewind_mode::dontcare, nothing, Control>(in);
    in.place.height = begin.height;
  } else if constexpr (!std::is_base_of_v<seq<>, Rule>) {
    matched = Rule::template match<apply_mode::action, rewind_mode::dontcare, nothing, Control>(in);
  }
  if constexpr (requires { Rule::action; }) matched = matched && (in.looking_ahead || apply<Rule::action>(in, begin));
  if (!matched) in.place = begin;
  return matched;
}

template <class Rule>
struct Control {
  template <tao::pegtl::apply_mode Mode, tao::pegtl::rewind_mode, template <class...> class, template <class...> class>
  static bool match(auto& in) {
    if constexpr (requires { Rule::passes; }) {
      const bool passes = Rule::passes(*in.place.token);
      if (passes) ++in.place.token;
      return passes;
    } else {
      constexpr Kinds opens = opening_of<Rule>.either();
#ifndef NOPRED
      if (opens != Kinds::all() && !opens.has(in.place.token->kind)) return false;
#endif
      if constexpr (Mode == tao::pegtl::apply_mode::action) return match_whole<Rule>(in);
      const bool outer = std::exchange(in.looking_ahead, true);
      const bool matched = match_whole<Rule>(in);
      in.looking_ahead = outer;
      return matched;
    }
  }
};

}  // namespace engine
}  // namespace sched::grammar
