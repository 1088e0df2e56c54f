#include "postgres/admission.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sched/os/account.hpp"
#include "sql/packing.hpp"

namespace sched::store::postgres {
namespace {

constexpr std::size_t kept_origins = 100;

bool is_same_plan(ServerSession& connection, const OwnershipCache& rows, std::span<const Offer> offers,
                  const PlanOrigins& origins, const PlanOrigins::value_type& own) {
  const auto held = std::ssize(rows.where([](const CachedRow& row) { return row.live && !row.added; }));
  const auto shared =
      std::ranges::count_if(offers, [&](const Offer& offer) { return rows.planned(offer.definition.name) != JobId{}; });
  if (held == 0 || (shared > 0 && 2 * shared >= std::min(held, std::ssize(offers)))) return true;
  if (own.second.empty() || std::ranges::count(origins, own.second, &PlanOrigins::value_type::second) == 0)
    return false;
  if (shared > 0 || std::ranges::count(origins, own) > 0) return true;
  // Unnamed jobs take new names when they are edited, so they cannot tell two plans at one path apart.
  return connection.number(
             "SELECT count(*) FROM sched_jobs WHERE retired IS NULL AND length(added) = 0 AND name NOT LIKE 'job-%'") ==
         0;
}

}  // namespace

std::string propose_zone(ServerSession& connection, const OpenOptions& options, std::int64_t lease) {
  connection.run(R"(
    UPDATE sched_plan SET zone = $1 WHERE zone IS NULL OR zone <> $1 AND $2 = 1 AND
      ($3 = 1 OR NOT EXISTS (SELECT FROM sched_nodes WHERE NOT ended AND until > now() AND batch > 0 AND id <> $4)))",
                 {options.zone, options.zone_chosen, options.replace_plan, lease});
  return connection.list("SELECT zone FROM sched_plan", {}, &Row::text).at(0);
}

void admit_zone(ServerSession& connection, const OpenOptions& options, std::int64_t lease) {
  if (options.zone.empty()) return;
  const std::string zone = propose_zone(connection, options, lease);
  if (zone == options.zone) return;
  throw NotAdmitted(fmt::format("the default zone of the cluster at {} is {}, and this node's is {}: {}",
                                connection.shown(), zone, options.zone,
                                options.zone_chosen ? "leave out --zone, or add --replace-plan to change the cluster's"
                                                    : "start this node again, and it will take the cluster's"));
}

std::int64_t admit_plan(ServerSession& connection, const OwnershipCache& rows, std::span<const Offer> offers,
                        const OpenOptions& options) {
  auto origins = unpack<PlanOrigins>(connection.list("SELECT origins FROM sched_plan", {}, &Row::text).at(0));
  const PlanOrigins::value_type own{host_name(), options.plan};
  const bool same = is_same_plan(connection, rows, offers, origins, own);
  if (!same && !options.replace_plan) {
    const bool known = !origins.empty() && !origins.back().second.empty();
    throw NotAdmitted(fmt::format(
        "{} holds another plan{}: give this one a schema of its own with schema=NAME in the URL, "
        "or add --replace-plan to retire the other's jobs",
        connection.shown(), known ? fmt::format(" ({} on {})", origins.back().second, origins.back().first) : ""));
  }
  std::erase_if(origins, [&](const auto& origin) { return !same || origin == own; });
  if (origins.size() == kept_origins) origins.erase(origins.begin());
  origins.push_back(own);
  return connection.number("UPDATE sched_plan SET origins = $1, replaced = replaced + $2 RETURNING replaced",
                           {pack(origins), !same});
}

}  // namespace sched::store::postgres
