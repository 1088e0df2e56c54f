// Texts to a checked plan.
#pragma once

#include <cstdint>
#include <string>

#include "sched/plan/plan.hpp"
#include "texts.hpp"

namespace sched::plan {

struct Section;

struct Reading {
  enum class Kind : std::uint8_t {
    plan,
    phrases,  ///< A job needs no action.
    one_job,  ///< And nothing else; it may stay unnamed.
  };
  Kind kind = Kind::plan;
  ast::Params params;              ///< Laid over those of each job's `with`.
  Section* converted = nullptr;    ///< If it is set, takes the plan that a crontab comes to.
  std::string user;                ///< Of the jobs with no `user` line above them.
  std::optional<ast::Job> parsed;  ///< If it is set, it is what the one text says.
};

[[nodiscard]] Plan build(Texts texts, const Reading& reading, const Settings& settings, const Definitions& outer);

/// Nothing, with a report under `label`, if the job names a zone that is not known.
[[nodiscard]] std::optional<Zone> find_zone(const AddedJob& added, const Settings& settings, const std::string& label,
                                            Reports& reports);

}  // namespace sched::plan
