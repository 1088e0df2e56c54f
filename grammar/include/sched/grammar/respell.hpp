// Schedules that the stored state holds, in words that keep their times today.
#pragma once

#include <string>
#include <string_view>

namespace sched::grammar {

/// The canonical text that means what `canonical_v1` meant: the same text, unless it has a `for` with no `from`, or a
/// forbidden group that holds both dates and other days. `sets_v1` defines the named sets that it uses; those that
/// bring in such a group are written out. Text that does not parse is returned as it is.
[[nodiscard]] std::string respell_rules(std::string_view canonical_v1, std::string_view sets_v1 = {});

/// `job_text_v1` as it was typed, if its schedule still means what `canonical_v1` did. Otherwise its name and its
/// action as typed, around the respelled rules.
[[nodiscard]] std::string respell_job(std::string_view job_text_v1, std::string_view canonical_v1,
                                      std::string_view sets_v1 = {});

/// For a job, or a schedule alone, that was stored in today's language: `job_text`, with `canonical` for its rules if
/// their wording is now refused, or if what was their end is now a window's.
[[nodiscard]] std::string keep_times(std::string_view job_text, std::string_view canonical);

}  // namespace sched::grammar
