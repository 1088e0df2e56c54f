// Runs the rules of terminals.hpp over a statement's tokens, with a stack for the values that their actions return.
#pragma once

#include <array>
#include <optional>
#include <tao/pegtl/nothing.hpp>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "parser/terminals.hpp"

namespace sched::grammar::engine {

/// It holds the stack's height too, so backtracking takes back what a failed alternative pushed.
struct Place {
  const Token* token;
  std::size_t height;
};

/// What PEGTL's rules ask an input for, to go back to a place. Control undoes whatever fails, so only a look-ahead
/// does.
template <tao::pegtl::rewind_mode Mode>
struct Marker {
  static constexpr auto next_rewind_mode = Mode;
  Place& place;
  Place saved;

  ~Marker() {
    if (Mode == tao::pegtl::rewind_mode::required) place = saved;
  }
  bool operator()(bool matched) const { return matched; }
};

/// A PEGTL input. `Value` is a variant of all that actions return, and `States` are what `with_state` makes.
template <class Value, class... States>
struct TokenInput {
  template <class T>
  static constexpr bool is_state = (std::is_same_v<T, States> || ...);

  explicit TokenInput(const Lexer& source) : lexer(source), place{source.tokens.data(), 0} {}

  template <tao::pegtl::rewind_mode Mode>
  [[nodiscard]] Marker<Mode> mark() {
    return {place, place};
  }

  template <class T>
  [[gnu::noinline]] void replace_from(std::size_t height, T&& value) {
    if (height == stack.size()) grow();
    place.height = height + 1;
    stack[height].template emplace<T>(std::forward<T>(value));
  }
  [[gnu::noinline]] void grow() { stack.emplace_back(); }

  template <class T>
  [[nodiscard]] T* held_at(std::size_t at) {
    return at < place.height ? std::get_if<T>(&stack[at]) : nullptr;
  }

  const Lexer& lexer;
  Place place;
  bool looking_ahead = false;
  std::tuple<States*...> states;
  boost::container::small_vector<Value, 16> stack;  ///< Entries from `place.height` on are dead.
};

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;
template <class T>
concept Listed =
    std::is_same_v<T, List<typename T::value_type>> || std::is_same_v<T, std::vector<typename T::value_type>>;

/// The end of the values from `at` on that are for a parameter of type P.
template <class P>
std::size_t end_of(auto& in, std::size_t at) {
  using T = std::remove_cvref_t<P>;
  if constexpr (Listed<T>) {
    while (in.template held_at<typename T::value_type>(at)) ++at;
    return at;
  } else if constexpr (is_optional<P>) {
    return in.template held_at<typename P::value_type>(at) ? at + 1 : at;
  } else {
    return std::is_lvalue_reference_v<P> ? at : at + 1;
  }
}

template <class Values>
Values gather(auto& in, std::size_t first, std::size_t last) {
  Values values;
  values.reserve(last - first);
  while (first != last) values.push_back(std::get<typename Values::value_type>(std::move(in.stack[first++])));
  return values;
}

/// The argument for that parameter, from the values `first` to `last`, or from those below `base`.
template <class P, class Input, class T = std::remove_cvref_t<P>>
std::conditional_t<Listed<T>, T, P> argument(Input& in, const Match& match, std::size_t base, std::size_t first,
                                             std::size_t last) {
  if constexpr (std::is_same_v<T, Match>) {
    return match;  // NOLINT(bugprone-return-const-ref-from-parameter): it outlives the action.
  } else if constexpr (Listed<T>) {
    return gather<T>(in, first, last);
  } else if constexpr (Input::template is_state<T>) {
    return *std::get<T*>(in.states);
  } else if constexpr (std::is_lvalue_reference_v<P>) {
    return std::get<T>(in.stack[base - 1]);
  } else if constexpr (is_optional<P>) {
    return first == last ? P{} : P{std::get<typename P::value_type>(std::move(in.stack[first]))};
  } else {
    return std::get<T>(std::move(in.stack[first]));
  }
}

template <class Result, class... Parameters>
Result call(Result (*action)(Parameters...), auto& in, Place begin) {
  return [&]<std::size_t... At>(std::index_sequence<At...>) -> Result {
    [[maybe_unused]] const Match match{in.lexer, {begin.token, in.place.token}};
    [[maybe_unused]] std::array<std::size_t, sizeof...(At) + 1> ends{begin.height};
    ((ends[At + 1] = end_of<Parameters>(in, ends[At])), ...);
    return action(argument<Parameters>(in, match, begin.height, ends[At], ends[At + 1])...);
  }(std::index_sequence_for<Parameters...>{});
}

/// Runs the action of what was matched from `begin` on, and returns whether the rule holds.
template <auto Action>
bool apply(auto& in, Place begin) {
  using Result = decltype(call(Action, in, begin));
  if constexpr (std::is_same_v<Result, bool>) {
    return call(Action, in, begin);
  } else if constexpr (std::is_void_v<Result>) {
    call(Action, in, begin);
    in.place.height = begin.height;
  } else if constexpr (Result result = call(Action, in, begin); is_optional<Result>) {
    if (!result) return false;
    in.replace_from(begin.height, *std::move(result));
  } else {
    in.replace_from(begin.height, std::move(result));
  }
  return true;
}

/// Each rule is compiled once, whatever PEGTL's modes: it always rewinds, and the input knows if it is looking ahead.
template <class Rule>
struct Control {
  using Apply = tao::pegtl::apply_mode;
  using Rewind = tao::pegtl::rewind_mode;

  template <Apply Mode = Apply::action, Rewind = Rewind::required, template <class...> class = tao::pegtl::nothing,
            template <class...> class = engine::Control>
  static bool match(auto& in) {
    if constexpr (requires { Rule::passes; }) {
      const bool passes = Rule::passes(*in.place.token);
      if (passes) ++in.place.token;
      return passes;
    } else {
      constexpr Kinds opens = opening_of<Rule>.either();
      if (opens != Kinds::all() && !opens.has(in.place.token->kind)) return false;
      if constexpr (Mode == Apply::action) return match_whole(in);
      const bool outer = std::exchange(in.looking_ahead, true);
      const bool matched = match_whole(in);
      in.looking_ahead = outer;
      return matched;
    }
  }

 private:
  static bool match_whole(auto& in) {
    const Place begin = in.place;
    bool matched = true;
    if constexpr (requires { Rule::refuses; }) {
      matched = !in.looking_ahead;
    } else if constexpr (requires { typename Rule::behind; }) {
      matched = begin.token != in.lexer.tokens.data() && Rule::behind::passes(begin.token[-1]);
    } else if constexpr (requires { typename Rule::stop; }) {
      while (!Control<typename Rule::stop>::match(in) && Control<typename Rule::body>::match(in)) {
      }
    } else if constexpr (requires { Rule::make; }) {
      decltype(auto) state = call(Rule::make, in, begin);
      std::get<decltype(&state)>(in.states) = &state;
      matched = Rule::template match<Apply::action, Rewind::dontcare, tao::pegtl::nothing, engine::Control>(in);
      std::get<decltype(&state)>(in.states) = nullptr;
    } else if constexpr (!std::is_base_of_v<tao::pegtl::seq<>, Rule>) {
      matched = Rule::template match<Apply::action, Rewind::dontcare, tao::pegtl::nothing, engine::Control>(in);
    }
    if constexpr (requires { Rule::action; }) matched = matched && (in.looking_ahead || apply<Rule::action>(in, begin));
    if (!matched) in.place = begin;
    return matched;
  }
};

}  // namespace sched::grammar::engine
