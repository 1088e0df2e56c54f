// The entry points of the phrase grammar. Each reads from the reader's place, and throws a Refusal at a fault.
#pragma once

#include "reader.hpp"

namespace sched::grammar {

void read_schedule(Reader& reader, ast::Schedule& schedule);
[[nodiscard]] ast::Set read_set(Reader& reader);
[[nodiscard]] ast::Moment read_whole_moment(Reader& reader);

}  // namespace sched::grammar
