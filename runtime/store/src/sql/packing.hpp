// Values that SQL never looks into, as the bytes of one column. Text in them may be any bytes.
//
// The format is stored, so it only grows: a new field goes at the end of an outermost value. Empty packs as no bytes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sched/runtime/store.hpp"

namespace sched::store {

/// Occurrences of a record that has left the ring, on their way to sched_counts.
struct LoggedCount {
  runtime::JobId job{};
  runtime::Outcome outcome{};
  runtime::QuarterCounts::Repeat series;
};

/// A command as the nodes of versions 1 and 2 read it: `added`, in the middle of it, has grown since.
struct OlderCommand : runtime::Command {};

/// Where a cluster's plan has been loaded from: pairs of a host and a path.
using PlanOrigins = std::vector<std::pair<std::string, std::string>>;

/// Throws StoreError if the bytes are damaged.
[[nodiscard]] PackedJob stored_job(std::string_view bytes);

/// For the types that packing.cpp lists. Of a Progress or a RunRecord, it holds the fields that have no column.
template <class Value>
[[nodiscard]] std::string pack(const Value& value);

/// Throws StoreError if the bytes are not such a value. The fields that they lack are those of `value`.
template <class Value>
[[nodiscard]] Value unpack(std::string_view bytes, Value value = {});

}  // namespace sched::store
