// Arguments and params.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sched/ast/source.hpp"
#include "sched/ast/time.hpp"

namespace sched::ast {

struct Value {
  /// A `url` is the bare one after `notify`. Anywhere else a URL is a `string`.
  enum class Kind : std::uint8_t { string, number, duration, param, env, url };
  Kind kind = Kind::string;
  /// A string's content, a number or duration as typed (`0755`), or the name after `:` or `env`.
  std::string text;
  Duration duration{};
  Span span;
  bool operator==(const Value& other) const {
    return kind == other.kind && text == other.text && duration == other.duration;
  }
};

struct Param {
  std::string name;
  Value value;
  Span span;
  bool operator==(const Param& other) const { return name == other.name && value == other.value; }
};
using Params = std::vector<Param>;

}  // namespace sched::ast
