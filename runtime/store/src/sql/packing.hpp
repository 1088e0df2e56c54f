// Values that SQL never looks into, as the bytes of one column. Text in them may be any bytes.
//
// The format is stored, so it only grows: a new field goes at the end of an outermost value. Empty packs as no bytes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sched/runtime/command.hpp"

namespace sched::store {

/// For Usage, a list of StepRecord, AddedJob, Command and CommandResult.
template <class Value>
[[nodiscard]] std::string pack(const Value& value);

/// Throws StoreError if the bytes are not such a value.
template <class Value>
[[nodiscard]] Value unpack(std::string_view bytes);

}  // namespace sched::store
