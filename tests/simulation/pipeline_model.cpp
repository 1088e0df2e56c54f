// What `after` promises, held against the records and the starts of a history.
#include <algorithm>

#include "simulation/model.hpp"

namespace sched::testing {
namespace {

using runtime::Origin;
using runtime::Outcome;
using runtime::RunRecord;

template <class Test>
std::ptrdiff_t count_records(const Cluster& cluster, const std::string& job, const Test& test) {
  const auto found = cluster.database.records.find(job);
  if (found == cluster.database.records.end()) return 0;
  return std::ranges::count_if(found->second, [&](const auto& numbered) { return test(numbered.second); });
}

}  // namespace

std::optional<Instant> Model::paired(const std::string& upstream, Instant due) const {
  if (triggers_.contains({leader, due})) return due;
  const std::vector<Instant> all = occurrences(lives_.at(upstream), due);
  return all.empty() ? std::nullopt : std::optional{all.back()};
}

/// Each upstream's result tells which of its runs let this one go.
std::optional<std::string> Model::check_start(const Cluster& cluster, const Cluster::Start& start) const {
  for (const std::string& upstream : lives_.at(start.job).versions.front().second.upstreams) {
    const auto result = std::ranges::find(start.params, upstream, &ast::Param::name);
    if (result == start.params.end()) return complaint(start.job, start.due, "lacks the result of " + upstream);
    const RunRecord& run = cluster.database.records.at(upstream).at(std::stoull(result->value.text));
    if (run.result.outcome != Outcome::ok || run.due != paired(upstream, start.due)) {
      return complaint(start.job, start.due, "ran after " + run.id());
    }
  }
  return std::nullopt;
}

std::optional<std::string> Model::check_skip(const Cluster& cluster, const RunRecord& record) const {
  for (const std::string& upstream : lives_.at(record.job).versions.front().second.upstreams) {
    const auto due = paired(upstream, record.due);
    const auto is_to_blame = [&](const RunRecord& run) {
      const bool failed = run.result.outcome != Outcome::ok || cluster.database.interrupted.contains(run.id());
      return failed && run.due <= due && due <= run.last_due;
    };
    if (!due || count_records(cluster, upstream, is_to_blame) > 0) return std::nullopt;
  }
  return complaint(record.job, record.due, "was skipped for no reason: " + record.result.detail);
}

/// A trigger's success gives each follower one run. A rerun's gives one at most, since a run that waits will do.
std::optional<std::string> Model::check_carried(const Cluster& cluster, const std::string& job) const {
  std::map<Instant, std::ptrdiff_t> successes;
  for (const auto& [number, run] : cluster.database.records.at(leader)) {
    if (run.origin == Origin::request && run.result.outcome == Outcome::ok) ++successes[run.due];
  }
  std::map<Instant, std::ptrdiff_t> carried;
  for (const auto& [number, run] : cluster.database.records.at(job)) {
    if (run.origin == Origin::request) ++carried[run.due];
  }
  for (const auto& [due, count] : carried) {
    if (count > successes[paired(leader, due).value_or(due)]) return complaint(job, due, "was carried on to too often");
  }
  if (!lives_.at(job).versions.front().second.follows) return std::nullopt;
  for (const auto& [trigger, acknowledged] : triggers_) {
    const Instant due = trigger.second;
    if (carried[due] != successes[due]) return complaint(job, due, "was not carried on to");
  }
  return std::nullopt;
}

std::optional<std::string> Model::check_pipeline(const Cluster& cluster) const {
  for (const Cluster::Start& start : cluster.starts) {
    if (auto fault = check_start(cluster, start)) return fault;
  }
  for (const auto& [job, life] : lives_) {
    if (life.versions.front().second.upstreams.empty()) continue;
    for (const auto& [number, record] : cluster.database.records.at(job)) {
      // The record of a pause that has not ended is still to come.
      if (record.cause != runtime::Cause::upstream || record.due > cluster.now() - std::chrono::seconds{20}) continue;
      if (auto fault = check_skip(cluster, record)) return fault;
    }
    if (auto fault = check_carried(cluster, job)) return fault;
  }
  return std::nullopt;
}

}  // namespace sched::testing
