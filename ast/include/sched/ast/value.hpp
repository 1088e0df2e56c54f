// Arguments and params.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sched/ast/source.hpp"
#include "sched/ast/time.hpp"

namespace sched::ast {

/// A clause's value, and where it was written.
template <class T>
struct Clause {
  T value{};
  Span span;
  bool operator==(const Clause& other) const { return value == other.value; }
};

struct Value {
  /// A `url` is the bare one after `notify`. Anywhere else a URL is a `string`. A `path` is the file of `wait`.
  /// A `result` is text that a `name: STEP` has kept, and no plan can spell one. Stored by number: add at the end.
  enum class Kind : std::uint8_t { string, number, duration, param, env, url, path, result };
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
