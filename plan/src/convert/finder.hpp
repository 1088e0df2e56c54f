// The crontabs, anacrontabs and timers among the inputs of a conversion.
#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <vector>

#include "sched/plan/plan.hpp"

namespace sched::plan {

struct FoundInput {
  enum class Kind : std::uint8_t {
    table,            ///< A crontab or an anacrontab: its text must tell.
    system_crontab,   ///< In `cron.d`, or `etc/crontab`.
    spooled_crontab,  ///< Named after its user.
    anacrontab,
    timer,    ///< For an instance of a template, there may be no such file.
    service,  ///< One that was named as an input.
    ignored,  ///< A file of `cron.d` that Debian's cron passes over.
  };
  Kind kind = Kind::table;
  Input input;
  std::filesystem::path path;  ///< Absolute. Empty for text.
  bool in_folder = false;
};

struct FoundInputs {
  std::vector<FoundInput> inputs;  ///< In order, each once.
  std::set<std::filesystem::path> unit_folders;
};

/// Folders are searched with all below them. What cannot be listed is reported.
[[nodiscard]] FoundInputs find_inputs(std::vector<Input> inputs, Reports& reports);

}  // namespace sched::plan
