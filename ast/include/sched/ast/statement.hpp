// The statements of a plan.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sched/ast/action.hpp"
#include "sched/ast/rule.hpp"

namespace sched::ast {

/// `zone ZONE`, for the jobs below.
struct ZoneStatement {
  Clause<std::string> zone;
  bool operator==(const ZoneStatement&) const = default;
};

/// `env NAME "value"`, for the jobs below.
struct EnvStatement {
  std::string name;
  std::string value;
  Span span;
  bool operator==(const EnvStatement& other) const { return name == other.name && value == other.value; }
};

/// `env-file %path` or, with a name, `env NAME %path`, for the jobs below.
struct EnvFileStatement {
  std::string name;
  Clause<std::string> path;
  bool optional = false;  ///< The file may be missing.
  bool operator==(const EnvFileStatement&) const = default;
};

/// `env none`, which ends the variables above it.
struct NoEnvStatement {
  bool operator==(const NoEnvStatement&) const = default;
};

/// `user NAME`: the account of the jobs below.
struct UserStatement {
  Clause<std::string> name;
  bool operator==(const UserStatement&) const = default;
};

/// `defaults OPTIONS`, for the jobs below. With no option it is `defaults none`, which ends those above it.
struct DefaultsStatement {
  Options options;
  bool operator==(const DefaultsStatement&) const = default;
};

/// `folder "path"`: the working folder of the jobs below; `~` is the home folder.
struct FolderStatement {
  Clause<std::string> path;
  bool operator==(const FolderStatement&) const = default;
};

/// `pool db 2`
struct PoolDefinition {
  Clause<std::string> name;
  std::uint32_t size = 1;
  bool operator==(const PoolDefinition&) const = default;
};

struct SetDefinition {
  Clause<std::string> name;
  Set set;
  bool operator==(const SetDefinition&) const = default;
};

struct Parameter {
  std::string name;
  std::optional<Value> fallback;
  Span span;
  bool operator==(const Parameter& other) const { return name == other.name && fallback == other.fallback; }
};

struct FunctionDefinition {
  Clause<std::string> name;
  std::vector<Parameter> parameters;
  Step body;
  bool open = false;  ///< A job that is added over HTTP may call it.
  bool operator==(const FunctionDefinition&) const = default;
};

struct Job {
  std::optional<Clause<std::string>> name;
  RuleList schedule;             ///< It has no rule if the job is only `after` others.
  std::optional<Action> action;  ///< Absent only in a phrase.
  Span span;
  std::vector<Clause<std::string>> upstreams;  ///< The jobs that it is `after`.
  bool operator==(const Job& other) const {
    return name == other.name && schedule == other.schedule && upstreams == other.upstreams && action == other.action;
  }
};

using Statement = std::variant<Job, ZoneStatement, EnvStatement, FolderStatement, SetDefinition, FunctionDefinition,
                               EnvFileStatement, NoEnvStatement, UserStatement, DefaultsStatement, PoolDefinition>;

}  // namespace sched::ast
