// From a command line to an exit status.
#pragma once

#include <cstdint>

namespace sched::cli {

/// `front` hands the commands that it lacks over to `runner`.
enum class Program : std::uint8_t { front, runner };

[[nodiscard]] int dispatch(Program program, int argc, char** argv) noexcept;

}  // namespace sched::cli
