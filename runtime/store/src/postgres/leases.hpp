// The end of a lease: its rows are free and its runs interrupted.
#pragma once

#include "postgres/connection.hpp"

namespace sched::store::postgres {

/// Ends the leases that have run out, and `also` if given, whose row it waits for. It is a transaction of its own.
void end_leases(ServerSession& connection, std::int64_t also = 0);

}  // namespace sched::store::postgres
