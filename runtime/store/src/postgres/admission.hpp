// A schema holds one plan and has one default zone. A node that brings another is not admitted.
#pragma once

#include "postgres/connection.hpp"
#include "postgres/ownership_cache.hpp"
#include "sched/store/open.hpp"

namespace sched::store::postgres {

/// The connection is still usable, with its transaction open.
class NotAdmitted : public StoreError {
 public:
  explicit NotAdmitted(const std::string& message) : StoreError(Kind::lasting, message) {}
};

/// Makes `options.zone` the cluster's if the options allow that. Returns the cluster's. `lease` is the caller's, or 0.
[[nodiscard]] std::string propose_zone(ServerSession& connection, const OpenOptions& options, std::int64_t lease);

/// Throws NotAdmitted unless the cluster's zone is, or becomes, the node's.
void admit_zone(ServerSession& connection, const OpenOptions& options, std::int64_t lease);

/// Throws NotAdmitted unless `offers` are a version of the plan that `rows` hold, or the options say that they take its
/// place. Returns how many plans have done that. sched_plan must be locked.
[[nodiscard]] std::int64_t admit_plan(ServerSession& connection, const OwnershipCache& rows,
                                      std::span<const Offer> offers, const OpenOptions& options);

}  // namespace sched::store::postgres
