// JSON as text. Bytes that are not UTF-8 become U+FFFD.
#pragma once

#include <string>
#include <string_view>

#include "sched/runtime/registry.hpp"

namespace sched::functions {

[[nodiscard]] std::string json_string(std::string_view text);
/// A number is one if JSON can spell it as it was typed; `0755` is a string.
[[nodiscard]] std::string json_object(const runtime::Params& params);
[[nodiscard]] bool is_json(std::string_view text);

}  // namespace sched::functions
