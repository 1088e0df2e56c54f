// What a job does, and the options that govern its runs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sched/ast/box.hpp"
#include "sched/ast/value.hpp"

namespace sched::ast {

/// `%path args… [input "text"]`
struct RunFile {
  std::string path;
  std::vector<Value> arguments;
  Box<Value> input;
  bool operator==(const RunFile&) const = default;
};

/// `shell "command" [input "text"]`
struct Shell {
  Value command;
  Box<Value> input;
  bool operator==(const Shell&) const = default;
};

enum class Method : std::uint8_t { get, post, put, del };

struct Header {
  std::string name;
  Value value;
  bool operator==(const Header&) const = default;
};

struct HttpRequest {
  Method method = Method::get;
  Value url;
  Box<Value> body;
  std::vector<Header> headers;
  bool operator==(const HttpRequest&) const = default;
};

/// A function of the plan, the standard library or the host.
struct Call {
  std::string name;
  std::vector<Value> arguments;
  bool operator==(const Call&) const = default;
};

struct Step;

struct Sequence {
  std::vector<Step> steps;
  bool operator==(const Sequence&) const;
};

struct Parallel {
  std::vector<Step> steps;
  bool operator==(const Parallel&) const;
};

/// `try STEP`, which succeeds whatever becomes of its step.
struct Try {
  std::vector<Step> steps;  ///< Exactly one.
  bool operator==(const Try&) const;
};

/// `name: STEP`, which keeps the step's result as a param.
struct NamedStep {
  std::string name;
  std::vector<Step> steps;  ///< Exactly one.
  bool operator==(const NamedStep&) const;
};

struct Step {
  std::variant<Call, RunFile, Shell, HttpRequest, Sequence, Parallel, Try, NamedStep> value;
  Span span;
  bool operator==(const Step& other) const { return value == other.value; }
};

inline bool Sequence::operator==(const Sequence&) const = default;
inline bool Parallel::operator==(const Parallel&) const = default;
inline bool Try::operator==(const Try&) const = default;
inline bool NamedStep::operator==(const NamedStep&) const = default;

enum class Overlap : std::uint8_t { skip, queue, allow, replace };
enum class Missed : std::uint8_t { skip, once, all };

struct Retry {
  std::uint32_t times = 0;
  Duration after = std::chrono::seconds{10};
  bool operator==(const Retry&) const = default;
};

struct Options {
  /// Which were written, of those that have a value even if they were not.
  struct Written {
    bool retry = false;
    bool overlap = false;
    bool jitter = false;
    bool pools = false;
    bool operator==(const Written&) const = default;
  };

  Params params;
  std::optional<Duration> timeout;
  std::optional<Duration> overdue;
  Retry retry;
  Overlap overlap = Overlap::skip;
  std::optional<Missed> missed;  ///< Unset: `once` for a rule of a single day, else `skip`.
  Duration jitter{};
  std::vector<Clause<std::string>> pools;  ///< Those that it `uses`.
  Box<Step> on_failure;
  Box<Step> on_success;
  Written written;

  /// Takes from `defaults` each option and param that these lack.
  void inherit(const Options& defaults);
  bool operator==(const Options&) const = default;
};

/// Everything after `do`.
struct Action {
  Step step;
  Options options;
  Span span;
  bool operator==(const Action& other) const { return step == other.step && options == other.options; }
};

}  // namespace sched::ast
