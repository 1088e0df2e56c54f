// Texts to a checked plan.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "sched/plan/plan.hpp"
#include "texts.hpp"

namespace sched::plan {

struct Reading {
  enum class Kind : std::uint8_t {
    plan,
    phrases,  ///< A job needs no action.
    one_job,  ///< And nothing else; it may stay unnamed.
  };
  Kind kind = Kind::plan;
  ast::Params params;                                    ///< Laid over those of each job's `with`.
  std::function<void(std::string_view)> converted_line;  ///< If it is set, takes the plan that a crontab comes to.
};

[[nodiscard]] Plan build(Texts texts, const Reading& reading, const Settings& settings, const Definitions& outer);

}  // namespace sched::plan
