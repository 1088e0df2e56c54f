// Stands between libFuzzer and a target: bounds the time that an input may take, and reports a broken promise.
#pragma once

#include <string>
#include <string_view>

namespace sched::fuzz {

/// Each target defines this.
void try_input(std::string_view input);

/// A finding unless `holds`. `detail` is shown beside the promise.
void require(bool holds, std::string_view promise, std::string_view detail = {});

/// The path of a file in memory, until the next call.
[[nodiscard]] std::string as_file(std::string_view bytes);

}  // namespace sched::fuzz
